"""The facts that touch an entity, a page at a time, at the same cost however many it has."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from mindcairn.domain import facts
from mindcairn.domain.entities import Entity
from mindcairn.domain.facts import Address, Fact
from mindcairn.domain.graph import Statement
from mindcairn.domain.records import Pointer, Range
from mindcairn.engine.concurrency import parallel_map
from mindcairn.engine.paging import Page, Position, bad_cursor, fill_page
from mindcairn.engine.ports import Slice
from mindcairn.engine.reader import Reader

Direction = Literal["both", "outgoing", "incoming"]
Keep = Callable[[Statement], bool]


@dataclass(frozen=True, slots=True)
class FactRange:
    """One range of keys that a walk goes through."""

    range: Range[Fact | Pointer]
    seen_elsewhere: frozenset[str] = frozenset()
    """Subjects whose facts another range gives."""
    is_retired: bool = False


def current_ranges(
    entity: Entity, direction: Direction = "both", predicates: Sequence[Entity] | None = None
) -> list[FactRange]:
    members = entity.member_ids
    by = [""] if predicates is None else [id_ for each in predicates for id_ in each.member_ids]
    pairs = [(member, predicate) for member in members for predicate in by]
    loops = frozenset(members if direction == "both" else ())
    outgoing = [FactRange(facts.outgoing(*pair)) for pair in pairs]
    incoming = [FactRange(facts.incoming(*pair), loops) for pair in pairs]
    return {"both": outgoing + incoming, "outgoing": outgoing, "incoming": incoming}[direction]


def retired_ranges(entity: Entity) -> list[FactRange]:
    members = frozenset(entity.member_ids)
    return [FactRange(facts.retired(id_), members - {id_}, True) for id_ in entity.member_ids]


def walk(
    reader: Reader,
    fact_ranges: Sequence[FactRange],
    keep: Keep,
    *,
    limit: int,
    cursor: str | None = None,
    where: Callable[[Address], bool] = lambda _: True,
) -> Page[Statement]:
    """`where` is asked before a fact is read, and `keep` after."""

    def resolve(rows: list[tuple[FactRange, str]]) -> Iterator[Statement | None]:
        wanted = {
            fact_id: fact_range.is_retired
            for fact_range, fact_id in rows
            if (address := Address.of(fact_id)).subject not in fact_range.seen_elsewhere
            and where(address)
        }
        reader.load_facts(wanted, retired=any(wanted.values()))
        for fact_range, fact_id in rows:
            is_ours = (
                fact_id in wanted and Address.of(fact_id).subject not in fact_range.seen_elsewhere
            )
            found = reader.graph.statement(fact_id) if is_ours else None
            # Twins are given where the first of them stands, so that pages need no memory.
            yield found if found and found.id == fact_id and keep(found) else None

    return fill_page(_rows(reader, fact_ranges, Position.of(cursor), limit + 1), resolve, limit)


def _rows(
    reader: Reader, fact_ranges: Sequence[FactRange], start: Position, size: int
) -> Iterator[tuple[Position, tuple[FactRange, str]]]:
    ahead = list(enumerate(fact_ranges))[start.range_index :]
    if start.after and not (ahead and start.after.startswith(ahead[0][1].range.prefix)):
        raise bad_cursor()

    def first_slice(numbered: tuple[int, FactRange]) -> Slice[Fact | Pointer]:
        number, fact_range = numbered
        after = start.after if number == start.range_index else ""
        return reader.query(fact_range.range, limit=size, after=after or None)

    first_slices = parallel_map(first_slice, ahead)
    for (number, fact_range), (records, after) in zip(ahead, first_slices, strict=True):
        while True:
            for record in records:
                fact_id = record.id if isinstance(record, Fact) else record.target
                yield Position(number, record.key.sort), (fact_range, fact_id)
            if after is None:
                break
            records, after = reader.query(fact_range.range, limit=100, after=after)
