"""Field-weighted BM25 on the space's own counts, so no tenant's words move another's scores."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from mindcairn.domain.documents import FIELD_WEIGHTS, Document, TermCounts
from mindcairn.domain.ranking.query import Query

_K1 = 1.2
_B = 0.3
_PHRASE_FACTOR = 2.0


@dataclass(frozen=True, slots=True)
class Match:
    score: float = 0.0
    coverage: float = 0.0
    """The share of the query's keywords that the document has."""
    is_phrase: bool = False

    @property
    def is_strong(self) -> bool:
        return self.is_phrase or self.coverage == 1


def counted_in(counts: TermCounts, documents: Iterable[Document], query: Query) -> TermCounts:
    """The counts as they will be once these documents are indexed."""
    total, length = counts.documents, counts.total_length
    frequencies = {term: counts.frequencies.get(term, 0) for term in query.terms}
    for document in documents:
        total, length = total + 1, length + document.length
        for term in frequencies.keys() & {t for held in document.fields.values() for t in held}:
            frequencies[term] += 1
    return TermCounts(total, length, frequencies)


class KeywordScorer:
    def __init__(self, query: Query, counts: TermCounts) -> None:
        self._query = query
        self._average_length = max(counts.total_length / max(counts.documents, 1), 1)
        self.rarity = {term: _rarity(term, counts) for term in query.terms}
        # What a document of average length earns for having each term once.
        self._full_marks = math.fsum(self.rarity.values()) / (1 + _K1)

    def match(self, document: Document) -> Match:
        found: dict[str, float] = {}
        for field, held in document.fields.items():
            for term in self.rarity.keys() & held:
                found[term] = found.get(term, 0) + FIELD_WEIGHTS[field] * held.count(term)
        if not found:
            return Match()
        damping = _K1 * (1 - _B + _B * document.length / self._average_length)
        score = math.fsum(self.rarity[term] * tf / (tf + damping) for term, tf in found.items())
        score /= self._full_marks
        keywords = self._query.keywords
        covered = sum(w.whole in found or all(p in found for p in w.parts) for w in keywords)
        is_phrase = covered == len(keywords) and contains_run(
            document.fields.get("body", ()), self._query.phrase
        )
        return Match(
            score * (_PHRASE_FACTOR if is_phrase else 1), covered / len(keywords), is_phrase
        )


def contains_run(terms: Sequence[str], run: Sequence[str]) -> bool:
    return bool(run) and f" {' '.join(run)} " in f" {' '.join(terms)} "


def _rarity(term: str, counts: TermCounts) -> float:
    frequency = counts.frequencies.get(term, 0)
    return math.log(1 + (max(counts.documents - frequency, 0) + 0.5) / (frequency + 0.5))
