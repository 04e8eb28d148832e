"""Reads records as the index should hold them: for the indexer, and for reads that overlay it."""

from collections.abc import Sequence

from mindcairn.domain.entities import Entity
from mindcairn.domain.facts import Fact
from mindcairn.domain.indexing import Entry, entity_entry, fact_entry, trail_entry
from mindcairn.domain.record_types import TRACKED_TYPES, ids_of, split_ref
from mindcairn.domain.records import Key, Record
from mindcairn.domain.trails import Trail
from mindcairn.services.reader import Reader, fact_keys

INDEXED_TYPES = frozenset({Fact.TYPE, Entity.TYPE, Trail.TYPE})


def keys_to_read(ref: str) -> list[Key[Record]]:
    type_, id_ = split_ref(ref)
    return fact_keys(id_) if type_ == Fact.TYPE else [TRACKED_TYPES[type_].key_of(id_)]


def entries_of(reader: Reader, refs: Sequence[str]) -> dict[str, list[Entry]]:
    """The entries of each record of an indexed type. One that search must not find has none."""
    refs = [ref for ref in refs if split_ref(ref)[0] in INDEXED_TYPES]
    reader.fetch(key for ref in refs for key in keys_to_read(ref))
    reader.load_facts(ids_of(Fact, refs))
    return {ref: _entries(reader, *split_ref(ref)) for ref in refs}


def _entries(reader: Reader, type_: str, id_: str) -> list[Entry]:
    match reader.get(TRACKED_TYPES[type_].key_of(id_)):
        case Fact() as fact if fact.id == id_:
            statement = reader.graph.statement(id_)
            return [fact_entry(statement, id_)] if statement else []
        case Entity(redirect=None) as entity:
            return [entity_entry(entity)]
        case Trail() as trail:
            return [trail_entry(trail)]
    return []
