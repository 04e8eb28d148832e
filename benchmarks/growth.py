"""Latency and memory as a space, or the number of spaces, grows. See docs/performance.md.

python -m benchmarks.growth [--opensearch URL] [--soak MINUTES]

Three stacks, each with an index of its own, are asked in turn, so that noise falls on all alike.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from benchmarks.scratch_stack import DevProcess, resident_megabytes, scratch_stack
from benchmarks.workload import Timing, Workload, timed

_SPACE = "timed"
_NOTES_PER_OTHER_SPACE = 10
_WARM_UP, _REQUESTS = 100, 400
_SOAK_READINGS = 5


@dataclass
class Subject:
    stack: DevProcess
    work: Workload

    def fill(self, notes: int, other_spaces: int) -> None:
        self.work.fill(self.stack, _SPACE, notes)
        others = Workload(seed=1)
        for number in range(other_spaces):
            few = [others.note() for _ in range(_NOTES_PER_OTHER_SPACE)]
            self.stack.ask("PATCH", f"/v1/spaces/other-{number}", {"extraction": "off"})
            self.stack.call(f"other-{number}", "remember", notes=few)
        for number in range(other_spaces):
            self.stack.settle(f"other-{number}")

    def search(self) -> float:
        return timed(self.stack.call, _SPACE, "search", text=self.work.question())

    def write(self) -> float:
        seconds = timed(self.stack.call, _SPACE, "write", facts=[self.work.fact()])
        self.stack.settle(_SPACE)  # On AWS, its indexing would not share the next call's processor.
        return seconds

    def soak(self, seconds: float) -> None:
        """Only calls that store nothing new, so any growth is a leak."""
        stack, fact, calls = self.stack, self.work.fact(), 0
        for _ in range(_SOAK_READINGS):
            until = time.monotonic() + seconds / _SOAK_READINGS
            while time.monotonic() < until:
                stack.call(_SPACE, "search", text=self.work.question(), kinds=["note"])
                stack.call(_SPACE, "write", facts=[fact])
                stack.call(_SPACE, "recall", iris=[fact["s"]])
                calls += 3
            print(f"After {calls:,} more calls: {self.megabytes:.0f} MB", flush=True)

    @property
    def megabytes(self) -> float:
        return resident_megabytes(self.stack.process.pid).now


def main() -> None:
    parser = argparse.ArgumentParser(description="Time search and write as the data grows.")
    parser.add_argument("--opensearch", metavar="URL", help="in place of the embedded index")
    parser.add_argument("--soak", type=float, default=0, metavar="MINUTES")
    arguments = parser.parse_args()
    flags = ["--opensearch", arguments.opensearch] if arguments.opensearch else []
    sizes = [(10_000, 0), (10_000, 1000), (100_000, 0)]
    with ExitStack() as stacks:
        subjects = [Subject(stacks.enter_context(scratch_stack(flags)), Workload()) for _ in sizes]
        for subject, size in zip(subjects, sizes, strict=True):
            subject.fill(*size)
        searches, writes = _in_turn(subjects, Subject.search), _in_turn(subjects, Subject.write)
        print("| Notes | Other spaces | search p50 | p95 | write p50 | p95 | Stack, MB |")
        print("|---" * 7 + "|")
        for size, search, write, subject in zip(sizes, searches, writes, subjects, strict=True):
            cells = (*size, *search, *write, subject.megabytes)
            print(f"| {' | '.join(f'{cell:,.0f}' for cell in cells)} |", flush=True)
        if arguments.soak:
            subjects[-1].soak(arguments.soak * 60)


def _in_turn(subjects: Sequence[Subject], call: Callable[[Subject], float]) -> list[Timing]:
    rounds = [[call(each) for each in subjects] for _ in range(_WARM_UP + _REQUESTS)]
    return [Timing.of(seconds) for seconds in zip(*rounds[_WARM_UP:], strict=True)]


if __name__ == "__main__":
    main()
