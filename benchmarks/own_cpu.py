"""The CPU that a warm request takes in Mindcairn's own code. See docs/performance.md.

python -m benchmarks.own_cpu [--profile CALL]

Each request is sent to the real handler twice. The first time, what the table, the index and the
model answer is recorded. The second time, which is timed, those answers are played back.
"""

import argparse
import cProfile
import time
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from itertools import product
from typing import Any

from benchmarks.in_process import InProcess, in_process
from benchmarks.workload import Timing, Workload
from mindcairn.domain.limits import NOTES

_RECORDS = 1000
_REQUESTS = 200
_FACTS_PER_WRITE = 20


class Tape:
    """Answers each call as it was first answered. It drops writes, so those answers stay true."""

    def __init__(self, app: Any) -> None:
        self._answers: dict[object, object] = {}
        table = app.store._client
        for name in ("batch_get_item", "query"):
            setattr(table, name, self._recorded(getattr(table, name), lambda **asked: str(asked)))
        for name in ("transact_write_items", "put_item", "update_item"):
            setattr(table, name, lambda **_: {})
        # Within a request this tells the searches apart, and costs less than hashing a vector.
        app.index.search = self._recorded(
            app.index.search, lambda _, queries, *__: tuple((q.limit, q.filter) for q in queries)
        )
        embedder = app.embedder
        embedder.embed_documents = self._recorded(
            embedder.embed_documents, lambda texts, **_: tuple(texts)
        )

    def rewind(self) -> None:
        self._answers.clear()

    def _recorded(self, call: Callable[..., Any], key_of: Callable[..., object]) -> object:
        def answer(*arguments: Any, **options: Any) -> object:
            key = key_of(*arguments, **options)
            if key not in self._answers:
                self._answers[key] = call(*arguments, **options)
            return self._answers[key]

        return answer


def main() -> None:
    work = Workload()
    asks: dict[str, Callable[[], str]] = {
        "facts": lambda: f"who owns {work.fact()['o']}",
        "notes": work.question,
        "turns": work.question,
    }
    parser = argparse.ArgumentParser(description="Time Mindcairn's own code.")
    parser.add_argument("--profile", metavar="CALL", help="such as 'search turns'")
    profiled, profile = parser.parse_args().profile, cProfile.Profile()
    with in_process() as stack:
        _fill(stack, work)
        tape = Tape(stack.app)

        def report(tool: str, space: str, bodies: Iterable[dict[str, Any]]) -> None:
            name, seconds = f"{tool} {space}", []
            for body in bodies if profiled in (None, name) else ():
                tape.rewind()
                stack.call(space, tool, **body)
                began = time.process_time()
                with profile if profiled else nullcontext():
                    stack.call(space, tool, **body)
                seconds.append(time.process_time() - began)
            if seconds:
                print("| {} | {:.1f} | {:.1f} |".format(name, *Timing.of(seconds)))

        print("| Call | p50, ms | p95, ms |\n|---|---|---|")
        report("write", "facts", ({"facts": [work.fact()]} for _ in range(_REQUESTS)))
        for tool, (space, ask) in product(("search", "context"), asks.items()):
            report(tool, space, ({"text": ask()} for _ in range(_REQUESTS)))
    if profiled:
        profile.print_stats("cumtime")


def _fill(stack: InProcess, work: Workload) -> None:
    for _ in range(_RECORDS // NOTES):
        turns = [work.note() for _ in range(NOTES)]
        stack.call("turns", "remember", notes=turns)
        stack.call("notes", "remember", notes=[{"content": each["content"]} for each in turns])
    for _ in range(_RECORDS // _FACTS_PER_WRITE):
        stack.call("facts", "write", facts=[work.fact() for _ in range(_FACTS_PER_WRITE)])
    while stack.stack.event_sources.poll_stream():
        pass


if __name__ == "__main__":
    main()
