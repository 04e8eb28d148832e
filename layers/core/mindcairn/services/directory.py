"""Lists of a space's records. The indexer writes the rows, and the outbox fills their lag."""

import heapq
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import TypeVar

from mindcairn.domain.outbox import OUTBOX, directory
from mindcairn.domain.record_types import ids_of, split_ref
from mindcairn.domain.records import Tracked
from mindcairn.services.paging import Page, Position, fill_page
from mindcairn.services.ports.store import read_all
from mindcairn.services.reader import Reader

T = TypeVar("T", bound=Tracked)


def listed(
    reader: Reader,
    name: str,
    record_type: type[T],
    *,
    limit: int,
    cursor: str | None = None,
    descending: bool = False,
    keep: Callable[[T], bool] = lambda _: True,
) -> Page[T]:
    def resolve(rows: list[tuple[str, str]]) -> Iterator[T | None]:
        reader.fetch(record_type.key_of(id_) for _, id_ in rows)
        for place, id_ in rows:
            record = reader.get(record_type.key_of(id_))
            # Rows are never updated, so the record says whether it still belongs there.
            yield (
                record if record and record.listings().get(name) == place and keep(record) else None
            )

    after = Position.of(cursor).after or None
    rows = _rows(reader, name, record_type, after, descending, step=limit + 1)
    return fill_page(((Position(0, row[0]), row) for row in rows), resolve, limit)


def _rows(
    reader: Reader,
    name: str,
    record_type: type[Tracked],
    after: str | None,
    descending: bool,
    step: int,
) -> Iterator[tuple[str, str]]:
    """Each record's place and id."""
    store, owner = reader.app.store, reader.owner
    # The outbox first: read after the rows, it could miss a record in both places.
    refs = [ref for item in read_all(store, owner, OUTBOX) for ref in item.refs]
    pending = reader.get_all([record_type.key_of(id_) for id_ in set(ids_of(record_type, refs))])
    fresh = [
        (place, record.id)
        for record in pending
        if (place := record.listings().get(name))
        and (after is None or (place < after if descending else place > after))
    ]
    range_ = directory(name, descending=descending)
    rows = read_all(store, owner, range_, after=after, step=max(step, 25))
    stored = ((row.sort, split_ref(row.target)[1]) for row in rows)
    merged = heapq.merge(sorted(fresh, reverse=descending), stored, reverse=descending)
    return (row for row, _ in groupby(merged))
