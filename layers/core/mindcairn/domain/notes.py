"""Notes: raw text that someone chose to store, exactly as they sent it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from typing import Any, Literal, Self

import regex

from mindcairn.domain.access import Author
from mindcairn.domain.extraction.claims import Utterance
from mindcairn.domain.hashing import Hasher
from mindcairn.domain.instants import MINUTE, SECOND, sortable, to_datetime
from mindcairn.domain.layers import GLOBAL, Layers, Scope, is_visible
from mindcairn.domain.names import PREFIX, fold
from mindcairn.domain.records import (
    Audited,
    Erased,
    Exported,
    Key,
    Keyed,
    Lifecycle,
    Pointer,
    Range,
    Record,
)

NOTE_PREFIX = f"{PREFIX}note/"
NOTE_LIST = "notes"
NOTE_ID_LENGTH = 20
DEFAULT_USER = "User"  # Whom "I" means in a note that names no speaker.
FROM_MEM0 = "mem0"  # The source of its memories.
REPEAT_WINDOW = 5 * MINUTE

_NEAR_COPY = 0.97
_NEAR_COPY_MIN_WORDS = 33  # With fewer, one changed word is already more than 3%.
_WORD = regex.compile(r"\p{Han}|[^\s\p{Han}]+")
_CHUNK_BYTES = 1000  # About what a small embedding model reads.
_BREAKS = [regex.compile(each) for each in (r"\n\s*\n", r"[.!?]\s|[。！？\n]", r"\s")]

Lane = Literal["evidence", "experience", "synthesis", "belief"]
TurnRole = Literal["user", "assistant", "tool"]
TopicKind = Literal["conversation", "speaker", "tag"]


def topics_of(kind: TopicKind) -> Range["Topic"]:
    return Range("TOPICS", f"{kind}#")


@dataclass(frozen=True, kw_only=True)
class Topic(Keyed):
    """A conversation, speaker or tag that has notes. Its id names the list of those notes."""

    TYPE = "topic"
    LIFECYCLE = Lifecycle(Erased.OWN_STEP, Exported.NEVER)

    name: str

    @classmethod
    def of(cls, hasher: Hasher, kind: TopicKind, name: str) -> Self:
        identity = name if kind == "conversation" else fold(name)
        return cls(id=f"{kind}#{hasher(kind, identity)}", name=name)

    @classmethod
    def key_of(cls, id_: str) -> Key[Self]:
        return Key("TOPICS", id_)


@dataclass(frozen=True, kw_only=True)
class Note(Audited):
    TYPE = "note"
    LIFECYCLE = Lifecycle(Erased.BY_LIST, Exported.AS_LINE, listed_in=NOTE_LIST)

    content: str
    author: Author
    occurred_at: int
    utc_offset: int = 0
    """The writer's, in seconds: "yesterday" is their yesterday."""
    arrived_at: int = 0
    position: int = 0
    """In its batch. With the two times it orders a conversation, so no counter is needed."""
    speaker: str | None = None
    role: TurnRole | None = None
    conversation: str | None = None
    lane: Lane = "evidence"
    tags: tuple[str, ...] = ()
    source: str | None = None
    metadata: str | None = None
    """The caller's own JSON."""
    expires_at: int | None = None
    layers: Layers = GLOBAL
    topics: tuple[str, ...] = ()
    wants_extraction: bool = True
    forgotten_at: int | None = None
    forgotten_because: str | None = None
    version: int = 0
    """How often it has been updated. Each earlier version is a record of its own."""
    text_version: int = 0
    """The version that brought its text."""
    updated_at: int | None = None
    most_passages: int = 0
    """Of any earlier text. The index may still hold that many."""

    @classmethod
    def key_of(cls, id_: str) -> Key[Self]:
        return Key(f"N#{id_}")

    @property
    def iri(self) -> str:
        return NOTE_PREFIX + self.id

    @property
    def job_id(self) -> str:
        """A new text gets a new job, as one that is under way has read the old text."""
        return f"{self.id}{self.text_version or ''}"

    @property
    def scope(self) -> Scope:
        """For its claims. Those of a global note must not make a layered fact global."""
        return self.layers or None

    @property
    def place(self) -> str:
        times = f"{sortable(self.occurred_at)}#{sortable(self.arrived_at)}"
        return f"{times}#{self.position:02d}#{self.id}"

    @property
    def local_time(self) -> datetime:
        return to_datetime(self.occurred_at).astimezone(
            timezone(timedelta(seconds=self.utc_offset))
        )

    @property
    def is_machine(self) -> bool:
        return self.role in ("assistant", "tool")

    @property
    def tells_of_speaker(self) -> bool:
        """What Mem0 has made of a user's words is about them as much as those were."""
        return self.lane == "evidence" or self.source == FROM_MEM0

    @property
    def moment(self) -> tuple[int, int]:
        """The second at which it was said, and its order among the notes of that second."""
        return self.occurred_at // SECOND, self.arrived_at + self.position

    @property
    def utterance(self) -> Utterance:
        return Utterance(self.content, self.speaker, self.role, self.local_time, DEFAULT_USER)

    @property
    def may_have_near_copies(self) -> bool:
        return len(self._words) >= _NEAR_COPY_MIN_WORDS

    @property
    def needs_work(self) -> bool:
        return self.forgotten_at is None and (self.wants_extraction or self.may_have_near_copies)

    @property
    def _words(self) -> list[str]:
        folded = fold(self.content)
        return folded.split() if folded.isascii() else _WORD.findall(folded)  # The same, sooner.

    def is_live(self, scope: Scope) -> bool:
        return self.forgotten_at is None and is_visible(self.layers, scope)

    def has_expired(self, now: int) -> bool:
        return self.expires_at is not None and self.expires_at <= now

    def due(self) -> int | None:
        return self.expires_at

    def is_near_copy_of(self, other: "Note") -> bool:
        if self._voice != other._voice or not self.may_have_near_copies:
            return False
        from rapidfuzz.distance.Levenshtein import normalized_similarity  # No read needs it.

        return normalized_similarity(self._words, other._words, score_cutoff=_NEAR_COPY) > 0

    @property
    def _voice(self) -> tuple[str, str | None, Layers]:
        nameless = f"\0{self.role}" if self.is_machine else ""  # Not the user.
        return fold(self.speaker or nameless), self.conversation, self.layers

    @property
    def is_dated(self) -> bool:
        """Whether its writer gave it a time."""
        return self.occurred_at != self.arrived_at

    @property
    def fields(self) -> tuple[object, ...]:
        """All that its writer gave it, but the time."""
        voice = (self.speaker, self.role, self.conversation, self.layers)
        return (self.content, *voice, self.lane, self.tags, self.source, self.metadata)

    @property
    def given_time(self) -> tuple[int, int] | None:
        return (self.occurred_at, self.utc_offset) if self.is_dated else None

    def slot_id(self, hasher: Hasher, windows_back: int = 0) -> str:
        """The id of the first note like this at about this time. While it is free, none repeats."""
        window = self.occurred_at // REPEAT_WINDOW - windows_back
        return hasher("note", fold(self.content), *self._voice, window, length=NOTE_ID_LENGTH)

    def exact_id(self, hasher: Hasher) -> str:
        """The id of any later one."""
        moment = (self.occurred_at, self.arrived_at, self.position)
        return hasher("exact note", *self.fields, *moment, length=NOTE_ID_LENGTH)

    def named_topics(self, hasher: Hasher) -> list[Topic]:
        named: list[tuple[TopicKind, str | None]] = [("tag", tag) for tag in self.tags]
        named += [("conversation", self.conversation), ("speaker", self.speaker)]
        return [Topic.of(hasher, kind, name) for kind, name in named if name]

    def topic(self, kind: TopicKind) -> str | None:
        return next((topic for topic in self.topics if topic.startswith(f"{kind}#")), None)

    def listings(self) -> Mapping[str, str]:
        return dict.fromkeys([NOTE_LIST, *self.topics], self.place)

    def outline(self) -> Mapping[str, Any]:
        return {"forgotten": self.forgotten_at is not None, "version": self.version}


