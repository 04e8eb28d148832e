"""With 10,000 notes: search and context beside Mem0, and a restart beside bare imports.

python -m benchmarks.local_speed    (`make rivals` first; see docs/performance.md)
"""

import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from benchmarks.rivalry import ask_rival, require_rivals
from benchmarks.scratch_stack import DevProcess
from benchmarks.workload import Timing, Workload, timed

_NOTES = 10_000
_QUESTIONS = 200
_STARTS = 5
_DEPENDENCIES = (
    "boto3, huggingface_hub, mangum, mcp.server.lowlevel, moto.dynamodb.responses, "
    "moto.sqs.responses, numpy, onnxruntime, pydantic_settings, tokenizers, typer, uvicorn"
)


def main() -> None:
    require_rivals()
    work = Workload()
    with tempfile.TemporaryDirectory(prefix="mindcairn-") as folder:
        data = Path(folder) / "data"
        with closing(DevProcess(data)) as stack:
            work.fill(stack, "timed", _NOTES)
            questions = [work.question() for _ in range(_QUESTIONS)]
            theirs = ask_rival("Mem0", stack, [(work.texts, questions)])
            mem0 = Timing.of(each.seconds for each in theirs)
            for tool in ("search", "context"):
                ours = Timing.of(timed(stack.call, "timed", tool, text=text) for text in questions)
                print(f"{tool} p50: {_compared(ours.p50, mem0.p50, 'ms')}", flush=True)
        starts = [(_start(data), _bare_import()) for _ in range(_STARTS)]
        ready, bare = map(median, zip(*starts, strict=True))
        print(f"ready: {_compared(ready, bare, 's')}")


def _start(data: Path) -> float:
    began = time.perf_counter()
    with closing(DevProcess(data)):
        return time.perf_counter() - began


def _bare_import() -> float:
    return timed(subprocess.run, [sys.executable, "-c", f"import {_DEPENDENCIES}"], check=True)


def _compared(ours: float, theirs: float, unit: str) -> str:
    return f"{ours:.1f} {unit} against {theirs:.1f} {unit}, {ours / theirs:.2f}x"


if __name__ == "__main__":
    main()
