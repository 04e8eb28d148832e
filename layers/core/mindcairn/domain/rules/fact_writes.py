"""`write`: values coexist, and saying a thing again changes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mindcairn.domain import layers as layering
from mindcairn.domain import limits
from mindcairn.domain.advice import alternatives
from mindcairn.domain.assertions import Assertion
from mindcairn.domain.draft import Draft
from mindcairn.domain.entities import Entity
from mindcairn.domain.errors import InvalidInput
from mindcairn.domain.facts import GENERATION_LENGTH, Fact, Literal, Source
from mindcairn.domain.graph import Statement
from mindcairn.domain.layers import GLOBAL, Scope
from mindcairn.domain.names import Node
from mindcairn.domain.rules.edits import log, save_entity, upsert, widen
from mindcairn.domain.vocabulary import Family, family

_SOURCES_KEPT = 20


@dataclass(frozen=True, slots=True)
class Asserted:
    fact: str
    is_new: bool = False
    is_changed: bool = True
    new_entities: tuple[str, ...] = ()
    contradicted: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Written:
    items: tuple[Asserted, ...]


def write(draft: Draft, assertions: Sequence[Assertion], scope: Scope) -> Written:
    items = tuple(assert_fact(draft, assertion, scope) for assertion in assertions)
    if draft.edits:  # A batch is one change, so what it found done must still be so at its commit.
        for fact in filter(None, (draft.fact(item.fact) for item in items if not item.is_changed)):
            draft.check(fact)
    return Written(items)


def assert_fact(
    draft: Draft,
    assertion: Assertion,
    scope: Scope,
    *,
    sources: Sequence[Source] = (),
    supersedes: str | None = None,
    against: Sequence[str] = (),
) -> Asserted:
    """`against` are facts that this one is known to conflict with."""
    if assertion.effective and family(assertion.predicate.iri) is not Family.ORDINARY:
        raise InvalidInput(f"effective: a fact of {assertion.predicate.name} takes no interval.")
    edits = draft.edits
    unknown = [draft.hasher.entity(node.iri) for node in assertion.nodes if not draft.node(node)]
    known, statement = _statement(draft, assertion, scope)

    # With no scope, a new fact is global and an old one stays where it is.
    if scope is not None or not known:
        for endpoint in statement.endpoints:
            widen(draft, endpoint.id, scope or GLOBAL)
    rivals = alternatives(draft, statement, scope) if assertion.contradicts else []
    contradicted = _joined(
        (*against,), (*(rival.id for rival in rivals if rival.id != supersedes),)
    )
    old = statement.fact
    fact = replace(
        old,
        spike=assertion.spike or old.spike,
        contradicts=_joined(old.contradicts, contradicted)[-limits.ALTERNATIVES :],
        supersedes=_joined(old.supersedes, (supersedes,) if supersedes else ()),
        sources=tuple(dict.fromkeys((*old.sources, *sources)))[:_SOURCES_KEPT],
    )
    layers = old.layers
    if not known:
        layers = GLOBAL if statement.is_schema_level else scope or GLOBAL
    elif scope is not None and not layering.covers(statement.layers, scope):
        layers = layering.merge(old.layers, scope)

    # Once a key has written what a note said, it no longer stands or falls with that note.
    is_vouched_for = draft.stamp.tool == "write" and old.rests_on_notes
    if not known or fact != old or layers != old.layers or is_vouched_for:
        draft.put(log(draft, fact, layers))
        _lean_on_endpoints(draft, statement)
    new_entities = tuple(id_ for id_ in dict.fromkeys(unknown) if _is_root(draft, id_))
    return Asserted(fact.id, not known, draft.edits > edits, new_entities, contradicted)


def _statement(draft: Draft, assertion: Assertion, scope: Scope) -> tuple[bool, Statement]:
    """Whether the fact is there already, and that fact or the blank that it will start from."""
    layers, effective = scope or GLOBAL, assertion.effective
    subject = upsert(draft, assertion.subject, layers)
    predicate = upsert(draft, assertion.predicate, layers)
    object_ = (
        upsert(draft, assertion.object, layers)
        if isinstance(assertion.object, Node)
        else assertion.object
    )
    if known := draft.find(subject, predicate, object_, effective):
        return True, known
    address = draft.addresses(subject, predicate, object_, effective)[0]
    fact_id = "".join(address) + draft.random_id(*address, length=GENERATION_LENGTH)
    literal = object_ if isinstance(object_, Literal) else None
    blank = Fact(id=fact_id, literal=literal, effective=effective)
    return False, Statement((blank,), subject, predicate, object_)


def _lean_on_endpoints(draft: Draft, statement: Statement) -> None:
    for endpoint in statement.endpoints:
        draft.touch(endpoint)
    mark_described(draft, statement)


def mark_described(draft: Draft, statement: Statement) -> None:
    """Notes on the object of an ABOUT fact that it has one."""
    if statement.family is Family.CONTEXT and isinstance(statement.object, Entity):
        described = draft.entity(statement.object.id) or statement.object
        save_entity(draft, replace(described, is_described=True))


def _is_root(draft: Draft, entity_id: str) -> bool:
    entity = draft.entity(entity_id)
    return entity is not None and entity.id == entity_id


def _joined(known: tuple[str, ...], more: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(known + more))
