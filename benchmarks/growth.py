"""Latency on OpenSearch as a space, or the number of spaces, grows. See docs/performance.md.

python -m benchmarks.growth OPENSEARCH_URL

Each size has an index of its own, and they are asked in turn, so that noise falls on all alike.
The time that the emulated table and the embedding model take is left out, as it does not grow.
"""

import argparse
import secrets
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any
from unittest.mock import patch

import httpx

from benchmarks.in_process import InProcess, in_process
from benchmarks.workload import Timing, Workload, timed
from mindcairn.adapters.opensearch.index import OpenSearchIndex
from mindcairn.engine import concurrency

_SIZES = [(10_000, 0), (10_000, 1000), (100_000, 0)]
_NOTES_PER_OTHER_SPACE = 10
_WARM_UP, _REQUESTS = 100, 400


class Stopwatch:
    """Adds up the time spent in some methods."""

    def __init__(self, *methods: tuple[object, str]) -> None:
        self.seconds = 0.0
        for owner, name in methods:
            setattr(owner, name, self._watched(getattr(owner, name)))

    def _watched(self, method: Callable[..., Any]) -> Callable[..., Any]:
        def watched(*arguments: Any, **options: Any) -> Any:
            results: list[Any] = []
            self.seconds += timed(lambda: results.append(method(*arguments, **options)))
            return results[0]

        return watched


@dataclass
class Subject:
    stack: InProcess
    space: str
    index: OpenSearchIndex
    work: Workload = field(default_factory=Workload)

    def fill(self, notes: int, other_spaces: int) -> None:
        self.stack.app.index = self.index
        self.work.fill(self.stack, self.space, notes)
        others = Workload(seed=1)
        for number in range(other_spaces):
            few = [others.note() for _ in range(_NOTES_PER_OTHER_SPACE)]
            self.stack.call(f"other-{number}", "remember", notes=few)
        self.stack.settle()

    def ask(self, tool: str, left_out: Stopwatch) -> float:
        self.stack.app.index, left_out.seconds = self.index, 0
        seconds = timed(self.stack.call, self.space, tool, text=self.work.question())
        return seconds - left_out.seconds


def main() -> None:
    parser = argparse.ArgumentParser(description="Time search and context as the data grows.")
    parser.add_argument("opensearch", metavar="URL")
    url, prefix = parser.parse_args().opensearch, f"growth-{secrets.token_hex(4)}"
    with in_process() as stack, ExitStack() as cleanup:
        cleanup.callback(httpx.delete, f"{url}/{prefix}-*", trust_env=False)
        subjects = [
            Subject(stack, f"timed-{number}", OpenSearchIndex(url, f"{prefix}-{number}"))
            for number in range(len(_SIZES))
        ]
        for subject, size in zip(subjects, _SIZES, strict=True):
            subject.fill(*size)
        app = stack.app
        left_out = Stopwatch((app.store._client, "_make_api_call"), (app.embedder, "embed_query"))
        print("| Call | Notes | Other spaces | p50, ms | p95, ms | p95, times the first |")
        print("|---" * 6 + "|")
        with patch.object(concurrency, "_side_by_side", lambda call, items: [*map(call, items)]):
            for tool in ("search", "context"):
                _report(tool, subjects, left_out)


def _report(tool: str, subjects: list[Subject], left_out: Stopwatch) -> None:
    rounds = [[each.ask(tool, left_out) for each in subjects] for _ in range(_WARM_UP + _REQUESTS)]
    timings = [Timing.of(seconds) for seconds in zip(*rounds[_WARM_UP:], strict=True)]
    for size, timing in zip(_SIZES, timings, strict=True):
        cells = " | ".join(f"{cell:,.0f}" for cell in (*size, *timing))
        print(f"| {tool} | {cells} | {timing.p95 / timings[0].p95:.2f} |", flush=True)


if __name__ == "__main__":
    main()
