"""Peak memory of `mindcairn export` as a space grows: `python -m benchmarks.exporting`."""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.scratch_stack import COMMAND, scratch_stack

SIZES = (1_000, 10_000)
_FACTS_PER_SUBJECT = 20
# The peak is read by a small parent of its own, since a child inherits that of a large one.
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def peak_megabytes(command: list[str]) -> float:
    peak = int(subprocess.check_output([sys.executable, "-c", _MEASURE, *command]))
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> None:
    with scratch_stack() as stack, tempfile.TemporaryDirectory() as folder:
        table, export = Path(folder, "facts.csv"), Path(folder, "export.jsonl")
        where = ["--data", str(stack.data), "--space", "growing"]
        stack.ask("PATCH", "/v1/spaces/growing", {"embedContent": False})
        for start, size in zip((0, *SIZES), SIZES, strict=False):
            rows = (f"Part {n // _FACTS_PER_SUBJECT},has,reading {n}" for n in range(start, size))
            table.write_text("\n".join(["subject,predicate,value", *rows]))
            subprocess.run([COMMAND, "import", table, *where], check=True)
            peak = peak_megabytes([str(COMMAND), "export", str(export), *where])
            with export.open("rb") as lines:
                facts = sum(line.startswith(b'{"type":"fact"') for line in lines)
            megabytes = export.stat().st_size / 2**20
            print(
                f"{facts:,} facts: a file of {megabytes:.1f} MB, peak RSS {peak:.1f} MB", flush=True
            )


if __name__ == "__main__":
    main()
