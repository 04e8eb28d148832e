"""`profile` and `persona_check`. Nothing is stored for them, so neither can fall out of date."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mindcairn.domain.entities import Entity
from mindcairn.domain.errors import NotFound, Unavailable
from mindcairn.domain.extraction.claims import Utterance
from mindcairn.domain.graph import Statement
from mindcairn.domain.instants import format_instant, sortable, to_datetime
from mindcairn.domain.layers import Scope, is_visible
from mindcairn.domain.names import Node
from mindcairn.domain.notes import NOTE_LIST, NOTE_PREFIX, Note, Topic
from mindcairn.domain.persona import relationships, timeline
from mindcairn.domain.persona.clashes import clashes
from mindcairn.domain.persona.relationships import Transition
from mindcairn.domain.persona.traits import Trait, held_at, traits_of
from mindcairn.engine.app import Call
from mindcairn.engine.arguments import instant_of
from mindcairn.engine.concurrency import parallel_map
from mindcairn.engine.directory import listed
from mindcairn.engine.paging import Page, Position
from mindcairn.engine.presenter import Presenter
from mindcairn.engine.reader import Reader, name_keys
from mindcairn.engine.rule_extractor import extract_by_rules
from mindcairn.engine.traversal import FactRange, current_ranges, retired_ranges, walk
from mindcairn.features.profiles.said import find_said, said_views
from mindcairn.features.profiles.schemas import (
    EventView,
    PersonaCheckArguments,
    PersonaCheckReply,
    ProfileArguments,
    ProfileReply,
    QuoteView,
    Section,
    TraitView,
    persona_card,
)

_FACTS_READ = 500
_NOTES_READ = 200
_NAMES_FOLLOWED = 4
_SECTIONS: Mapping[str | None, Section] = {
    "identity": "identity",
    "preference": "preferences",
    "goal": "goals",
    "emotion": "emotions",
    "relationship": "relationships",
}


@dataclass(frozen=True, slots=True)
class _Persona:
    reader: Reader
    entity: Entity
    traits: list[Trait]
    now: int
    is_cut: bool
    exists: bool = True
    """False of a name that no fact has. It may still be a speaker's."""


def profile(call: Call, arguments: ProfileArguments) -> ProfileReply:
    scope, at = call.scope(arguments), instant_of(arguments.at)
    persona = _load(call, arguments.entity, scope, has_past=arguments.timeline or at is not None)
    try:
        said, degraded = find_said(persona.reader, persona.entity, scope, at), []
    except Unavailable:
        if not persona.exists:
            raise
        said, degraded = [], ["index"]
    if said is None and not persona.exists:
        raise _unknown()
    at = persona.now if at is None else at
    turns = _turns(persona, scope, at)
    reply: ProfileReply = {
        "ok": True,
        "detail": arguments.detail,
        "entity": Presenter(arguments.is_detailed, scope).node(persona.entity),
        "at": format_instant(at),
        "identity": [],
        "preferences": [],
        "goals": [],
        "emotions": [],
        "relationships": [],
        "other": [],
        "said": [*said_views(said or (), persona.traits)],
        "truncated": persona.is_cut,
    }
    if degraded:
        reply["degraded"] = degraded
    marks = {each.record.id: each.outdated for each in said or ()}
    for trait in held_at(persona.traits, at):
        view = _view(persona.reader, trait, turns)
        if (mark := marks.get(trait.fact.id)) and mark.reason == "replaced":
            view["outdated"] = mark.view
        reply[_SECTIONS.get(trait.facet, "other")].append(view)
    if arguments.timeline:
        reply["timeline"] = _timeline(persona, turns, at)
    if arguments.format == "markdown":
        reply["markdown"] = persona_card(reply)
    return reply


def persona_check(call: Call, arguments: PersonaCheckArguments) -> PersonaCheckReply:
    scope = call.scope(arguments)
    persona = _load(call, arguments.entity, scope, has_past=False)
    if not persona.exists:
        raise _unknown()
    entity, settings = persona.entity, persona.reader.space.settings
    draft = Utterance(arguments.draft, entity.name, "user", to_datetime(persona.now), entity.name)
    claims = extract_by_rules(settings, draft)
    found = clashes(entity, held_at(persona.traits, persona.now), claims, settings)
    presenter = Presenter(arguments.is_detailed, scope)
    return {
        "ok": True,
        "detail": arguments.detail,
        "conflicts": [
            {
                "fact": presenter.fact(clash.trait.fact),
                "text": clash.trait.fact.text,
                "quote": clash.claim.quote,
                "cause": clash.cause,
            }
            for clash in found
        ],
        "statements": len(claims),
        "truncated": persona.is_cut,
    }


