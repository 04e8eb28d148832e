"""Advice that comes with a write: other values of a fact, and entities that may be one."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from mindcairn.domain import limits
from mindcairn.domain.entities import Entity
from mindcairn.domain.graph import Graph, Statement
from mindcairn.domain.instants import Interval
from mindcairn.domain.layers import Scope
from mindcairn.domain.names import Kind, fold
from mindcairn.domain.text import bigrams, is_unspaced
from mindcairn.domain.vocabulary import BUILT_INS, Family, family

_PER_NEW_ENTITY = 3
_SAME_BUT_FOR_PUNCTUATION = 0.99
_SHARED_BIGRAMS = 0.6


def alternatives(
    graph: Graph, statement: Statement, scope: Scope, ignoring: Collection[str] = ()
) -> list[Statement]:
    """Other visible values of the same subject and predicate, at a time that is compatible."""
    siblings = sorted(fact.id for fact in graph.siblings(statement.subject, statement.predicate))
    rivals = [
        other
        for other in graph.statements(siblings)
        if other.is_live(scope)
        and other.id not in ignoring
        and other.object.iri != statement.object.iri
        and are_concurrent(other.effective, statement.effective)
    ]
    return rivals[: limits.ALTERNATIVES]


def are_concurrent(one: Interval | None, other: Interval | None) -> bool:
    return one is other if one is None or other is None else one.overlaps(other)


@dataclass(frozen=True, slots=True)
class Merge:
    source: Entity
    target: Entity
    similarity: float


def merges(new: Collection[Entity], others: Iterable[Entity]) -> list[Merge]:
    """Pairs whose names are so alike that they may be one thing."""
    pool = {entity.id: entity for entity in (*others, *new)}
    new_ids = {entity.id for entity in new}
    found: dict[tuple[str, str], Merge] = {}

    def seniority(entity: Entity) -> tuple[bool, int, bool, str]:
        return entity.iri not in BUILT_INS, len(entity.name), entity.id in new_ids, entity.iri

    for entity in new:
        peers = [peer for peer in pool.values() if peer.kind is entity.kind and peer != entity]
        scored = [(similarity(entity.name, peer.name, entity.kind), peer) for peer in peers]
        scored.sort(key=lambda pair: (-pair[0], len(pair[1].name), pair[1].iri))
        for score, peer in scored[:_PER_NEW_ENTITY]:
            target, source = sorted((entity, peer), key=seniority)
            if score and not objection(source, target):
                found[source.iri, target.iri] = Merge(source, target, score)
    return [found[pair] for pair in sorted(found, key=lambda pair: (-found[pair].similarity, pair))]


def similarity(new: str, old: str, kind: Kind = Kind.ELEMENT) -> float:
    """From 0 to 1, and 0 unless the names are close enough to be worth a look."""
    new, old = fold(new), fold(old)
    if new == old:
        return 1.0
    if alphanumerics(new) and alphanumerics(new) == alphanumerics(old):
        return _SAME_BUT_FOR_PUNCTUATION
    if not new.isascii() and is_unspaced(new):
        ours, theirs = set(bigrams(new)), set(bigrams(old))
        dice = 2 * len(ours & theirs) / (len(ours) + len(theirs))
        return dice if dice >= _SHARED_BIGRAMS else 0.0
    from rapidfuzz.distance import Levenshtein  # No read needs it.

    allowed = 2 if len(new) >= 5 else 1 if len(new) >= 3 else 0
    distance = Levenshtein.distance(new, old, score_cutoff=allowed)
    score = 1 - distance / max(len(new), len(old))
    return (
        score if distance <= allowed and score >= (0.92 if kind is Kind.PROPERTY else 0.85) else 0
    )


def name_grams(name: str) -> tuple[str, ...]:
    """Terms that near names share, so that an index can find them."""
    padded = f"^{alphanumerics(fold(name))[:64]}$"
    size = 2 if is_unspaced(padded) else 3
    return tuple({f"~{padded[at : at + size]}": None for at in range(len(padded) - size + 1)})


def alphanumerics(name: str) -> str:
    return "".join(filter(str.isalnum, name))


def objection(source: Entity, target: Entity) -> str | None:
    if source.id == target.id:
        return "source and target are the same entity already."
    if source.iri in BUILT_INS:
        return f"source: {source.iri} is built in, so it can only be the target."
    if source.kind is not target.kind:
        return f"source and target differ in kind: {source.kind} and {target.kind}."
    if family(target.iri) is not Family.ORDINARY:
        return f"target: {target.name} is structural, so no other property can become it."
    return None
