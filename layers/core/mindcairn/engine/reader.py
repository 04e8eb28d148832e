"""One request's view of a space. Each record is read once, and then stays as it was read."""

import secrets
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Self, cast

from mindcairn.domain.access import Owner
from mindcairn.domain.entities import Entity, partition
from mindcairn.domain.erasures import PENDING_CLEANUPS, Erasure
from mindcairn.domain.facts import Address, Fact, is_fact_id
from mindcairn.domain.graph import Graph, Statement
from mindcairn.domain.hashing import Hasher
from mindcairn.domain.names import Kind, readings
from mindcairn.domain.notes import Note
from mindcairn.domain.record_types import ids_of, keys_of
from mindcairn.domain.records import Key, Pointer, R, Range, Record, Tracked
from mindcairn.domain.rules.erasure import Eraser, context_keys
from mindcairn.domain.spaces import Settings, Space
from mindcairn.domain.vocabulary import BUILT_INS
from mindcairn.engine.app import App, note_use
from mindcairn.engine.concurrency import parallel_map
from mindcairn.engine.isolation import isolated, with_empty_index
from mindcairn.engine.ports import Slice
from mindcairn.engine.tenants import find_tenant

# The keys that a use case will want first, so that they come in one read with the space.
FirstKeys = Callable[[Hasher], Iterable[Key[Record]]]

_FIRST_LOOK = 4
_LONGEST_LOOK = 1000


