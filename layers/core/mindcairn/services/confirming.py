"""The index only nominates. What it names is read from the table, and dropped if it is gone."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from mindcairn.domain.ranking.pool import Candidate

T = TypeVar("T")

_SPARE = 3  # What only the table knows, such as an entity's weight, may yet settle a near-tie.


def confirm(
    ranked: Sequence[Candidate],
    read: Callable[[Sequence[Candidate]], Iterable[tuple[str, T] | None]],
    limit: int,
) -> list[tuple[Candidate, T]]:
    """The best that hold up, refilled as needed. `read` gives each one's identity and record."""
    confirmed: dict[str, tuple[Candidate, T]] = {}
    size = limit + _SPARE
    while ranked and len(confirmed) <= limit:
        batch, ranked, size = ranked[:size], ranked[size:], 2 * size
        for candidate, found in zip(batch, read(batch), strict=True):
            if found is not None:
                confirmed.setdefault(found[0], (candidate, found[1]))
    return list(confirmed.values())
