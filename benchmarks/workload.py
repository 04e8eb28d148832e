"""Seeded notes, facts and questions in any amount, for timing. They mean nothing."""

import json
import random
import time
from collections.abc import Callable, Iterable
from itertools import accumulate
from pathlib import Path
from statistics import quantiles
from typing import Any, NamedTuple

from huggingface_hub import hf_hub_download
from rich.console import Console
from rich.progress import track

from benchmarks.in_process import InProcess
from benchmarks.scratch_stack import DevProcess
from mindcairn.domain.limits import NOTES
from mindcairn.local.embedding_model import MODEL

_SPEAKERS = ("Ana", "Bo")
_TURNS_PER_CONVERSATION = 25
_BATCHES_AHEAD = 10


class Workload:
    """Its words are the embedding model's own, which are in order of use, drawn by Zipf's law."""

    def __init__(self, seed: int = 0) -> None:
        tokenizer = json.loads(Path(hf_hub_download(MODEL, "tokenizer.json")).read_bytes())
        vocabulary = tokenizer["model"]["vocab"]
        self._words = [w for w in vocabulary if w.isascii() and w.isalpha() and len(w) > 1]
        self._weights = list(accumulate(1 / rank for rank in range(1, len(self._words) + 1)))
        self._random = random.Random(seed)
        self.texts: list[str] = []

    def note(self) -> dict[str, str]:
        number = len(self.texts)
        self.texts.append(" ".join(self._draw(self._random.randint(12, 30))))
        return {
            "content": self.texts[-1],
            "speaker": _SPEAKERS[number % 2],
            "conversation": f"talk-{number // _TURNS_PER_CONVERSATION}",
        }

    def fact(self) -> dict[str, str]:
        subject, object_ = (" ".join(self._random.choices(self._words, k=2)) for _ in range(2))
        return {"s": subject, "p": self._random.choice(("uses", "owns", "needs")), "o": object_}

    def question(self) -> str:
        """Five words of some note and one other, so that it has an answer but no exact match."""
        words = self._random.choice(self.texts).split()
        return " ".join([*self._random.sample(words, 5), *self._draw(1)])

    def fill(self, stack: DevProcess | InProcess, space: str, notes: int) -> None:
        stack.ask("PATCH", f"/v1/spaces/{space}", {"extraction": "off"})
        batches, console = range(notes // NOTES), Console(stderr=True)
        for batch in track(batches, "Loading", console=console, transient=True):
            stack.call(space, "remember", notes=[self.note() for _ in range(NOTES)])
            if batch % _BATCHES_AHEAD == 0:
                stack.settle(space)
        stack.settle(space)

    def _draw(self, count: int) -> list[str]:
        return self._random.choices(self._words, cum_weights=self._weights, k=count)


class Timing(NamedTuple):
    """In milliseconds."""

    p50: float
    p95: float

    @classmethod
    def of(cls, seconds: Iterable[float]) -> "Timing":
        cuts = quantiles(seconds, n=20)
        return cls(cuts[9] * 1000, cuts[18] * 1000)


def timed(call: Callable[..., object], *arguments: Any, **options: Any) -> float:
    began = time.perf_counter()
    call(*arguments, **options)
    return time.perf_counter() - began
