"""Imports entities and facts. What the space holds already is added to, and never replaced."""

from collections.abc import Sequence
from dataclasses import replace

from mindcairn.domain import limits
from mindcairn.domain.draft import Draft
from mindcairn.domain.entities import Alias, Entity
from mindcairn.domain.facts import Address, Change, Fact, Literal, Source
from mindcairn.domain.graph import Graph, Statement
from mindcairn.domain.imports import ImportReceipt
from mindcairn.domain.layers import normalise
from mindcairn.domain.names import Node
from mindcairn.domain.notes import Note
from mindcairn.domain.proposals import PROPOSAL_ID_LENGTH, Proposal
from mindcairn.domain.records import Key
from mindcairn.domain.rules import spelling
from mindcairn.domain.rules.edits import save_entity, widen
from mindcairn.domain.rules.fact_writes import assert_fact, mark_described
from mindcairn.domain.spellings import spelling_key
from mindcairn.engine.fact_loading import load_assertions
from mindcairn.engine.lookup import entities_at
from mindcairn.engine.reader import Reader
from mindcairn.features.transfer import links
from mindcairn.features.transfer.lines import (
    ChangeInput,
    EntityLine,
    FactLine,
    PlainFactLine,
    SourceInput,
)

_FACT_BYTES = 2 * limits.FACT_BYTES  # A fact whose history is full may still leave its layers.


def load_entities(reader: Reader, lines: Sequence[EntityLine]) -> None:
    nodes = [node for line in lines for node in (line.node, *_alias_nodes(line))]
    entities_at(reader, (node.iri for node in nodes))
    reader.fetch(key for node in nodes if (key := _receipt_key(reader.graph, node)))


def add_entity(draft: Draft, line: EntityLine) -> bool:
    node = line.node
    known = _known(draft, node)
    if known is None:
        _register(draft, node)
    entity = known or Entity.new(draft.hasher.entity(node.iri), node, normalise(line.scope or ()))
    if known is None or draft.get(entity.key) is None:  # A built-in is known, but not stored.
        entity, known = replace(entity, weight=line.weight), None
    labels = (label for label in node.labels if label != entity.kind)
    entity = replace(entity, labels=tuple(dict.fromkeys((*entity.labels, *labels))))
    for sent, alias in zip(line.aliases, _alias_nodes(line), strict=True):
        id_ = draft.hasher.entity(alias.iri)
        if draft.entity(id_) is None and id_ not in (entity.id, *(a.id for a in entity.aliases)):
            unified_at = links.past(draft, sent.unified_at) if sent.unified_at else None
            _register(draft, alias)
            stub = Entity.new(id_, replace(alias, kind=entity.kind))
            draft.put(replace(stub, redirect=entity.id, unified_at=unified_at))
            held = Alias(id_, alias.name, holds_facts=unified_at is not None)
            entity = replace(entity, aliases=(*entity.aliases, held))
    save_entity(draft, entity)
    return entity != known


def _known(draft: Draft, node: Node) -> Entity | None:
    """Like spellings that each have a line were stored apart where they come from, and stay so."""
    key = _receipt_key(draft, node)
    is_apart = key is not None and draft.get(key) is not None
    return draft.entity(draft.hasher.entity(node.iri)) if is_apart else draft.node(node)


def _register(draft: Draft, node: Node) -> None:
    if (key := _receipt_key(draft, node)) and draft.node(node) is None:
        spelling.register(draft, node.iri)
        draft.put(ImportReceipt(id=key.sort, target=draft.hasher.entity(node.iri)))


def _receipt_key(graph: Graph, node: Node) -> Key[ImportReceipt] | None:
    row = spelling_key(graph.hasher, node.iri)
    return row and ImportReceipt.key_of(graph.hasher, Entity, row.sort)


def _alias_nodes(line: EntityLine) -> list[Node]:
    kind = (line.node.kind,)
    return [Node.of(alias.name, iri=alias.iri, labels=kind) for alias in line.aliases]


def load_plain_facts(reader: Reader, lines: Sequence[PlainFactLine]) -> None:
    load_assertions(reader, [line.assertion for line in lines])


