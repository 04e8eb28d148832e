"""Goes through every record of a space, and can stop and go on from any of them."""

from collections.abc import Iterator
from typing import NamedTuple

from mindcairn.domain.entities import ENTITY_LIST, Entity, partition
from mindcairn.domain.facts import Fact
from mindcairn.domain.notes import NOTE_LIST, Note
from mindcairn.domain.proposals import PROPOSAL_LIST, Proposal
from mindcairn.domain.records import Range, Tracked
from mindcairn.services.directory import listed
from mindcairn.services.paging import Position
from mindcairn.services.reader import Reader

_LISTS: list[tuple[str, type[Tracked]]] = [
    (ENTITY_LIST, Entity),
    (NOTE_LIST, Note),
    (PROPOSAL_LIST, Proposal),
]
_PAGE = 100


class Bookmark(NamedTuple):
    """Just after a record. It is plain JSON and holds no text, so a job can keep it."""

    list: int = 0
    place: str = ""
    fact: str = ""
    """The sort key of the last fact given from the entity at `place`."""


def inventory(reader: Reader, start: Bookmark) -> Iterator[tuple[Tracked, Bookmark]]:
    """Entities, each followed by its facts, current and retired; then notes; then proposals."""
    if start.list == 0 and start.place:
        yield from _facts(reader, start.place, start.fact)
    for number, (name, record_type) in list(enumerate(_LISTS))[start.list :]:
        cursor: str | None = Position(0, start.place if number == start.list else "").cursor()
        while cursor:
            fresh = Reader(reader.app, reader.owner, reader.space)  # So that memory stays flat.
            page = listed(fresh, name, record_type, limit=_PAGE, cursor=cursor)
            cursor = page.next_cursor
            for record in page.items:
                yield record, Bookmark(number, record.listings()[name])
                if isinstance(record, Entity) and record.touches:
                    yield from _facts(reader, record.id, "")


def _facts(reader: Reader, entity_id: str, after: str) -> Iterator[tuple[Fact, Bookmark]]:
    for prefix in ("F#", "R#"):
        if after[:2] <= prefix:
            range_: Range[Fact] = Range(partition(entity_id), prefix)
            start = after if after.startswith(prefix) else None
            while True:
                # Through a reader, which leaves out what is being erased.
                fresh = Reader(reader.app, reader.owner, reader.space)
                facts, start = fresh.query(range_, limit=2 * _PAGE, after=start)
                yield from ((fact, Bookmark(0, entity_id, fact.key.sort)) for fact in facts)
                if start is None:
                    break
