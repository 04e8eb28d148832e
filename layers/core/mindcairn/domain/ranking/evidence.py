"""Why each fact may answer a query, and what that comes to."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from mindcairn.domain.documents import Document, TermCounts
from mindcairn.domain.ranking import signals
from mindcairn.domain.ranking.keywords import KeywordScorer
from mindcairn.domain.ranking.query import Query
from mindcairn.domain.record_types import split_ref
from mindcairn.domain.trails import NearTrail


@dataclass(slots=True)
class Evidence:
    keyword: float = 0.0
    vector: float = 0.0
    trail: float = 0.0
    is_strong: bool = False
    """The whole query matched. Only such a fact may be taught to a trail."""
    standing: float = 1.0
    """As far as the index knows it."""

    @property
    def value(self) -> float:
        return self.keyword + self.vector + self.trail

    @property
    def estimate(self) -> float:
        return self.value * self.standing

    @property
    def anchor_value(self) -> float:
        """How much this vouches for the facts around it."""
        return max(self.keyword if self.is_strong else 0, self.trail)

    @property
    def via(self) -> list[str]:
        return [name for name in ("keyword", "vector", "trail") if getattr(self, name)]


def weigh(
    query: Query,
    documents: Iterable[Document],
    counts: TermCounts,
    cosines: Mapping[str, float],
    trails: Sequence[NearTrail],
) -> dict[str, Evidence]:
    """By fact id, for every fact that has any evidence."""
    scorer = KeywordScorer(query, counts)
    found: defaultdict[str, Evidence] = defaultdict(Evidence)
    for document in documents:
        match = scorer.match(document)
        found[split_ref(document.id)[1]] = Evidence(
            keyword=match.score,
            vector=signals.vector_value(cosines.get(document.id, 0)),
            is_strong=match.is_strong,
            standing=signals.indexed_standing(document),
        )
    for near in trails:
        for slot, fact_id in enumerate(near.trail.facts):
            # The best trail counts, never their sum: asking often must not make a fact truer.
            value = signals.trail_value(near.cosine, slot)
            found[fact_id].trail = max(found[fact_id].trail, value)
    return {fact_id: evidence for fact_id, evidence in found.items() if evidence.value}
