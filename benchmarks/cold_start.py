"""Cold starts and memory of the built functions, beside bare handlers. See docs/performance.md.

python -m benchmarks.cold_start OPENSEARCH_URL    (`make test-build` first, for its tools)
"""

import argparse
import json
import platform
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.lambda_runtime import Invocation, invoke
from benchmarks.scratch_stack import DevProcess, scratch_stack
from mindcairn.local.data_folder import OPERATOR, DataFolder
from mindcairn.local.embedding_model import MODEL

_ROOT = Path(__file__).resolve().parent.parent
_PYTHON = _ROOT / ".tools/python/bin/python3.13"
_BARE = _ROOT / "benchmarks/bare"
_STARTS = 15


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the cold starts of the built functions.")
    parser.add_argument("opensearch", metavar="URL")
    flags = ["--opensearch", parser.parse_args().opensearch]
    with tempfile.TemporaryDirectory() as layer, scratch_stack(flags) as stack:
        _build(layer)
        environment = _environment(stack, layer)
        print("| Function | Cold start, s | Bare, s | Ratio | Peak MB |\n|---|---|---|---|---|")
        for name in ("api", "mcp"):
            sample = (_ROOT / f"events/{name}.json").read_text().replace("YOUR_KEY", stack.key)
            ours, bare = [], []
            for start in range(_STARTS):
                event = json.loads(sample.replace("Redis", f"Redis {start}"))  # A new fact.
                ours.append(_start(_ROOT / "functions" / name, "handler", environment, event))
                bare.append(_start(_BARE, f"bare_{name}", environment, event))
            cold, floor = (median(each.seconds for each in runs) for runs in (ours, bare))
            peak = max(each.peak_megabytes for each in ours)
            print(f"| {name} | {cold:.2f} | {floor:.2f} | {cold / floor:.2f} | {peak:.0f} |")


def _build(layer: str) -> None:
    """As `sam build` does, for this machine's architecture."""
    architecture = platform.machine().replace("aarch64", "arm64")
    settings = [f"ARTIFACTS_DIR={layer}", f"ARCHITECTURE={architecture}", f"RUNTIME={_PYTHON}"]
    subprocess.run(["make", "--silent", *settings], cwd=_ROOT / "layers/core", check=True)


def _environment(stack: DevProcess, layer: str) -> dict[str, str]:
    operator = DataFolder(stack.data).read(OPERATOR)
    return {
        **operator["variables"],
        "AWS_ENDPOINT_URL": operator["endpoint"],
        "AWS_ACCESS_KEY_ID": operator["password"],
        "AWS_SECRET_ACCESS_KEY": "local",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "MINDCAIRN_EMBEDDING_URL": f"{operator['endpoint']}/v1",
        "MINDCAIRN_EMBEDDING_MODEL": MODEL,
        "MINDCAIRN_EMBEDDING_KEY": operator["password"],
        "PYTHONPATH": f"{layer}/python:{_ROOT}/.tools/runtime",
        "PYTHONDONTWRITEBYTECODE": "1",
    }


def _start(folder: Path, module: str, environment: dict[str, str], event: object) -> Invocation:
    done = invoke(_PYTHON, folder, f"{module}.handle", environment, event)
    if '"ok":true' not in done.reply["body"] or "degraded" in done.reply["body"]:
        raise RuntimeError(f"{folder.name} answered {done.reply}")
    return done


if __name__ == "__main__":
    main()
