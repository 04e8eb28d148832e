"""The `review` that comes with a write. It is made from the space as it is, and never stored."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

from mindcairn.domain import advice, limits
from mindcairn.domain.advice import objection
from mindcairn.domain.assertions import Assertion
from mindcairn.domain.documents import DocumentKind, Filter, IndexQuery
from mindcairn.domain.entities import Entity
from mindcairn.domain.errors import MindcairnError, Unavailable
from mindcairn.domain.graph import Statement, built_ins
from mindcairn.domain.indexing import kind_facet, scope_facets
from mindcairn.domain.layers import Scope, is_visible
from mindcairn.domain.names import Node
from mindcairn.domain.record_types import ids_of
from mindcairn.domain.rules.fact_writes import Asserted
from mindcairn.engine import fact_loading, presenter
from mindcairn.engine.app import Call
from mindcairn.engine.concurrency import run_parallel
from mindcairn.engine.reader import Reader
from mindcairn.engine.views import AlternativesView, ReviewView
from mindcairn.retrieval.backlog import Backlog

_CANDIDATES_PER_NAME = 10


@dataclass(slots=True)
class AdvicePrefetch:
    """What advice will need, read while the commit is being made so that it adds no round trip."""

    reader: Reader | None = None
    near: dict[str, list[Entity]] = field(default_factory=dict)
    """Entities with names like that of a new one, by its IRI."""

    @classmethod
    def of(cls, call: Call, assertions: Sequence[Assertion], scope: Scope) -> Self:
        try:
            reader, backlog = run_parallel(
                lambda: Reader.open(
                    call.app, call.owner, lambda h: fact_loading.assertion_keys(h, assertions)
                ),
                lambda: Backlog.read(call.app, call.owner),
            )
            nodes = list({node.iri: node for each in assertions for node in each.nodes}.values())
            known = reader.entities(reader.hasher.entity(node.iri) for node in nodes)
            new = [node for node, entity in zip(nodes, known, strict=True) if entity is None]
            near, _ = run_parallel(
                lambda: _near_names(reader, backlog, new, scope),
                lambda: fact_loading.load_assertions(reader, assertions),
            )
        except MindcairnError:
            return cls()  # It was only a head start. Whatever is wrong, the commit will say.
        return cls(reader, near)

    def lend_to(self, reader: Reader) -> None:
        if self.reader and self.reader.hasher == reader.hasher:
            for key, record in self.reader.records.items():
                if record is not None:
                    reader.records.setdefault(key, record)
            reader.ranges_read |= self.reader.ranges_read


def review(
    reader: Reader,
    written: Sequence[tuple[Asserted, Statement]],
    nodes: Sequence[Node],
    scope: Scope,
    known_near: Mapping[str, list[Entity]] = {},
) -> ReviewView:
    new_ids = [id_ for item, _ in written for id_ in item.new_entities]
    new = list(filter(None, reader.entities(new_ids)))
    near = dict(known_near)
    if unasked := [Node(e.iri, e.name, e.kind) for e in new if e.iri not in near]:
        with suppress(Unavailable):
            near |= _near_names(reader, Backlog.read(reader.app, reader.owner), unasked, scope)
    others = [*built_ins(reader.hasher).values(), *(e for found in near.values() for e in found)]
    merges = [*advice.merges(new, others), *_taken_aliases(reader, nodes, scope)]
    distinct = {(merge.source.id, merge.target.id): merge for merge in merges}
    return {
        "unify": [presenter.merge(merge) for merge in distinct.values()],
        "alternatives": _alternatives(reader, written, scope),
    }


def _alternatives(
    reader: Reader, written: Sequence[tuple[Asserted, Statement]], scope: Scope
) -> list[AlternativesView]:
    fact_loading.load_siblings(reader, ((fact.subject, fact.predicate) for _, fact in written))
    short_of_limit = (
        (fact.subject, fact.predicate)
        for _, fact in written
        if len(advice.alternatives(reader.graph, fact, scope)) < limits.ALTERNATIVES
    )
    fact_loading.load_more_siblings(reader, short_of_limit)
    found: list[AlternativesView] = []
    for position, (_, statement) in enumerate(written):
        # Items apply in order, so one does not see what those after it add.
        later = {item.fact for item, _ in written[position + 1 :] if item.is_new}
        rivals = advice.alternatives(reader.graph, statement, scope, ignoring=later)
        if rivals:
            conflicts = [presenter.conflict(rival) for rival in rivals]
            found.append({"target": presenter.fact_handle(statement.id), "conflicts": conflicts})
    return found


def _near_names(
    reader: Reader, backlog: Backlog, new: Sequence[Node], scope: Scope
) -> dict[str, list[Entity]]:
    """Best effort: a write must be acknowledged whether or not the index answers."""
    if not new:
        return {}
    entities, visible = frozenset({DocumentKind.ENTITY}), scope_facets(scope)
    queries = [
        IndexQuery(
            Filter(entities, (frozenset({kind_facet(node.kind)}), *visible)),
            _CANDIDATES_PER_NAME,
            advice.name_grams(node.name),
        )
        for node in new
    ]
    refs = backlog.newest(Entity.TYPE)
    with suppress(Unavailable):
        answer = reader.app.index.quick_search(reader.owner, queries)
        for node, hits in zip(new, answer.hits, strict=True):
            names = ((hit.document.id, hit.document.hints.name) for hit in hits)
            refs += [ref for ref, name in names if advice.similarity(node.name, name, node.kind)]
    found = filter(None, reader.entities({*ids_of(Entity, refs)}))
    near = [entity for entity in found if is_visible(entity.layers, scope)]
    return {n.iri: [e for e in near if advice.similarity(n.name, e.name, n.kind)] for n in new}


def _taken_aliases(reader: Reader, nodes: Sequence[Node], scope: Scope) -> list[advice.Merge]:
    """An alias that already names another entity is not applied: that would merge them unasked."""
    merges = []
    for node in nodes:
        if node.aliases:
            ids = map(reader.hasher.entity, [node.iri, *node.alias_iris])
            target, *others = reader.entities(ids)
            visible = [other for other in others if other and is_visible(other.layers, scope)]
            for other in visible:
                if target and not objection(other, target):
                    merges.append(advice.Merge(other, target, 1.0))
    return merges