def add_plain_fact(draft: Draft, line: PlainFactLine) -> bool:
    scope = None if line.scope is None else normalise(line.scope)
    asserted = assert_fact(draft, line.assertion, scope)
    if asserted.is_new and (fact := draft.fact(asserted.fact)):
        draft.put(replace(fact, changes=(replace(fact.changes[0], reason=line.origin),)))
    return asserted.is_changed


def load_facts(reader: Reader, lines: Sequence[FactLine]) -> None:
    links.load_links(reader, [link for line in lines for link in (line, *line.links)])
    sources = [source for line in lines for source in line.sources]
    links.load_imported(reader, Note, (source.note for source in sources))
    links.load_imported(reader, Proposal, (source.proposal for source in sources))
    load_assertions(reader, [line.assertion for line in lines if _is_taken(reader, line)])


def _is_taken(reader: Reader, line: FactLine) -> bool:
    return links.linked_id(reader.graph, line) != links.fact_id(reader.graph, line)


def add_fact(draft: Draft, line: FactLine) -> bool:
    id_, said, layers = links.fact_id(draft, line), line.assertion, normalise(line.scope)
    if draft.fact(id_):
        return False
    if line.retired_at is None and draft.records.get(Address.of(id_).key):
        # The space has learned this by itself. It keeps its own history, and gains the layers.
        subject = replace(said.subject, aliases=())
        object_ = replace(said.object, aliases=()) if isinstance(said.object, Node) else said.object
        stripped = replace(said, subject=subject, object=object_, spike=None)
        return assert_fact(draft, stripped, layers or None).is_changed
    fact = Fact(
        id=id_,
        literal=said.object if isinstance(said.object, Literal) else None,
        layers=layers,
        spike=said.spike,
        effective=said.effective,
        weight=line.weight,
        changes=tuple(_change(draft, change) for change in line.changes),
        supersedes=tuple(links.linked_id(draft, link) for link in line.supersedes),
        contradicts=tuple(links.linked_id(draft, link) for link in line.contradicts),
        sources=tuple(_source(draft, source) for source in line.sources),
        retired_at=links.past(draft, line.retired_at) if line.retired_at else None,
    )
    limits.at_most(len(fact.to_json()), _FACT_BYTES, "the bytes of a fact with its history")
    draft.put(fact)
    s, p = _entity(draft, said.subject, fact), _entity(draft, said.predicate, fact)
    o = said.object if isinstance(said.object, Literal) else _entity(draft, said.object, fact)
    _attach(draft, Statement((fact,), s, p, o))
    return True


def _entity(draft: Draft, node: Node, fact: Fact) -> Entity:
    """One that was made while the export ran has no line of its own."""
    if known := draft.node(node):
        return known
    spelling.register(draft, node.iri)
    return draft.put(Entity.new(draft.hasher.entity(node.iri), node, fact.layers))


def _attach(draft: Draft, statement: Statement) -> None:
    """Keeps closure, and counts the fact at its ends, as `write` does."""
    fact = statement.fact
    if fact.retired_at is None and not statement.is_schema_level:
        for end in statement.endpoints:
            widen(draft, end.id, fact.layers)
    ends = {*fact.address.endpoints, *(end.id for end in statement.endpoints)}
    for stored in filter(None, map(draft.stored_entity, ends)):
        draft.touch(stored)
    mark_described(draft, statement)


def _change(draft: Draft, sent: ChangeInput) -> Change:
    return Change(
        at=links.past(draft, sent.at),
        episode=sent.episode,
        tool=sent.tool,
        author=sent.author.author,
        added=normalise(sent.added),
        removed=normalise(sent.removed),
        left=None if sent.left is None else normalise(sent.left),
        successor=links.linked_id(draft, sent.successor) if sent.successor else None,
        reason=sent.reason,
    )


def _source(draft: Draft, sent: SourceInput) -> Source:
    proposal = links.imported(draft, Proposal, sent.proposal)
    id_ = proposal.id if proposal else draft.hasher(sent.proposal, length=PROPOSAL_ID_LENGTH)
    return Source(id_, *links.quotation(draft, sent), sent.confidence)
