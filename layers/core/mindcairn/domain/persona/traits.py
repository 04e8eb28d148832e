"""A fact as part of a profile: which section it is in, and when it was true."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from mindcairn.domain.entities import Entity
from mindcairn.domain.extraction.inflection import base_of
from mindcairn.domain.extraction.lexicon import lexicon
from mindcairn.domain.extraction.vocabulary import PREDICATES, Facet, facet, is_negative, opposite
from mindcairn.domain.graph import Graph, Statement
from mindcairn.domain.instants import EARLIEST, Interval
from mindcairn.domain.layers import Scope, is_visible
from mindcairn.domain.notes import Note
from mindcairn.domain.text import split_camel
from mindcairn.domain.vocabulary import Family


@dataclass(frozen=True, slots=True)
class Trait:
    fact: Statement
    predicate: str
    """As the extractor would have put it."""
    facet: Facet | None
    period: Interval
    other: Entity | None
    """For a relationship, whom it is with."""

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.fact.subject.id, self.predicate, self.fact.object.iri


@lru_cache(maxsize=4096)
def usual_predicate(name: str) -> str:
    """`likes` for `loves`, `livesIn` for `lives_in`: people write facts in their own words."""
    if name in PREDICATES or opposite(name) in PREDICATES:
        return name
    if is_negative(name) and (positive := opposite(name)) and not is_negative(positive):
        return opposite(usual_predicate(positive)) or name
    phrase = split_camel(name).replace("_", " ").replace("-", " ").casefold()
    if phrase.startswith(("favorite", "favourite", "has favo")):
        return "likes"
    head, space, rest = phrase.partition(" ")
    english, chinese = lexicon("en", {}), lexicon("zh", {})
    readings = (
        english.verbs.get((base_of(head) or head) + space + rest),
        english.verbs.get(f"be {phrase}"),
        english.noun(phrase.removeprefix("has ")),
        chinese.verbs.get(name) or chinese.nouns.get(name),
    )
    return next((each.predicate for each in readings if each and not each.is_inverse), name)


def traits_of(
    graph: Graph, entity: Entity, facts: Iterable[Statement], scope: Scope
) -> list[Trait]:
    """Those that it has and has had, latest first."""
    found = []
    for fact in facts:
        if fact.family is not Family.ORDINARY or not fact.shows_endpoints(scope):
            continue
        predicate = usual_predicate(fact.predicate.name)
        other = next((end for end in fact.endpoints if end.id != entity.id), None)
        kind = facet(predicate)
        if other and kind is None and "Person" in other.labels and "Person" in entity.labels:
            kind = "relationship"
        is_ours = fact.subject.id == entity.id or kind == "relationship"
        if is_ours and (period := _period(graph, fact, scope)):
            with_ = other if kind == "relationship" else None
            found.append(Trait(fact, predicate, kind, period, with_))
    return sorted(found, key=lambda each: (-each.period.first, each.fact.text))


def held_at(traits: Iterable[Trait], instant: int) -> list[Trait]:
    held: dict[object, Trait] = {}
    for trait in traits:
        if trait.period.contains(instant):
            known = held.get(trait.identity)
            if known is None or (trait.fact.is_current and not known.fact.is_current):
                held[trait.identity] = trait
    return list(held.values())


def _period(graph: Graph, fact: Statement, scope: Scope) -> Interval | None:
    """It ends when it says it does, when it was withdrawn, or when its replacement began."""
    ends = [fact.effective.end if fact.effective else None]
    if not fact.is_live(scope):
        steps = (step for twin in fact.twins for step in twin.changes)
        left = [s for s in steps if s.left is not None and is_visible(s.left, scope)]
        if not left:
            return None
        last = max(left, key=lambda step: step.at)
        successor = graph.statement(last.successor) if last.successor else None
        ends += [last.at, _start(graph, successor) if successor else None]
    start = _start(graph, fact)
    end = min((each for each in ends if each is not None), default=None)
    period = Interval(None if start == EARLIEST else start, end)
    return period if period.first <= period.last else None


def _start(graph: Graph, fact: Statement) -> int:
    """When it says it began; failing that, when it was first said or recorded."""
    effective = fact.effective or Interval()
    if effective.start is not None:
        return effective.start
    ids = (source.note for twin in fact.twins for source in twin.sources if source.note)
    said = [note.occurred_at for id_ in ids if (note := graph.get(Note.key_of(id_)))]
    first = min([*said, *(twin.recorded_at for twin in fact.twins)])
    return first if effective.contains(first) else EARLIEST
