"""Rules that compare the whole space: likely duplicates, and cycles."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from mindcairn.domain.advice import alphanumerics, objection, similarity
from mindcairn.domain.entities import Entity
from mindcairn.domain.findings import Finding
from mindcairn.domain.graph import Statement
from mindcairn.domain.names import Kind, fold
from mindcairn.domain.scan.inputs import ScanInput
from mindcairn.domain.spellings import common_form
from mindcairn.domain.text import words

_NEIGHBOURS = 6
_MOST_CYCLES = 100
_MOST_FACTS_NAMED = 100
_ACYCLIC = frozenset(
    {"dependson", "requires", "blocks", "blockedby", "partof", "subclassof", "subpropertyof"}
)


def duplicate_entities(scan: ScanInput) -> Iterator[Finding]:
    return _duplicates([entity for entity in scan.entities if entity.kind is not Kind.PROPERTY])


def duplicate_predicates(scan: ScanInput) -> Iterator[Finding]:
    return _duplicates([entity for entity in scan.entities if entity.kind is Kind.PROPERTY])


def _duplicates(entities: Sequence[Entity]) -> Iterator[Finding]:
    """Near names share a beginning or an end, so each is compared with its neighbours by both."""
    stripped = {entity.id: alphanumerics(fold(entity.name)) for entity in entities}
    forwards = sorted(entities, key=lambda each: stripped[each.id])
    backwards = sorted(entities, key=lambda each: stripped[each.id][::-1])
    for order in (forwards, backwards):
        for at, one in enumerate(order):
            for other in order[at + 1 : at + 1 + _NEIGHBOURS]:
                if _are_alike(one, other):
                    source, target = sorted((one, other), key=lambda e: (e.touches, e.iri))
                    if not objection(source, target):
                        yield Finding("nearName", (source.ref, target.ref))


def _are_alike(one: Entity, other: Entity) -> bool:
    if common_form(one.iri) == common_form(other.iri):
        return True
    if re.findall(r"\d+", one.name) != re.findall(r"\d+", other.name):
        return False  # server-01 and server-02
    if one.kind is Kind.PROPERTY and _stems(one.name) == _stems(other.name):
        return True
    return similarity(one.name, other.name, one.kind) > 0


def _stems(name: str) -> list[str]:
    return [part for word in words(name) for part in word.parts] or [name]


def dependencies(scan: ScanInput) -> list[Statement]:
    return [
        fact
        for fact in scan.current
        if isinstance(fact.object, Entity)
        and alphanumerics(fold(fact.predicate.name)) in _ACYCLIC
        and not scan.has_ended(fact)
    ]


def cycles(scan: ScanInput) -> Iterator[Finding]:
    """Each predicate is followed by itself: `A dependsOn B` agrees with `B blocks A`."""
    edges: defaultdict[tuple[str, str], dict[tuple[str, str], str]] = defaultdict(dict)
    for fact in sorted(dependencies(scan), key=lambda each: each.id):
        spelling = alphanumerics(fold(fact.predicate.name))
        subject, object_ = ((spelling, end.id) for end in fact.endpoints)
        edges[object_][subject] = fact.fact.ref
    for _ in range(_MOST_CYCLES):
        try:
            TopologicalSorter(edges).prepare()
        except CycleError as error:
            links = list(pairwise(error.args[1]))
            refs = tuple(edges[object_][subject] for subject, object_ in links)
            yield Finding("cycle", refs[:_MOST_FACTS_NAMED])
            del edges[links[0][1]][links[0][0]]
        else:
            return
