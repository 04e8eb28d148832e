"""What the search index holds and how it is asked. It holds terms, never the original text."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum, StrEnum
from typing import Final, NamedTuple

# How much a term counts in each field, in the indexes and in the scorer alike.
FIELD_WEIGHTS: Final[Mapping[str, float]] = {"names": 0.5, "body": 1.0, "context": 1.0}
_BRIEF_TERMS = 25


class DocumentKind(StrEnum):
    """Each is the type of the record that its documents come from."""

    FACT = "fact"
    NOTE = "note"
    REJECTION = "proposal"
    ENTITY = "entity"
    TRAIL = "trail"


@dataclass(frozen=True, slots=True)
class Embedding:
    """A unit vector. Vectors of different models are never compared."""

    model: str
    values: Sequence[float]

    def cosine(self, other: "Embedding") -> float:
        return float(sum(map(operator.mul, self.values, other.values)))


class Certainty(IntEnum):
    GUESS = 0
    """As in "We moved to X", which may not be about a home."""
    STATES = 1
    """The speaker may have another beside it."""
    REPLACES = 2


class StatedValue(NamedTuple):
    """A value that a passage gives to something that has one at a time, both as hashes."""

    slot: str
    value: str
    certainty: Certainty
    start: int
    end: int


class Hints(NamedTuple):
    """What ranking knows of a document without reading the table. Stored, and never searched."""

    at: int = 0
    """In epoch seconds."""
    origin: str | None = None
    """The same for documents that come from one place."""
    salience: int = 0
    """How much it bears on every turn with its speaker or subject. See `domain.salience`."""
    values: Sequence[StatedValue] = ()
    topics: Sequence[str] = ()
    """Of a lasting statement, the terms of the names in it."""

    # Of a note:
    day: int | None = None
    """The ordinal of the writer's own date."""
    utc_offset: int = 0
    arrival: int = 0
    """Orders the notes of one second."""
    voice: str = ""
    """The speaker's topic, if one is named."""
    is_machine: bool = False
    conversation: str | None = None
    earlier: Sequence[str] | None = None
    """For a turn of a conversation, the ids of those just before it, nearest first."""
    asks: bool = False
    note_terms: int = 0
    passages: int = 1
    text_version: int = 0

    # Of a note's passage:
    span: Sequence[int] | None = None
    """The characters to show for it."""
    is_personal: bool = False
    is_change: bool = False
    is_correction: bool = False
    is_answer: bool = False
    """It is too short to be understood without the question in the turn before."""
    model: str = ""
    """Of its vector, if another passage may take that over."""

    # Of a fact, or of a rejected proposal:
    spike: int = 0
    weight: int = 0
    ends: Sequence[str] = ()
    contradicts: Sequence[str] = ()
    sources: Sequence[str] = ()
    """The notes that stated it."""
    said: Sequence[int] = ()
    """The moment of the note that its `values` are from."""
    successor: str | None = None

    # Of an entity, or of a page:
    name: str = ""
    names: Sequence[Sequence[str]] = ()
    members: Sequence[str] = ()

    @property
    def is_brief(self) -> bool:
        """People tell of their lives in a few words, and of their tasks in many."""
        return self.note_terms <= _BRIEF_TERMS

    @property
    def moment(self) -> tuple[int, int]:
        return (self.said[0], self.said[1]) if self.said else (self.at, self.arrival)


@dataclass(frozen=True, slots=True, kw_only=True)
class Document:
    id: str
    """Unique in its space; ASCII, at most 100 characters."""
    kind: DocumentKind
    fields: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Terms in order, by a name in `FIELD_WEIGHTS`. A term holds no white space."""
    facets: Sequence[str] = ()
    """Exact values to filter on, such as `layer:project:orion`."""
    period: tuple[int, int] | None = None
    """First and last epoch second that the document speaks of, if that is known."""
    hints: Hints = Hints()  # noqa: RUF009

    @property
    def ref(self) -> str:
        """Its record's. Each passage of a note is a document."""
        return "/".join(self.id.split("/", 2)[:2])

    @property
    def length(self) -> int:
        return sum(map(len, self.fields.values()))


@dataclass(frozen=True, slots=True)
class Upsert:
    """Holds a document, unless the index has seen this id at this version or a later one."""

    document: Document
    version: int
    embedding: Embedding | None = None


@dataclass(frozen=True, slots=True)
class Tombstone:
    """Removes a document and remembers the version, so that a late upsert cannot revive it."""

    id: str
    version: int


@dataclass(frozen=True, slots=True)
class Filter:
    kinds: frozenset[DocumentKind]
    facets: tuple[frozenset[str], ...] = ()
    """A document needs at least one value of every set; an empty set admits nothing."""
    period: tuple[int, int] | None = None
    """A document's period must be known and overlap this one, ends included."""
    without: frozenset[str] = frozenset()
    """A document must have none of these facets."""

    def narrowed(self, facets: Iterable[str]) -> "Filter":
        return replace(self, facets=(*self.facets, frozenset(facets)))

    def admits(self, document: Document) -> bool:
        if document.kind not in self.kinds or not self.without.isdisjoint(document.facets):
            return False
        if any(wanted.isdisjoint(document.facets) for wanted in self.facets):
            return False
        if self.period is None:
            return True
        held = document.period
        return held is not None and held[0] <= self.period[1] and self.period[0] <= held[1]


@dataclass(frozen=True, slots=True)
class IndexQuery:
    """One list of candidates, best first. The filter applies before the limit."""

    filter: Filter
    limit: int
    match: tuple[str, ...] | Embedding | None = None
    """Any of these terms, by BM25; or the nearest vectors; or all, latest first, then by id."""
    wants_vectors: bool = False


@dataclass(frozen=True, slots=True)
class TermStatsQuery:
    """Counts the documents of one space that a filter admits, and how many hold each term."""

    filter: Filter
    terms: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class TermCounts:
    documents: int = 0
    total_length: int = 0
    frequencies: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Hit:
    document: Document
    cosine: float | None = None
    """Given by vector queries only."""
    vector: Sequence[float] | None = None
    """Its own, if it has one and the query wants that."""


@dataclass(frozen=True, slots=True)
class Answers:
    hits: Sequence[Sequence[Hit]]
    """One list for each query."""
    counts: Sequence[TermCounts] = ()
    """One for each TermStatsQuery."""
    other_models: bool = False
    """A vector query's filter admits documents whose vectors come from another model."""
