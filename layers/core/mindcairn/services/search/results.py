"""A result: a candidate that the table has vouched for."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from mindcairn.domain.graph import Statement
from mindcairn.domain.notes import Note, chunks
from mindcairn.domain.ranking.pool import Candidate
from mindcairn.domain.text import terms
from mindcairn.services.search.sources import Source

_SHARED_BY_COPIES = 0.7


@dataclass(slots=True)
class Result:
    source: Source
    candidate: Candidate
    record: Note | Statement
    rivals: list[Statement] = field(default_factory=list)
    rerank_score: float | None = None

    @property
    def at(self) -> int:
        record = self.record
        return record.occurred_at if isinstance(record, Note) else record.fact.changes[-1].at

    @property
    def text(self) -> str:
        """For a long note, the part that matched."""
        if isinstance(self.record, Statement):
            return self.record.text
        parts = chunks(self.record.content)
        if self.record.id != self.candidate.record_id:  # A newer copy may be cut in other places.
            return max(parts, key=lambda part: len(self.matched_terms.intersection(terms(part))))
        return parts[int(self.candidate.id.removeprefix(self.record.ref).lstrip("/") or 0)]

    @property
    def matched_terms(self) -> set[str]:
        return set(self.candidate.document.fields.get("body", ()))

    @property
    def passage(self) -> str:
        """The text with what a reader needs in order to judge it."""
        speaker = self.record.speaker if isinstance(self.record, Note) else None
        return f"{speaker}: {self.text}" if speaker else self.text


def without_older_copies(results: Sequence[Result]) -> list[Result]:
    """Near copies that background work has not linked yet give their place to the newest."""
    kept: list[Result] = []
    for result in results:
        twin = next((each for each in kept if _are_copies(each, result)), None)
        if twin is None:
            kept.append(result)
        elif _place(result) > _place(twin):
            twin.record = result.record
    return kept


def _are_copies(one: Result, other: Result) -> bool:
    a, b = one.record, other.record
    if not (isinstance(a, Note) and isinstance(b, Note) and one.source is other.source):
        return False
    if not (one.candidate.is_pending or other.candidate.is_pending):
        return False
    # Comparing two long notes takes milliseconds, and there may be thousands of pairs.
    ours, theirs = one.matched_terms, other.matched_terms
    return len(ours & theirs) >= _SHARED_BY_COPIES * len(ours | theirs) and a.is_near_copy_of(b)


def _place(result: Result) -> str:
    return result.record.place if isinstance(result.record, Note) else ""
