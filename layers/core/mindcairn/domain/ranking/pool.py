"""The candidates for one query, with what the stages need to know of each."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from mindcairn.domain.documents import Document, DocumentKind, TermCounts
from mindcairn.domain.ranking.keywords import KeywordScorer, Match
from mindcairn.domain.ranking.query import Query
from mindcairn.domain.record_types import split_ref
from mindcairn.domain.trails import NearTrail

VECTOR_DEPTH = 100

# What a turn takes from the turns before it, and from those after. An answer follows its question.
_EARLIER_SHARES = (0.8, 0.6)
_LATER_SHARES = (0.6, 0.4)
# A keyword match that has less than this much of the query is weak, even if it is the best.
_FAIR_SHARE = 0.5


@dataclass(slots=True, eq=False)
class Candidate:
    document: Document
    match: Match
    cosine: float | None = None
    is_pending: bool = False
    """It has no vector: it is not indexed yet, or was not embedded."""
    parts: dict[str, float] = field(default_factory=dict)
    """What each stage gave it."""
    score: float = 0.0

    @property
    def id(self) -> str:
        return self.document.id

    @property
    def record_id(self) -> str:
        return split_ref(self.id)[1]

    @property
    def is_fact(self) -> bool:
        return self.document.kind is DocumentKind.FACT

    @property
    def is_turn(self) -> bool:
        return "earlier" in self.document.hints

    @property
    def origin(self) -> object:
        """The same for candidates that come from one place."""
        return self.document.hints.get("origin") or self.id


class Pool:
    def __init__(
        self,
        query: Query,
        counts: TermCounts,
        cosines: Mapping[str, float],
        *,
        now: int,
        pending: Collection[str] = (),
        trails: Sequence[NearTrail] = (),
        length_weight: float = 0.75,
    ) -> None:
        self.query = query
        self.counts = counts
        self.now = now
        self.trails = trails
        self.scorer = KeywordScorer(query, counts, length_weight)
        self.candidates: dict[str, Candidate] = {}
        self.feedback: Mapping[str, float] = {}
        """Terms that the best candidates share, with their weights."""
        self._cosines = cosines
        self._pending = pending
        self._near: dict[str, list[tuple[float, str]]] = {}
        self.best_cosine = max(cosines.values(), default=None)
        # A candidate that the vector probe did not give is no nearer than the last that it did.
        self.floor_cosine = min(cosines.values()) if len(cosines) >= VECTOR_DEPTH else 0.0
        self.best_score = self.scorer.full_marks * _FAIR_SHARE or 1.0

    def __iter__(self) -> Iterator[Candidate]:
        return iter(self.candidates.values())

    def add(self, documents: Iterable[Document]) -> None:
        for document in documents:
            if document.id not in self.candidates:
                match, cosine = self.scorer.match(document), self._cosines.get(document.id)
                is_pending = document.id in self._pending
                self.candidates[document.id] = Candidate(document, match, cosine, is_pending)
                self.best_score = max(self.best_score, match.score)
                self._link(document)

    def neighbours(self, candidate: Candidate) -> list[tuple[float, Candidate]]:
        """The turns around one that are in the pool, each with the share that it passes on."""
        near = self._near.get(candidate.id, ())
        return [(share, self.candidates[id_]) for share, id_ in near if id_ in self.candidates]

    def closeness(self, candidate: Candidate) -> float:
        """Its cosine, stretched so that the nearest is 1."""
        if self.best_cosine is None:
            return 0.0
        if candidate.is_pending:  # Its words stand in, so that what is new is not ranked last.
            return candidate.match.score / self.best_score
        spread = self.best_cosine - self.floor_cosine
        above = (candidate.cosine or self.floor_cosine) - self.floor_cosine
        return max(above / spread, 0) if spread > 0 else 0.0

    def _link(self, document: Document) -> None:
        earlier = (f"{DocumentKind.NOTE}/{id_}" for id_ in document.hints.get("earlier", ()))
        for other, taken, given in zip(earlier, _EARLIER_SHARES, _LATER_SHARES, strict=False):
            self._near.setdefault(document.id, []).append((taken, other))
            self._near.setdefault(other, []).append((given, document.id))


def trail_documents(trails: Iterable[NearTrail]) -> list[Document]:
    """A trail names facts that no probe may have found, and of which nothing else is known."""
    ids = (fact_id for near in trails for fact_id in near.trail.facts)
    return [Document(id=f"{DocumentKind.FACT}/{id_}", kind=DocumentKind.FACT) for id_ in ids]