class Reader:
    """It shows the space as it will be once what is being erased, or has expired, is gone."""

    def __init__(self, app: App, owner: Owner, space: Space) -> None:
        self.app = with_empty_index(app) if space.is_closing else app
        self.owner = owner
        self.space = space
        self.hasher = Hasher(space.secret)
        self.records: dict[Key[Record], Record | None] = {}
        self.hidden: set[Key[Record]] = set()
        """Keys that read as empty, though an erasure has yet to empty them."""
        self.ranges_read: set[Range[Record]] = set()
        self.graph = Graph(self.records, self.hasher)

    @classmethod
    def open(
        cls, app: App, owner: Owner, first: FirstKeys = lambda _: (), *, as_stored: bool = False
    ) -> Self:
        """A space that does not exist reads as empty, and its first commit makes it."""
        guess = app.space_secrets.get(owner)
        keys: list[Key[Record]] = [Space.key_of(), *(first(Hasher(guess)) if guess else ())]
        found = app.store.get(owner, set(keys))
        space = found.get(Space.key_of())
        if isinstance(space, Space):
            app.space_secrets.set(owner, space.secret)
            note_use(app, owner, space)
        else:
            space = _new_space(app, owner)
        stored = replace(space, erasures=(), has_expiring_notes=False)
        reader = cls(app, owner, stored if as_stored else space)
        reader._keep(keys, found)
        reader.fetch(first(reader.hasher))
        return reader

    def fresh(self) -> "Reader":
        """The same view with nothing read, so that memory stays flat."""
        return Reader(self.app, self.owner, self.space)

    def under(self, *erasures: Erasure) -> "Reader":
        """A fresh view in which only these erasures count. With none, it is what is stored."""
        space = replace(self.space, erasures=erasures, has_expiring_notes=False)
        return Reader(self.app, self.owner, space)

    def isolated(self) -> "Reader":
        """A fresh view whose reads by key see the whole of any commit that has begun to show."""
        return Reader(isolated(self.app), self.owner, self.space)

    def remains(self, records: Sequence[R]) -> list[R | None]:
        """What expiry and the erasures under way will leave of each record."""
        erasures, hasher = self.space.erasures, self.hasher
        if self.space.has_expiring_notes:
            now = self.app.clock()
            erasures = (*erasures, Erasure(job="", at=now, expired_by=now))
        keys = {key for e in erasures for each in records for key in context_keys(e, hasher, each)}
        # Notes first: one that goes between the reads has left a `PendingCleanup` by the second.
        notes = {key for key in keys if key.partition != PENDING_CLEANUPS.partition}
        context: dict[Key[Record], Record] = {}
        for part in filter(None, (notes, keys - notes)):
            context |= self.app.store.get(self.owner, part)
        left: list[Record | None] = list(records)
        for erasure in erasures:
            eraser = Eraser(erasure, hasher, context)
            left = [record and eraser.remains(record) for record in left]
        return cast("list[R | None]", left)

    @property
    def doomed(self) -> set[Key[Record]]:
        """The keys, among those read or named, that an erasure would take from a new record."""
        named = (id_ for erasure in self.space.erasures for id_ in erasure.note_ids)
        return self.hidden.union(map(Note.key_of, named))

    def fetch(self, keys: Iterable[Key[Record]]) -> None:
        if missing := {key for key in keys if key not in self.records}:
            self._keep(missing, self.app.store.get(self.owner, missing))

    def get(self, key: Key[R]) -> R | None:
        self.fetch([key])
        return self.graph.get(key)

    def get_all(self, keys: Sequence[Key[R]]) -> list[R]:
        """Those that exist, in order."""
        self.fetch(keys)
        return [record for key in keys if (record := self.graph.get(key))]

    def by_ref(self, refs: Sequence[str]) -> dict[str, Tracked]:
        keys = [key for ref in refs for key in keys_of(ref)]
        self.fetch(keys)
        self.catch_retiring(ids_of(Fact, refs))
        found = self.get_all(keys)
        wanted = set(refs)
        return {record.ref: record for record in found if record.ref in wanted}

    def query(self, range_: Range[R], *, limit: int, after: str | None = None) -> Slice[R]:
        found = self.app.store.query(self.owner, range_, limit=limit, after=after)
        stored = {record.key: record for record in found.records}
        return Slice(self._keep(stored, stored), found.resume_after)

    def entities(self, ids: Iterable[str]) -> list[Entity | None]:
        """What each id stands for, with aliases followed."""
        ids = list(ids)
        stored = self.get_all([Entity.key_of(id_) for id_ in ids])
        self.fetch(Entity.key_of(entity.redirect) for entity in stored if entity.redirect)
        return [self.graph.entity(id_) for id_ in ids]

    def named(self, references: Sequence[str]) -> list[Entity | None]:
        """The entity that each name or IRI means. Rarer readings are tried only if need be."""
        options = [list(map(self.hasher.entity, readings(reference))) for reference in references]
        likeliest = self.entities(ids[0] for ids in options)
        unknown = [ids for ids, entity in zip(options, likeliest, strict=True) if entity is None]
        self.entities(id_ for ids in unknown for id_ in ids)
        return [next(filter(None, map(self.graph.entity, ids)), None) for ids in options]

    def load_facts(self, fact_ids: Iterable[str], *, retired: bool = False) -> None:
        """Reads what the graph needs to state these facts: one round trip, if no alias is met."""
        fact_ids = [fact_id for fact_id in fact_ids if is_fact_id(fact_id)]
        self.fetch(key for fact_id in fact_ids for key in fact_keys(fact_id, retired=retired))
        if retired:
            self.catch_retiring(fact_ids)
        ends = self.entities({id_ for fact_id in fact_ids for id_ in Address.of(fact_id).entities})
        if not any(end and end.aliases for end in ends):
            return  # Only aliases make twins.
        twins = self.get_all([key for fact_id in fact_ids for key in self._twin_keys(fact_id)])
        self.entities({id_ for twin in twins for id_ in twin.address.entities})

    def statements(self, fact_ids: Iterable[str], *, retired: bool = False) -> list[Statement]:
        fact_ids = list(fact_ids)
        self.load_facts(fact_ids, retired=retired)
        return self.graph.statements(fact_ids)

    def catch_retiring(self, fact_ids: Iterable[str]) -> None:
        """Looks again for facts found at neither of their keys: retiring moves one between them."""
        missed = [Fact.keys_of(id_) for id_ in fact_ids if not self.graph.fact(id_)]
        if keys := {both[-1] for both in missed if self.hidden.isdisjoint(both)}:
            found = self._keep((), self.app.store.get_isolated(self.owner, keys))
            self.records.update((fact.key, fact) for fact in found)

    def _keep(self, keys: Iterable[Key[R]], found: Mapping[Key[R], R]) -> list[R]:
        if stale := _seen_before_their_revision(found):
            fresh = self.app.store.get_isolated(self.owner, stale)
            found = {k: fresh.get(k, v) for k, v in found.items() if k in fresh or k not in stale}
        left = dict(zip(found, self.remains(list(found.values())), strict=True))
        left |= dict.fromkeys(self._orphaned(left))
        self.hidden.update(key for key, record in left.items() if record is None)
        for key in keys:
            self.records.setdefault(key, left.get(key))
        return list(filter(None, left.values()))

    def _orphaned(self, records: Mapping[Key[R], R | None]) -> list[Key[R]]:
        erasures = self.space.erasures
        if not any(erasure.hides_orphaned for erasure in erasures):
            return []
        entities = {key: each for key, each in records.items() if isinstance(each, Entity)}
        certain = self.under(*(erasure.certain for erasure in erasures))
        certain.records.update((entity.key, entity) for entity in entities.values())
        gone = orphaned(certain, list(entities.values()))
        return [key for key, entity in entities.items() if entity.id in gone]

    def _twin_keys(self, fact_id: str) -> list[Key[Fact]]:
        graph = self.graph
        fact = graph.fact(fact_id)
        if fact is None or fact.retired_at is not None:
            return []
        subject, predicate, object_id, _ = fact.address
        s, p = graph.entity(subject), graph.entity(predicate)
        o = fact.literal or graph.entity(object_id)
        if s is None or p is None or o is None:
            return []
        return [address.key for address in graph.addresses(s, p, o, fact.effective)]


