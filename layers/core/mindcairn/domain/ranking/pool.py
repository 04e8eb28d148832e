"""The candidates for one query, with what the stages need to know of each."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date, timedelta, timezone, tzinfo

from mindcairn.domain.documents import Document, DocumentKind, TermCounts
from mindcairn.domain.instants import SECOND
from mindcairn.domain.ranking import calendar
from mindcairn.domain.ranking.keywords import KeywordScorer, Match
from mindcairn.domain.ranking.query import Query
from mindcairn.domain.record_types import split_ref
from mindcairn.domain.trails import NearTrail

# What a turn takes from the turn before it and gives back; then the same for the turn before that.
# An answer follows its question.
_SHARES = ((0.8, 0.6), (0.6, 0.4))
# A keyword match that has less than this much of the query is weak, even if it is the best.
_FAIR_SHARE = 0.5
# Likewise a passage that is nearer than the rest by less than this much relevance.
_FAIR_LEAD = 0.75
_NOTE = f"{DocumentKind.NOTE}/"


class Passage:
    """One document that was retrieved. A fact has one, and a note may have several."""

    __slots__ = ("closeness", "document", "is_pending", "match", "relevance")

    def __init__(
        self,
        document: Document,
        match: Match,
        relevance: float | None,
        closeness: float,
        is_pending: bool,
    ) -> None:
        self.document = document
        self.match = match
        self.relevance = relevance
        self.closeness = closeness
        """Its lead in relevance over the rest of this search: about 1 for the nearest."""
        self.is_pending = is_pending
        """It has no vector: it is not indexed yet, or was not embedded."""


class Candidate:
    """A fact or a note. Every stage asks these things of it, so they are worked out once."""

    def __init__(self, id_: str, first: Passage) -> None:
        self.id = id_
        self.passages = [first]
        self.nearest = first
        self.match = first.match
        """Of the passage whose words match best."""
        self.values = first.match.values
        """What each of the query's terms is worth, in whichever passage has it."""
        self.hints = first.document.hints
        self.is_fact = first.document.kind is DocumentKind.FACT
        self.is_turn = self.hints.earlier is not None
        self.is_pending = first.is_pending
        self.is_exact = first.match.is_exact
        self.has_identifier = first.match.has_identifier
        self.parts: dict[str, float] = {}
        """What each stage gave it."""
        self.score = 0.0

    def add(self, passage: Passage) -> None:
        self.passages.append(passage)
        self.is_exact |= passage.match.is_exact
        self.has_identifier |= passage.match.has_identifier
        if passage.closeness > self.nearest.closeness or self.nearest.relevance is None:
            self.nearest = passage
        if passage.match.score > self.match.score:
            self.match = passage.match
        better = {t: v for t, v in passage.match.values.items() if v > self.values.get(t, 0)}
        self.values = {**self.values, **better} if better else self.values

    def give(self, stage: str, points: float) -> None:
        self.parts[stage] = self.parts.get(stage, 0) + points
        self.score += points

    @property
    def record_id(self) -> str:
        return split_ref(self.id)[1]

    @property
    def relevance(self) -> float | None:
        return self.nearest.relevance

    @property
    def origin(self) -> object:
        """The same for candidates that come from one place."""
        return self.hints.origin or self.id


class Pool:
    def __init__(
        self,
        query: Query,
        counts: TermCounts,
        relevances: Mapping[str, float],
        *,
        now: int,
        floor: float = 0.0,
        time_zone: tzinfo | None = None,
        pending: Collection[str] = (),
        trails: Sequence[NearTrail] = (),
        length_weight: float = 0.75,
    ) -> None:
        """`floor` is the relevance of the farthest that the index gave, if it has more."""
        self.query = query
        self.counts = counts
        self.now = now
        self.trails = trails
        self.floor = floor
        self.names_days = any(map(calendar.is_outright, query.dates))
        self.has_vectors = bool(relevances)
        self.scorer = KeywordScorer(query, counts, length_weight)
        self.best_score = self.scorer.full_marks * _FAIR_SHARE or 1.0
        self.candidates: dict[str, Candidate] = {}
        # Kept here: on the candidates they would be cycles, which are slow to be freed.
        self.neighbours: defaultdict[str, list[tuple[float, Candidate]]] = defaultdict(list)
        """By id, the turns around one that are in the pool, each with the share that it passes."""
        self._awaiting: defaultdict[str, list[tuple[Candidate, float, float]]] = defaultdict(list)
        self._relevances = relevances
        self._lead = max(max(relevances.values(), default=0) - floor, _FAIR_LEAD)
        self._time_zone = time_zone
        self._pending = pending
        self._seen: set[str] = set()

    def __iter__(self) -> Iterator[Candidate]:
        return iter(self.candidates.values())

    def add(self, documents: Iterable[Document]) -> None:
        for document in documents:
            if document.id in self._seen:
                continue
            self._seen.add(document.id)
            passage, ref = self._passage(document), document.ref
            self.best_score = max(self.best_score, passage.match.score)
            if known := self.candidates.get(ref):
                known.add(passage)
            else:
                added = self.candidates[ref] = Candidate(ref, passage)
                if not added.is_fact:
                    self._link(added)

    def best_passage(self, candidate: Candidate) -> Passage:
        def worth(passage: Passage) -> tuple[bool, float, str]:
            fit = passage.match.score / self.best_score + passage.closeness
            return passage.match.has_identifier, fit, passage.document.id

        passages = candidate.passages
        return max(passages, key=worth) if passages[1:] else passages[0]

    def previous(self, turn: Candidate) -> Candidate | None:
        return self.candidates.get(_NOTE + turn.hints.earlier[0]) if turn.hints.earlier else None

    def date_fit(self, candidate: Candidate) -> float:
        """Days are those of the asker's time zone or, failing that, of the note's writer."""
        hints = candidate.hints
        if hints.day is None or not self.query.dates:
            return 0.0
        zone = self._time_zone or timezone(timedelta(seconds=hints.utc_offset))
        day = calendar.local_day(hints.at, zone) if self._time_zone else date.fromordinal(hints.day)
        return calendar.fit(self.query.dates, day, calendar.local_day(self.now // SECOND, zone))

    def _passage(self, document: Document) -> Passage:
        relevance = self._relevances.get(document.id)
        closeness = 0.0 if relevance is None else max(relevance - self.floor, 0) / self._lead
        is_pending = document.id in self._pending
        return Passage(document, self.scorer.match(document), relevance, closeness, is_pending)

    def _link(self, turn: Candidate) -> None:
        """A turn names those before it, which may come into the pool sooner or later than it."""
        for note_id, shares in zip(turn.hints.earlier or (), _SHARES, strict=False):
            if earlier := self.candidates.get(id_ := _NOTE + note_id):
                self._join(earlier, turn, *shares)
            else:
                self._awaiting[id_].append((turn, *shares))
        for later, taken, given in self._awaiting.pop(turn.id, ()):
            self._join(turn, later, taken, given)

    def _join(self, earlier: Candidate, later: Candidate, taken: float, given: float) -> None:
        self.neighbours[later.id].append((taken, earlier))
        self.neighbours[earlier.id].append((given, later))


def fact_document(fact_id: str) -> Document:
    """For a fact that no query found, and of which nothing else is known."""
    return Document(id=f"{DocumentKind.FACT}/{fact_id}", kind=DocumentKind.FACT)


def trail_documents(trails: Iterable[NearTrail]) -> list[Document]:
    return [fact_document(fact_id) for near in trails for fact_id in near.trail.facts]
