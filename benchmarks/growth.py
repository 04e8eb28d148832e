"""Latency and memory as a space, and then the number of spaces, grows. See docs/performance.md.

python -m benchmarks.growth [--opensearch URL] [--soak MINUTES]
"""

import argparse
import time

from benchmarks.scratch_stack import DevProcess, resident_megabytes, scratch_stack
from benchmarks.workload import Timing, Workload, timed

_SPACE = "large"
_SIZES = (10_000, 100_000)
_OTHER_SPACES = 1000
_NOTES_PER_OTHER_SPACE = 5
_REQUESTS = 300
_WARM_UP = 100
_SOAK_READINGS = 5


def main() -> None:
    parser = argparse.ArgumentParser(description="Time search and write as the data grows.")
    parser.add_argument("--opensearch", metavar="URL", help="in place of the embedded index")
    parser.add_argument("--soak", type=float, default=0, metavar="MINUTES")
    arguments = parser.parse_args()
    work = Workload()
    with scratch_stack(
        ["--opensearch", arguments.opensearch] if arguments.opensearch else []
    ) as stack:
        print("| Held | search p50 | p95 | write p50 | p95 | Stack, MB |\n" + "|---" * 6 + "|")
        for size in _SIZES:
            work.fill(stack, _SPACE, size - len(work.texts))
            _report(stack, work, f"{size:,} notes")
        others = Workload(seed=1)
        for number in range(_OTHER_SPACES):
            notes = [others.note() for _ in range(_NOTES_PER_OTHER_SPACE)]
            stack.call(f"small-{number}", "remember", notes=notes)
        for number in range(_OTHER_SPACES):
            stack.settle(f"small-{number}")
        _report(stack, work, f"and {_OTHER_SPACES:,} spaces")
        if arguments.soak:
            _soak(stack, work, arguments.soak * 60)


def _report(stack: DevProcess, work: Workload, held: str) -> None:
    def search() -> float:
        return timed(stack.call, _SPACE, "search", text=work.question())

    def write() -> float:
        stack.settle(_SPACE)  # On AWS, the last write's indexing would not share our processor.
        return timed(stack.call, _SPACE, "write", facts=[work.fact()])

    cells: list[float] = []
    for call in (search, write):
        cells += Timing.of([call() for _ in range(_WARM_UP + _REQUESTS)][_WARM_UP:])
    cells.append(resident_megabytes(stack.process.pid).now)
    print(f"| {held} | {' | '.join(f'{cell:.0f}' for cell in cells)} |", flush=True)


def _soak(stack: DevProcess, work: Workload, seconds: float) -> None:
    """Only calls that store nothing new, so any growth is a leak."""
    fact, calls = work.fact(), 0
    for _ in range(_SOAK_READINGS):
        until = time.monotonic() + seconds / _SOAK_READINGS
        while time.monotonic() < until:
            stack.call(_SPACE, "search", text=work.question(), kinds=["note"])
            stack.call(_SPACE, "write", facts=[fact])
            stack.call(_SPACE, "recall", iris=[fact["s"]])
            calls += 3
        held = resident_megabytes(stack.process.pid).now
        print(f"After {calls:,} more calls: {held:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
