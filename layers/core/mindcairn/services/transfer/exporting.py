"""`export`: a space in pages, ordered so that a line needs only those before it."""

import json
from collections.abc import Iterator
from itertools import islice

from mindcairn.domain import limits
from mindcairn.domain.entities import ENTITY_LIST, Entity
from mindcairn.domain.errors import NotFound
from mindcairn.domain.facts import Fact
from mindcairn.domain.notes import NOTE_LIST, Note
from mindcairn.domain.proposals import PROPOSAL_LIST, Proposal
from mindcairn.domain.records import Tracked
from mindcairn.services.app import Call
from mindcairn.services.directory import listed
from mindcairn.services.inventory import Bookmark, inventory
from mindcairn.services.paging import Position, bad_cursor
from mindcairn.services.reader import Reader
from mindcairn.services.transfer.describing import Json, describe, header
from mindcairn.shapes.transfer import ExportArguments, ExportReply

_LISTS: list[tuple[str, type[Tracked]]] = [
    (ENTITY_LIST, Entity),
    (NOTE_LIST, Note),
    (PROPOSAL_LIST, Proposal),
]
_FACTS = len(_LISTS)


def export(call: Call, arguments: ExportArguments) -> ExportReply:
    reader, start = Reader.open(call.app, call.owner), Position.of(arguments.cursor)
    if not reader.space.exists:
        raise NotFound(f"There is no space {call.space!r} yet. Its first write makes it.")
    if start.strand > _FACTS:
        raise bad_cursor()
    lines = [] if arguments.cursor else [header(reader)]
    reply: ExportReply = {"ok": True, "detail": arguments.detail, "lines": lines}
    size = 0
    for count, (line, position) in enumerate(_lines(reader, start, arguments), 1):
        if line:
            lines.append(line)
            size += len(json.dumps(line))
        if count == arguments.limit or size >= limits.BODY_BYTES:
            return {**reply, "nextCursor": position.cursor()}
    lines.append({"type": "end"})
    return reply


def _lines(
    reader: Reader, start: Position, arguments: ExportArguments
) -> Iterator[tuple[Json | None, Position]]:
    """A step for each record that was read, whether or not it has a line."""
    rows = _records(reader, start)
    while batch := list(islice(rows, min(arguments.limit, limits.PAGE))):
        wanted = [record for record, _ in batch if record and _is_from(record, arguments.origin)]
        described = describe(Reader(reader.app, reader.owner, reader.space), wanted)
        lines = {record.ref: line for record, line in zip(wanted, described, strict=True)}
        yield from ((lines.get(record.ref) if record else None, at) for record, at in batch)


def _records(reader: Reader, start: Position) -> Iterator[tuple[Tracked | None, Position]]:
    for strand, (name, record_type) in list(enumerate(_LISTS))[start.strand :]:
        cursor: str | None = Position(0, start.after if strand == start.strand else "").cursor()
        while cursor:
            fresh = Reader(reader.app, reader.owner, reader.space)
            page = listed(fresh, name, record_type, limit=limits.PAGE, cursor=cursor)
            cursor = page.next_cursor
            yield from ((each, Position(strand, each.listings()[name])) for each in page.items)
    place, _, fact = (start.after if start.strand == _FACTS else "").partition(" ")
    for record, mark in inventory(reader, Bookmark(0, place, fact)):
        if not isinstance(record, Entity | Fact):
            return
        position = Position(_FACTS, f"{mark.place} {mark.fact}")
        yield record if isinstance(record, Fact) else None, position


def _is_from(record: Tracked, origin: str | None) -> bool:
    if origin is None or isinstance(record, Entity):
        return True
    if isinstance(record, Fact):
        return (record.changes[0].reason or "").startswith(origin)
    return isinstance(record, Note) and (record.source or "").startswith(origin)