def _unknown() -> NotFound:
    return NotFound("entity: there is no such entity in this scope. Find its name by search.")


def _load(call: Call, name: str, scope: Scope, *, has_past: bool) -> _Persona:
    reader = Reader.open(call.app, call.owner, lambda hasher: name_keys(hasher, [name]))
    [entity] = reader.named([name])
    if entity is None or not is_visible(entity.layers, scope):
        node = Node.of(name)
        speaker = Entity.new(reader.hasher.entity(node.iri), node)
        return _Persona(reader, speaker, [], call.app.clock(), is_cut=False, exists=False)

    def read(fact_ranges: list[FactRange]) -> Page[Statement]:
        return walk(reader, fact_ranges, lambda f: has_past or f.is_live(scope), limit=_FACTS_READ)

    # Apart, so that many facts about the entity cannot crowd out its own.
    fact_ranges = [current_ranges(entity, "outgoing"), current_ranges(entity, "incoming")]
    pages = parallel_map(read, [*fact_ranges, retired_ranges(entity) if has_past else []])
    facts = list({fact.id: fact for page in pages for fact in page.items}.values())
    steps = (step for fact in facts for twin in fact.twins for step in twin.changes)
    successors = reader.statements((s.successor for s in steps if s.successor), retired=True)
    twins = [twin for fact in (*facts, *successors) for twin in fact.twins]
    reader.fetch(Note.key_of(s.note) for twin in twins for s in twin.sources if s.note)
    # Another container's clock may be ahead of ours, and its write must still show.
    now = max([call.app.clock(), *(twin.rev for twin in twins)])
    traits = traits_of(reader.graph, entity, facts, scope)
    return _Persona(reader, entity, traits, now, any(page.next_cursor for page in pages))


def _turns(persona: _Persona, scope: Scope, at: int) -> Mapping[Entity, list[Transition]]:
    reader, entity = persona.reader, persona.entity
    others = {trait.other for trait in persona.traits if trait.other}
    if not others:
        return {}

    def latest(name: str) -> list[Note]:
        start = Position(0, sortable(at + 1)).cursor()
        return listed(reader, name, Note, limit=_NOTES_READ, cursor=start, descending=True).items

    spoken = (Topic.of(reader.hasher, "speaker", n).id for n in entity.all_names[:_NAMES_FOLLOWED])
    read = {
        note.place: note for page in parallel_map(latest, [NOTE_LIST, *spoken]) for note in page
    }
    notes = [read[place] for place in sorted(read) if read[place].is_live(scope)]
    return relationships.turns(entity, others, notes)


def _view(reader: Reader, trait: Trait, turns: Mapping[Entity, Sequence[Transition]]) -> TraitView:
    fact, period = trait.fact, trait.period
    sources = (source for twin in fact.twins for source in twin.sources)
    view: TraitView = {
        "id": fact.iri,
        "text": fact.text,
        "p": fact.predicate.name,
        "o": fact.object_text,
        "evidence": [_quote(reader, each.note, each.quote) for each in sources if each.note],
    }
    if period.start is not None:
        view["since"] = format_instant(period.start)
    if period.end is not None:
        view["until"] = format_instant(period.end)
    if trait.other:
        view["party"] = trait.other.name
        view["state"] = "neutral"
        for turn in turns[trait.other][-1:]:
            view["state"] = turn.state
            view["stateEvidence"] = _quote(reader, turn.note.id, turn.quote)
    return view


def _quote(reader: Reader, note_id: str, quote: str | None) -> QuoteView:
    note = reader.get(Note.key_of(note_id))
    if note is None or note.forgotten_at is not None:
        return {"note": NOTE_PREFIX + note_id, "forgotten": True}
    return {"note": note.iri, "quote": quote or ""}


def _timeline(
    persona: _Persona, turns: Mapping[Entity, Sequence[Transition]], at: int
) -> list[EventView]:
    events = timeline.events(persona.reader.graph, persona.entity, persona.traits, turns)
    return [
        {
            "at": format_instant(event.at),
            "change": event.change,
            "text": event.text,
            "id": event.iri,
            "importance": event.importance,
        }
        for event in events
        if event.at <= at
    ]
