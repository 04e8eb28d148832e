"""The `review` that comes with a write. It is made from the space as it is, and never stored."""

from collections.abc import Sequence

from mindcairn.domain import advice, limits
from mindcairn.domain.documents import DocumentKind, Filter, Probe
from mindcairn.domain.entities import Entity
from mindcairn.domain.errors import Unavailable
from mindcairn.domain.graph import Statement, built_ins
from mindcairn.domain.indexing import kind_facet, scope_facets
from mindcairn.domain.layers import Scope, is_visible
from mindcairn.domain.names import Node
from mindcairn.domain.record_types import ids_of
from mindcairn.domain.rules.asserting import Asserted
from mindcairn.domain.rules.unifying import objection
from mindcairn.services.backlog import Backlog
from mindcairn.services.facts.loading import load_more_siblings, load_siblings
from mindcairn.services.reader import Reader
from mindcairn.shapes import presenting
from mindcairn.shapes.views import AlternativesView, ReviewView

_NOMINATED_PER_NAME = 10


def review(
    reader: Reader,
    written: Sequence[tuple[Asserted, Statement]],
    nodes: Sequence[Node],
    scope: Scope,
) -> ReviewView:
    new_ids = [id_ for item, _ in written for id_ in item.new_entities]
    new = list(filter(None, reader.entities(new_ids)))
    merges = advice.merges(new, _near_names(reader, new, scope)) + _taken_aliases(
        reader, nodes, scope
    )
    distinct = {(merge.source.id, merge.target.id): merge for merge in merges}
    return {
        "unify": [presenting.merge(merge) for merge in distinct.values()],
        "alternatives": _alternatives(reader, written, scope),
    }


def _alternatives(
    reader: Reader, written: Sequence[tuple[Asserted, Statement]], scope: Scope
) -> list[AlternativesView]:
    load_siblings(reader, ((fact.subject, fact.predicate) for _, fact in written))
    unsated = (
        (fact.subject, fact.predicate)
        for _, fact in written
        if len(advice.alternatives(reader.graph, fact, scope)) < limits.ALTERNATIVES
    )
    load_more_siblings(reader, unsated)
    found: list[AlternativesView] = []
    for position, (_, statement) in enumerate(written):
        # Items apply in order, so one does not see what those after it add.
        later = {item.fact for item, _ in written[position + 1 :] if item.is_new}
        rivals = advice.alternatives(reader.graph, statement, scope, ignoring=later)
        if rivals:
            conflicts = [presenting.conflict(rival) for rival in rivals]
            found.append({"target": presenting.fact_handle(statement.id), "conflicts": conflicts})
    return found


def _near_names(reader: Reader, new: Sequence[Entity], scope: Scope) -> list[Entity]:
    """Best effort: the write has been committed, and must be acknowledged whatever happens."""
    if not new:
        return []
    probes = [
        Probe(
            Filter(
                frozenset({DocumentKind.ENTITY}),
                (frozenset({kind_facet(entity)}), *scope_facets(scope)),
            ),
            _NOMINATED_PER_NAME,
            advice.name_grams(entity.name),
        )
        for entity in new
    ]
    try:
        refs = Backlog.read(reader.app, reader.owner).newest(Entity.TYPE)
        answers = reader.app.index.search(reader.owner, probes)
        for entity, hits in zip(new, answers.hits, strict=True):
            names = ((hit.document.id, hit.document.hints["name"]) for hit in hits)
            refs += [
                ref for ref, name in names if advice.similarity(entity.name, name, entity.kind)
            ]
        found = reader.entities({*ids_of(Entity, refs)})
    except Unavailable:
        return []
    near = [entity for entity in found if entity and is_visible(entity.layers, scope)]
    return [*built_ins(reader.hasher).values(), *near]


def _taken_aliases(reader: Reader, nodes: Sequence[Node], scope: Scope) -> list[advice.Merge]:
    """An alias that already names another entity is not applied: that would merge them unasked."""
    merges = []
    for node in nodes:
        if node.aliases:
            target, *others = reader.entities(
                map(reader.hasher.entity, [node.iri, *node.alias_iris])
            )
            visible = [other for other in others if other and is_visible(other.layers, scope)]
            merges += [
                advice.Merge(s, target, 1.0) for s in visible if target and not objection(s, target)
            ]
    return merges
