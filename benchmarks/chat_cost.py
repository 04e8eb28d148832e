"""What a chat product pays to remember its turns and to be given context. See docs/cost.md.

python -m benchmarks.chat_cost --changes PATH --beam PATH

Each user's message gets its `context`, and each exchange is then sent to `remember`.
"""

import argparse
import json
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from statistics import quantiles
from typing import Any

from benchmarks.chats import Chat, read_changes, read_turns
from benchmarks.in_process import InProcess, in_process
from benchmarks.meter import Meter
from mindcairn.domain.ranking.budget import tokens
from mindcairn.engine.model_extractor import ModelExtractor

_TURNS_PER_CHAT = 200
_ROUND_TRIP_SECONDS = 0.015
_EMBEDDING_SECONDS = 0.1
_REFRESH_SECONDS = 1.0
_MODEL_SECONDS = 1.5
_ANSWER_TOKENS = 100

_PRICES = {  # By service, the dollars that a million of each unit cost.
    "API Gateway": {"requests": 1.00},
    "Lambda": {"invocations": 0.20, "GB-seconds": 13.33},
    "DynamoDB": {"read units": 0.125, "write units": 0.625},
    "SQS and logs": {"queue requests": 0.40, "log KB": 0.50},
    "Embeddings": {"tokens embedded": 0.02},
    "Extraction": {"model tokens in": 0.33, "model tokens out": 2.75},
}


class Bill(ModelExtractor):
    """Counts what is used. As an extractor it measures each prompt, and finds no facts."""

    def __init__(self, stack: InProcess, meter: Meter) -> None:
        self._meter = meter
        self._used = Counter[str]()
        self._waited = self._elsewhere = 0.0
        self._watch(stack.stack.functions, "invoke", self._invocation)
        self._watch(stack.app.embedder, "embed_documents", self._embedding)
        self._watch(stack.stack.emulator, "handle", self._elsewhere_call)
        self._watch(stack.app.index, "search", self._elsewhere_call)
        self._watch(stack.app.index, "apply", self._indexing)
        self._watch(stack.app.queue, "send", self._sending)

    @contextmanager
    def adding_to(self, total: Counter[str]) -> Iterator[Counter[str]]:
        self._used = Counter()
        yield self._used
        total.update(self._used)

    def complete(self, instructions: str, question: str, schema: dict[str, Any]) -> str:
        self._used["model tokens in"] += tokens(instructions + question + json.dumps(schema))
        self._used["model tokens out"] += _ANSWER_TOKENS
        self._waited += _MODEL_SECONDS
        return '{"facts": []}'

    @staticmethod
    def _watch(owner: object, method: str, around: Any) -> None:
        call = getattr(owner, method)

        def watched(*arguments: Any, **options: Any) -> Any:
            with contextmanager(around)(*arguments):
                return call(*arguments, **options)

        setattr(owner, method, watched)

    def _invocation(self, _: str, event: dict[str, Any]) -> Iterator[None]:
        self._meter.reset()
        self._waited, self._elsewhere, began = 0, 0, time.thread_time()
        yield
        meter, cpu = self._meter, time.thread_time() - began - self._elsewhere
        seconds: Any = cpu + self._waited + meter.round_trips * _ROUND_TRIP_SECONDS
        self._used.update({"read units": meter.reads, "write units": meter.writes})
        self._used.update({"invocations": 1, "GB-seconds": seconds, "log KB": 2})
        self._used["requests"] += "rawPath" in event

    def _elsewhere_call(self, *_: Any) -> Iterator[None]:
        """On AWS, the table's and the index's own work is not on the function's processor."""
        began = time.thread_time()
        yield
        self._elsewhere += time.thread_time() - began

    def _indexing(self, *_: Any) -> Iterator[None]:
        self._waited += _REFRESH_SECONDS
        yield from self._elsewhere_call()

    def _embedding(self, texts: Sequence[str]) -> Iterator[None]:
        self._used["tokens embedded"] += sum(map(tokens, texts))
        self._waited += _EMBEDDING_SECONDS
        yield

    def _sending(self, *_: Any) -> Iterator[None]:
        self._used["queue requests"] += 3  # Sent, received and deleted.
        yield


def main() -> None:
    parser = argparse.ArgumentParser(description="Price a chat product's use of memory.")
    parser.add_argument("--changes", type=Path, required=True, metavar="PATH")
    parser.add_argument("--beam", type=Path, required=True, metavar="PATH")
    options = parser.parse_args()
    sets = {"short": read_changes(options.changes), "long": read_turns(options.beam)[:2]}
    print(f"| $ for 1,000 | {' | '.join(_PRICES)} | All |\n" + "|---" * (len(_PRICES) + 2) + "|")
    with in_process() as stack, Meter(stack.app).installed() as meter:
        bill = Bill(stack, meter)
        for name, chats in sets.items():
            stack.app.extractor = None
            turns, contexts, read_units = _play(stack, bill, chats, "rules")
            _report(f"{name} turns, rules", turns)
            stack.app.extractor = bill
            _report(f"{name} turns, model", _play(stack, bill, chats, "model")[0])
            _report(f"contexts among {name} turns", contexts)
            middle, high = quantiles(read_units, n=20)[9::9]
            print(f"Their read units: p50 {middle:.0f}, p95 {high:.0f}, most {max(read_units)}")


def _play(
    stack: InProcess, bill: Bill, chats: Sequence[Chat], run: str
) -> tuple[Counter[str], Counter[str], list[int]]:
    turns, contexts, read_units = Counter[str](), Counter[str](), []
    for chat in chats:
        space = f"{chat.name}-{run}"
        for conversation, history, new in _exchanges(chat):
            if run == "rules":
                with bill.adding_to(contexts) as used:
                    stack.call(space, "context", text=history[-new]["content"])
                    used["count"] = 1
                read_units.append(used["read units"])
            with bill.adding_to(turns) as used:
                stack.call(space, "remember", messages=history, conversation=conversation)
                stack.settle()
                used["count"] = new
    return turns, contexts, read_units


def _exchanges(chat: Chat) -> Iterator[tuple[str, list[dict[str, str]], int]]:
    """A conversation's last messages after each exchange, and how many of them are new."""
    notes = list(chat.notes.values())[:_TURNS_PER_CHAT]
    for conversation, group in groupby(notes, lambda note: note["conversation"]):
        said = [{"role": note["role"], "content": note["content"]} for note in group]
        for start in range(0, len(said), 2):
            yield conversation, said[: start + 2][-20:], len(said[start : start + 2])


def _report(name: str, used: Counter[str]) -> None:
    count = used.pop("count")
    costs = [
        sum(used[unit] * price for unit, price in prices.items()) / count / 1000
        for prices in _PRICES.values()
    ]
    print(f"| {name} | {' | '.join(f'{each:.4f}' for each in (*costs, sum(costs)))} |")
    print(f"Each of {count}: " + ", ".join(f"{n / count:.2f} {unit}" for unit, n in used.items()))


if __name__ == "__main__":
    main()
