"""A near copy is kept, as its one changed word may be the correction. Search shows the newest."""

from collections.abc import Sequence

from mindcairn.domain.documents import DocumentKind, Filter, Probe
from mindcairn.domain.indexing import FIRST_CHUNK, scope_facets
from mindcairn.domain.notes import Note, newer_copy_key
from mindcairn.domain.ranking.query import Query
from mindcairn.domain.record_types import ids_of
from mindcairn.domain.records import Pointer
from mindcairn.services.reader import Reader

_COMPARED = 5
_OPENING = 8000
_COPIES_FOLLOWED = 16


def mark_near_copy(reader: Reader, note: Note) -> str | None:
    """Links a note to its near copies, and gives the latest one before it."""
    if not note.may_have_near_copies or not (terms := Query.of(note.content[:_OPENING]).terms):
        return None
    # One hit for each note, or the many chunks of a long one would take every place.
    needed = filter(None, (FIRST_CHUNK, note.topic("speaker"), note.topic("conversation")))
    facets = (*scope_facets(note.layers), *(frozenset({each}) for each in needed))
    probe = Probe(Filter(frozenset({DocumentKind.NOTE}), facets), _COMPARED, terms)
    [hits] = reader.app.index.search(reader.owner, [probe]).hits
    ids = set(ids_of(Note, (hit.document.id for hit in hits))) - {note.id}
    others = reader.get_all([Note.key_of(id_) for id_ in ids])
    copies = [each for each in others if each.forgotten_at is None and note.is_near_copy_of(each)]
    if not copies:
        return None
    *older, newest = sorted([note, *copies], key=lambda each: each.place)
    keys = [newer_copy_key(each.id) for each in older]
    links = [Pointer(partition=key.partition, sort=key.sort, target=newest.id) for key in keys]
    reader.app.store.put_all(reader.owner, links)
    return next((each.id for each in reversed(older) if each.place < note.place), None)


def load_newer_copies(reader: Reader, notes: Sequence[Note]) -> None:
    links = reader.get_all([newer_copy_key(note.id) for note in notes if note.may_have_near_copies])
    reader.fetch(Note.key_of(link.target) for link in links)


def newer_copies(reader: Reader, note: Note) -> Sequence[Note]:
    """Oldest first."""
    found = [note]
    while len(found) < _COPIES_FOLLOWED and found[-1].may_have_near_copies:
        link = reader.get(newer_copy_key(found[-1].id))
        if link is None or (newer := reader.get(Note.key_of(link.target))) is None:
            break
        found.append(newer)
    return found[1:]
