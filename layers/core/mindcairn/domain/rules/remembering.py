"""`remember` and `forget`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mindcairn.domain.draft import Draft
from mindcairn.domain.errors import PreconditionFailed
from mindcairn.domain.hashing import Hasher
from mindcairn.domain.layers import Scope, is_mutable
from mindcairn.domain.notes import DUPLICATE_WINDOW, NOTE_ID_LENGTH, Note


@dataclass(frozen=True, slots=True)
class Kept:
    note: str
    is_duplicate: bool = False


@dataclass(frozen=True, slots=True)
class Remembered:
    items: tuple[Kept, ...]


def duplicate_ids(hasher: Hasher, note: Note) -> list[str]:
    """The id that a note would take, and then the others that its duplicate may have."""
    is_dated = note.occurred_at != note.arrived_at  # Else nothing can have occurred after it.
    steps = (0, -1, 1) if is_dated else (0, -1)
    return [note.id_at(hasher, note.occurred_at + step * DUPLICATE_WINDOW) for step in steps]


def successor_id(hasher: Hasher, forgotten: Note) -> str:
    """A forgotten note stays as it was, so the same text said again takes the next id."""
    return hasher("note after", forgotten.id, length=NOTE_ID_LENGTH)


def remember(draft: Draft, notes: Sequence[Note]) -> Remembered:
    return Remembered(tuple(_keep(draft, note) for note in notes))


def _keep(draft: Draft, note: Note) -> Kept:
    ids = [_past_forgotten(draft, id_) for id_ in duplicate_ids(draft.hasher, note)]
    for first in filter(None, (draft.get(Note.key_of(id_)) for id_ in ids)):
        if abs(first.occurred_at - note.occurred_at) <= DUPLICATE_WINDOW:
            return Kept(first.id, is_duplicate=True)
    topics = note.named_topics(draft.hasher)
    for topic in topics:
        if draft.get(topic.key) is None:
            draft.put(topic, is_vocabulary=True)
    draft.put(replace(note, id=ids[0], topics=tuple({topic.id: None for topic in topics})))
    return Kept(ids[0])


def _past_forgotten(draft: Draft, id_: str) -> str:
    while (note := draft.get(Note.key_of(id_))) and note.forgotten_at is not None:
        id_ = successor_id(draft.hasher, note)
    return id_


def forget(draft: Draft, note: Note, scope: Scope, reason: str | None) -> str:
    if not is_mutable(note.layers, scope):
        raise PreconditionFailed(f"{note.iri} is global, so a named scope cannot forget it.")
    if note.forgotten_at is None:
        draft.put(replace(note, forgotten_at=draft.stamp.at, forgotten_because=reason))
    return note.id
