"""Chooses what fits: in a number of results, and in a number of tokens."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import TypeVar

from mindcairn.domain.text import terms

T = TypeVar("T")

_WORTHY_SHARE = 0.6
_SMALLEST_EXCERPT = 12
_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|[。！？]|$)", re.MULTILINE)


def tokens(text: str) -> int:
    """An estimate that errs high for common tokenisers, since the caller's is not known."""
    other = len(text) - len(text.encode("ascii", "ignore"))
    return math.ceil((len(text) - other) / 3.5) + 2 * other


def shortened(text: str, budget: int) -> str | None:
    """As much of a text as fits, or None if that would be too little to be of use."""
    if tokens(text) <= budget:
        return text
    if budget < _SMALLEST_EXCERPT:
        return None
    kept = text[: int(budget * 3.5)]
    while tokens(kept + "…") > budget:
        kept = kept[: len(kept) * 9 // 10]
    return kept + "…"


def excerpt(text: str, budget: int, wanted: Collection[str]) -> str | None:
    """As `shortened`, but it does not stop short of the sentence with most of the wanted terms."""
    head = shortened(text, budget)
    if head is None or head == text:
        return head
    sentences = _SENTENCE.finditer(text)
    best = max(sentences, key=lambda s: len(set(terms(s[0])).intersection(wanted)), default=None)
    if best is None or best.start() == 0 or best.end() < len(head):
        return head
    return shortened("…" + text[best.start() :], budget)


def varied(
    ranked: Sequence[T],
    limit: int,
    source_of: Callable[[T], object],
    score_of: Callable[[T], float],
) -> list[T]:
    """No source takes more than half the places while another has something nearly as good."""
    most, waiting = max(math.ceil(limit / 2), 2), list(ranked)
    chosen: list[T] = []
    taken = Counter[object]()
    while waiting and len(chosen) < limit:
        least = score_of(waiting[0]) * _WORTHY_SHARE
        worthy = (at for at, each in enumerate(waiting) if score_of(each) >= least)
        place = next((at for at in worthy if taken[source_of(waiting[at])] < most), 0)
        chosen.append(waiting.pop(place))
        taken[source_of(chosen[-1])] += 1
    return chosen
