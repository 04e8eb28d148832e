"""Field-weighted BM25 on the space's own counts, so no tenant's words move another's scores."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from mindcairn.domain.documents import FIELD_WEIGHTS, Document, TermCounts
from mindcairn.domain.ranking.query import Query

_K1 = 1.2


class Match(NamedTuple):
    values: Mapping[str, float] = {}
    """What each of the query's terms that the document has is worth."""
    score: float = 0.0
    coverage: float = 0.0
    """The share of the query's keywords that the document has."""
    is_phrase: bool = False
    has_identifier: bool = False

    @property
    def is_strong(self) -> bool:
        """The whole query matched. Only such a fact may be taught to a trail."""
        return self.coverage == 1

    @property
    def is_exact(self) -> bool:
        return self.is_strong or self.has_identifier


_NO_MATCH = Match()


def counts_of(documents: Iterable[Document], terms: Iterable[str]) -> TermCounts:
    wanted, frequencies, lengths = set(terms), Counter[str](), []
    for document in documents:
        lengths.append(document.length)
        frequencies.update(
            wanted.intersection(t for held in document.fields.values() for t in held)
        )
    return TermCounts(len(lengths), sum(lengths), frequencies)


def summed(counts: Iterable[TermCounts]) -> TermCounts:
    documents, length, frequencies = 0, 0, Counter[str]()
    for each in counts:
        documents, length = documents + each.documents, length + each.total_length
        frequencies.update(each.frequencies)
    return TermCounts(documents, length, frequencies)


class KeywordScorer:
    def __init__(self, query: Query, counts: TermCounts, length_weight: float = 0.75) -> None:
        self._query = query
        self._b = length_weight
        self._average_length = max(counts.total_length / max(counts.documents, 1), 1)
        self.rarity = {term: rarity(term, counts) for term in query.terms}
        self.full_marks = math.fsum(self.rarity.values()) / (1 + _K1)
        """What a document of average length earns for having each term once."""
        self._matches: dict[object, Match] = {}

    def match(self, document: Document) -> Match:
        found: dict[str, float] = {}
        for name, held in document.fields.items():
            for term in self.rarity.keys() & held:
                found[term] = found.get(term, 0) + FIELD_WEIGHTS[name] * held.count(term)
        if not found:
            return _NO_MATCH
        # Short documents are much alike: most have the same terms as one that was scored already.
        alike = (length := document.length, *found.items())
        if (match := self._matches.get(alike)) is None:
            match = self._matches[alike] = self._scored(found, length)
        if match.is_strong and _contains_run(document.fields.get("body", ()), self._query.phrase):
            return match._replace(is_phrase=True)
        return match

    def _scored(self, found: Mapping[str, float], length: int) -> Match:
        query = self._query
        damping = _K1 * (1 - self._b + self._b * length / self._average_length)
        values = {term: self.rarity[term] * tf / (tf + damping) for term, tf in found.items()}
        terms = set(found)
        covered = sum([w.whole in terms or terms.issuperset(w.parts) for w in query.keywords])
        return Match(
            values,
            math.fsum(values.values()),
            covered / len(query.keywords),
            has_identifier=any(map(terms.issuperset, query.identifiers)),
        )


def rarity(term: str, counts: TermCounts) -> float:
    frequency = counts.frequencies.get(term, 0)
    return math.log(1 + (max(counts.documents - frequency, 0) + 0.5) / (frequency + 0.5))


def _contains_run(terms: Sequence[str], run: Sequence[str]) -> bool:
    return f" {' '.join(run)} " in f" {' '.join(terms)} "
