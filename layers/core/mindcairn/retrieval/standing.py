"""What bears on every turn with a person, found with no query: their facts and their own words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Self

from mindcairn.domain.documents import Document, DocumentKind, Filter, IndexQuery
from mindcairn.domain.hashing import Hasher
from mindcairn.domain.indexing import MACHINE, salience_facet
from mindcairn.domain.names import fold, readings
from mindcairn.domain.notes import DEFAULT_USER, Topic
from mindcairn.domain.ranking.query import Query
from mindcairn.domain.salience import Salience
from mindcairn.engine.concurrency import run_parallel
from mindcairn.retrieval.outdated import OVERRULED_QUERY, UpdateFinder
from mindcairn.retrieval.space_search import Found, SpaceSearch

_DEPTH = 40
_FOLLOW_UPS = 3
_LEVELS = sorted(filter(None, Salience), reverse=True)
_FACT_CHARACTERS = 30
_LABEL_CHARACTERS = 20


@dataclass(frozen=True, slots=True)
class Person:
    """Someone as one space's index knows them."""

    name: str
    voices: frozenset[str]
    entities: frozenset[str]

    @classmethod
    def named(cls, hasher: Hasher, names: Sequence[str], entities: Iterable[str] = ()) -> Self:
        """Notes that name no speaker are the default user's."""
        voices = {Topic.of(hasher, "speaker", name).id for name in names}
        voices |= {"" for name in names if fold(name) == fold(DEFAULT_USER)}
        ids = (hasher.entity(readings(name)[0]) for name in names)
        return cls(names[0], frozenset(voices), frozenset((*ids, *entities)))

    def facets(self, level: Salience) -> list[str]:
        return [salience_facet(level, each) for each in (*self.voices, *self.entities)]


class StandingSearch:
    """Asks about all who may be meant at once, since that is known only from the answer."""

    def __init__(self, source: SpaceSearch, people: Sequence[Person]) -> None:
        retriever = source.retriever()
        queries = {
            f"{person.name} {level} {kind}": IndexQuery(
                replace(retriever.filter, kinds=frozenset({kind})).narrowed(person.facets(level)),
                _DEPTH,
            )
            for person in people
            for level in _LEVELS
            for kind in sorted(source.kinds)
        }
        spoken = replace(source.visible(DocumentKind.NOTE), without=frozenset({MACHINE}))
        counted: list[Filter] = [spoken.narrowed(person.voices) for person in people]
        found = retriever.retrieve(
            Query.of(""), extra_queries={**queries, "overruled": OVERRULED_QUERY}, counted=counted
        )
        self._source, self._retriever, self.degraded = source, retriever, retriever.degraded
        self._finder = UpdateFinder(source, retriever, found.extra_queries["overruled"])
        self._documents = [hit.document for name in queries for hit in found.extra_queries[name]]
        counts = zip(people, found.counts[1:], strict=True)
        self.speakers = [person.name for person, count in counts if count.documents]
        """Those of them who have spoken here, other than as an assistant or a tool."""
        self._people = {person.name: person for person in people}

    def documents(self, name: str) -> list[Document]:
        """The most salient first. Among equals, facts, then brief notes, then the latest."""
        person = self._people[name]
        facets = {facet for level in _LEVELS for facet in person.facets(level)}
        own = {each.id: each for each in self._documents if not facets.isdisjoint(each.facets)}
        return sorted(own.values(), key=_priority, reverse=True)

    def read(self, name: str, characters: int) -> list[Found]:
        """As many as fill that much text, from the table."""
        documents = self.documents(name)
        likely = _filling(documents, characters)
        follow_ups, _ = run_parallel(
            lambda: self._follow_ups(name, likely), lambda: self._finder.look_up(likely)
        )
        lasting = [each for each in documents if each.hints.salience >= Salience.IDENTITY]
        merged = {each.id: each for each in (*lasting, *follow_ups)}
        wanted = _filling(
            [*merged.values(), *(d for d in documents if d.id not in merged)], characters
        )
        return [each for each in self._finder.read(wanted) if each and self._source.wants(each)]

    def replaceable(self, name: str) -> list[Found]:
        """Those that a later statement could outdate."""
        wanted = [each for each in self.documents(name) if each.hints.values]
        self._finder.look_up(wanted)
        return [*filter(None, self._finder.read(wanted))]

    def _follow_ups(self, name: str, statements: Sequence[Document]) -> list[Document]:
        """The last few remarks about a name in each. One may have ended it, so they last too."""
        topics = tuple(sorted({term for each in statements for term in each.hints.topics}))
        own = self._retriever.filter.narrowed(self._people[name].facets(Salience.PERSONAL))
        notes = replace(own, kinds=frozenset({DocumentKind.NOTE}))
        remarks = self._retriever.more([IndexQuery(notes, _DEPTH, topics)] if topics else [])
        remarks.sort(key=lambda each: each.hints.moment, reverse=True)
        found = (each for statement in statements for each in _last_words(statement, remarks))
        return [
            replace(each, hints=each.hints._replace(salience=Salience.IDENTITY)) for each in found
        ]


def _last_words(statement: Document, latest_first: Iterable[Document]) -> list[Document]:
    topics, moment = set(statement.hints.topics), statement.hints.moment
    later = takewhile(lambda each: each.hints.moment > moment, latest_first if topics else ())
    return [each for each in later if not topics.isdisjoint(each.fields["body"])][:_FOLLOW_UPS]


def _filling(documents: Iterable[Document], characters: int) -> list[Document]:
    wanted: list[Document] = []
    for document in documents:
        if characters > 0:
            start, end = document.hints.span or (0, _FACT_CHARACTERS)
            characters -= end - start + _LABEL_CHARACTERS
            wanted.append(document)
    return wanted


def _priority(document: Document) -> tuple[int, bool, bool, tuple[int, int]]:
    hints, is_fact = document.hints, document.kind is DocumentKind.FACT
    return hints.salience, is_fact, hints.is_brief, hints.moment