@dataclass(frozen=True, kw_only=True)
class ExtractionRecord(Record):
    """What background work has made of a note. It is kept apart, so the note is indexed once."""

    TYPE = "harvest"
    LIFECYCLE = Lifecycle(Erased.WITH_PARENT, Exported.IN_OTHER_LINE, parent=Note)

    note: str
    is_complete: bool = False
    text_version: int = 0
    proposals: tuple[str, ...] = ()
    near_copy_of: str | None = None

    @classmethod
    def key_of(cls, note_id: str) -> Key[Self]:
        return Key(Note.key_of(note_id).partition, "HARVEST")

    @property
    def key(self) -> Key[Self]:
        return self.key_of(self.note)

    def covers(self, note: Note) -> bool:
        return self.is_complete and self.text_version == note.text_version


def newer_copy_key(note_id: str) -> Key[Pointer]:
    """A textless pointer that tables from 0.1.0 may hold. It is erased with its note."""
    return Key(Note.key_of(note_id).partition, "NEWER")


def chunks(text: str, size: int = _CHUNK_BYTES) -> list[str]:
    """Pieces of at most `size` bytes, cut at a paragraph, a sentence or a word where possible."""
    return [piece for piece in _pieces(text, size) if piece.strip()]


def _pieces(text: str, size: int) -> Iterator[str]:
    while text:
        head = text[:size].encode()[:size].decode(errors="ignore")
        if head != text:
            breaks = (list(each.finditer(head, len(head) // 2)) for each in _BREAKS)
            head = head[: next((found[-1].end() for found in breaks if found), len(head))]
        yield head
        text = text[len(head) :]