def _seen_before_their_revision(found: Mapping[Key[R], R]) -> set[Key[R]]:
    """A revision changes the old fact in the commit that makes the new one, so neither is older."""
    facts = {each.id: (key, each) for key, each in found.items() if isinstance(each, Fact)}
    pairs = ((new, facts.get(new.supersedes[-1])) for _, new in facts.values() if new.supersedes)
    return {
        old[0]
        for new, old in pairs
        if old and old[1].retired_at is None and old[1].rev < new.recorded_at
    }


def fact_keys(fact_id: str, *, retired: bool = False) -> list[Key[Record]]:
    """A fact's own key and those of its entities, all of which its id spells out."""
    if not is_fact_id(fact_id):
        return []
    own = Fact.keys_of(fact_id) if retired else [Fact.key_of(fact_id)]
    return [*own, *map(Entity.key_of, Address.of(fact_id).entities)]


def name_keys(hasher: Hasher, references: Iterable[str]) -> list[Key[Record]]:
    return [Entity.key_of(hasher.entity(readings(reference)[0])) for reference in references]


def _new_space(app: App, owner: Owner) -> Space:
    tenant = find_tenant(app, owner.tenant)
    settings = tenant.settings_for(owner.space) if tenant else Settings()
    secret = secrets.token_urlsafe(24)
    return Space(id=owner.space, secret=secret, created_at=app.clock(), settings=settings)


def without_facts(reader: Reader, entities: Sequence[Entity]) -> list[Entity]:
    """Those that have no fact, current or retired, as the reader sees it."""

    def has_none(entity: Entity) -> bool:
        return not any(_has_facts(reader, member) for member in entity.member_ids)

    # Nothing records which facts use a predicate, so none is ever taken to be unused.
    named = [e for e in entities if e.kind is not Kind.PROPERTY and e.iri not in BUILT_INS]
    return [
        entity for entity, is_so in zip(named, parallel_map(has_none, named), strict=True) if is_so
    ]


def orphaned(reader: Reader, entities: Sequence[Entity]) -> set[str]:
    """The ids of those that had facts and are left with none, or are aliases of such a one."""
    roots = {root.id: root for root in reader.entities(e.id for e in entities) if root}
    once_used = [root for root in roots.values() if root.may_exceed(0)]
    gone = {root.id for root in without_facts(reader, once_used)}
    return {entity.id for entity in entities if (entity.redirect or entity.id) in gone}


def facts_among(reader: Reader, items: Sequence[Record], *, follows_pointers: bool) -> list[Fact]:
    pointers = [item for item in items if follows_pointers and isinstance(item, Pointer)]
    pointed = reader.by_ref([f"{Fact.TYPE}/{pointer.target}" for pointer in pointers]).values()
    return list({item.id: item for item in (*items, *pointed) if isinstance(item, Fact)}.values())


def _has_facts(reader: Reader, entity_id: str) -> bool:
    range_: Range[Record] = Range(partition(entity_id))
    after, limit = None, _FIRST_LOOK
    while True:  # Only facts that are hidden call for a second look.
        fresh = reader.fresh()
        items, after = fresh.query(range_, limit=limit, after=after)
        if facts_among(fresh, items, follows_pointers=True):
            return True
        if after is None:
            return False
        limit = min(8 * limit, _LONGEST_LOOK)
