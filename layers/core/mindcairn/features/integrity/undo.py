"""`undo`: reverses an episode by a new one, or says what is in the way."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from mindcairn.domain import facts
from mindcairn.domain.access import Role
from mindcairn.domain.draft import Draft
from mindcairn.domain.entities import Entity
from mindcairn.domain.episodes import Episode, Step
from mindcairn.domain.erasures import ERASE
from mindcairn.domain.errors import NotFound, PreconditionFailed, TooLarge
from mindcairn.domain.facts import Fact
from mindcairn.domain.generations import UNDO, restoration_of
from mindcairn.domain.names import EPISODE_PREFIX
from mindcairn.domain.note_versions import NoteVersion
from mindcairn.domain.notes import Note
from mindcairn.domain.proposals import Proposal
from mindcairn.domain.record_types import ids_of, keys_of, split_ref
from mindcairn.domain.records import Audited
from mindcairn.domain.spaces import Settings, Space
from mindcairn.domain.undo import preconditions
from mindcairn.domain.undo.preconditions import erased
from mindcairn.domain.undo.reverse import Effect, reverse
from mindcairn.domain.undo.traces import Origin, Trace, matters, tool_behind
from mindcairn.engine.app import Call
from mindcairn.engine.arguments import bare_id
from mindcairn.engine.jobs import wake_worker
from mindcairn.engine.ports import read_all
from mindcairn.engine.reader import Reader
from mindcairn.engine.replies import receipt
from mindcairn.engine.tenants import read_tenant
from mindcairn.engine.transaction import Decide, Intent, MutationResult, mutate
from mindcairn.features.integrity.schemas import EffectView, UndoArguments, UndoReply
from mindcairn.features.notes.update import load_for_update
from mindcairn.indexing.reindex import begin_edition

_MOST_LATER_CHANGES = 500  # Of one record. Each is a round trip.
_MOST_FACTS_CHECKED = 5000

_Later = list[tuple[Episode, Step]]


@dataclass(frozen=True, slots=True)
class Undone:
    origin: Origin
    effects: tuple[Effect, ...]
    has_more: bool = False
    jobs: tuple[str, ...] = ()


def undo(call: Call, arguments: UndoArguments) -> UndoReply:
    intent = replace(Intent.of(call, UNDO, arguments), is_dry_run=arguments.dry_run)
    key = Episode.key_of(bare_id(arguments.episode, EPISODE_PREFIX))

    def plan(reader: Reader) -> Decide[Undone]:
        episode = reader.get(key)
        if episode is None or not episode.steps:
            raise NotFound("episode: there is no such episode. Each change's reply names its own.")
        return _plan(call, reader, episode, is_dry_run=arguments.dry_run)

    parts: list[MutationResult[Undone]] = []
    while not parts or parts[-1].outcome.has_more:
        parts.append(mutate(intent.part(len(parts)), Undone, plan, first=lambda _: [key]))
    last = parts[-1]
    if not arguments.dry_run:
        wake_worker(call.app, call.owner, last.outcome.jobs)
    reply = receipt(UndoReply, last, arguments)
    reply["dryRun"] = arguments.dry_run
    reply["episodes"] = [part.episode.iri for part in parts if part.episode]
    reply["changes"] = _views(last.reader, [e for part in parts for e in part.outcome.effects])
    return reply


def _plan(call: Call, reader: Reader, episode: Episode, *, is_dry_run: bool) -> Decide[Undone]:
    if episode.tool == ERASE:
        raise PreconditionFailed(f"{episode.iri} is an erasure, and that is for good.")
    left = preconditions.outstanding(episode, trace(reader, episode))
    preconditions.require_no_review(left, reader.space.settings)
    defaults = Settings()
    if any(isinstance(each.record, Space) for each in left):
        call.principal.require(Role.ADMIN, call.space)
        defaults = read_tenant(call.app, call.owner.tenant).settings_for(call.space)
    _load_surroundings(reader, episode, left)
    reshaped = _reshaped(left)
    neighbours = _facts_around(reader, reshaped)
    reason = f"Undoes {episode.iri}."

    def apply(draft: Draft, traces: Sequence[Trace]) -> list[Effect]:
        effects = reverse(draft, traces, reason, defaults)
        refs = [effect.ref for effect in effects]
        preconditions.require_closure(draft, [*ids_of(Fact, refs), *neighbours], set(refs))
        for entity in reshaped:
            draft.hold(entity)
        return effects

    def decide(draft: Draft) -> Undone:
        part = left if is_dry_run else preconditions.next_part(left)
        if has_more := len(part) < len(left):  # What cannot all be done is not begun.
            apply(Draft(reader.records, reader.hasher, draft.stamp), left)
        effects = apply(draft, part)
        space = draft.get(Space.key_of()) or reader.space
        is_stale = space.settings.embed_content != reader.space.settings.embed_content
        jobs = (begin_edition(draft, space),) if is_stale else ()
        return Undone(Origin.of(episode), tuple(effects), has_more, jobs)

    return decide


def trace(reader: Reader, episode: Episode) -> list[Trace]:
    origin = Origin.of(episode)
    steps = [step for step in episode.steps if matters(origin, step)]
    reader.fetch(key for step in steps for key in keys_of(step.ref))
    lineages = [_generations(reader, episode, step.ref) for step in steps]
    later = _later(reader, episode, lineages)
    tool = tool_behind(origin, [line[-1] for line in lineages])
    return [
        Trace(origin, tool, step, line[-1], [c for g in reversed(line) for c in later[g.ref]])
        for step, line in zip(steps, lineages, strict=True)
    ]


def _generations(reader: Reader, episode: Episode, ref: str) -> list[Audited]:
    record = reader.by_ref([ref]).get(ref)
    if not isinstance(record, Audited):
        raise erased(episode)
    if isinstance(record, Fact) and (next_id := restoration_of(record, episode.at)):
        return [record, *_generations(reader, episode, f"{Fact.TYPE}/{next_id}")]
    return [record]


def _later(reader: Reader, episode: Episode, lineages: list[list[Audited]]) -> dict[str, _Later]:
    """A first generation is followed back to the episode, and any other to its own beginning."""
    firsts = {line[0].ref for line in lineages}
    heads = {record.ref: record.episode for line in lineages for record in line}
    later: defaultdict[str, _Later] = defaultdict(list)
    for _ in range(_MOST_LATER_CHANGES + 1):
        heads = {ref: head for ref, head in heads.items() if head != episode.id}
        if not heads:
            return later
        reader.fetch(Episode.key_of(head) for head in heads.values() if head)
        for ref, head in list(heads.items()):
            found = reader.get(Episode.key_of(head)) if head else None
            step = next((step for step in found.steps if step.ref == ref), None) if found else None
            # A trace that ends early is of a record that was erased and then made again.
            if found is None or step is None or (step.previous is None and ref in firsts):
                raise erased(episode)
            later[ref].append((found, step))
            heads[ref] = episode.id if step.previous is None else step.previous
    raise TooLarge(
        f"What {episode.iri} changed has been changed over {_MOST_LATER_CHANGES} times since, "
        "which is too far back to undo."
    )


def _load_surroundings(reader: Reader, episode: Episode, traces: Sequence[Trace]) -> None:
    fact_ids = [each.record.id for each in traces if isinstance(each.record, Fact)]
    entity_ids = {id_ for fact_id in fact_ids for id_ in facts.Address.of(fact_id).entities}
    if None in reader.entities(entity_ids):
        raise preconditions.erased(episode)
    reader.load_facts(fact_ids)
    for field, record_type in (("aliases", Entity), ("sources", Proposal)):
        removed = (id_ for each in traces for id_ in each.step.diff.get(field, [()])[0])
        reader.fetch(map(record_type.key_of, removed))
    for each in traces:
        if isinstance(note := each.record, Note) and "version" in each.fields:
            earlier = reader.get(NoteVersion.key_of(note.id, each.before("version")))
            load_for_update(reader, note, earlier.applied_to(note) if earlier else note)


def _reshaped(traces: Sequence[Trace]) -> list[Entity]:
    """The entities whose facts may lose sight of them. Those that stay global orphan none."""
    entities = [(t, t.record) for t in traces if isinstance(t.record, Entity)]
    moved = [(t, entity) for t, entity in entities if t.fields & {"layers", "redirect", "aliases"}]
    is_layered = any(t.members_before("layers") or entity.layers for t, entity in moved)
    is_reshaping = any(t.fields & {"layers", "redirect"} for t, _ in moved)
    return [entity for _, entity in moved] if is_layered and is_reshaping else []


def _facts_around(reader: Reader, entities: Sequence[Entity]) -> list[str]:
    read = partial(read_all, reader.app.store, reader.owner)
    found: set[str] = set()
    for member in {member for entity in entities for member in entity.member_ids}:
        found.update(f.id for f in islice(read(facts.outgoing(member)), _MOST_FACTS_CHECKED + 1))
        found.update(
            p.target for p in islice(read(facts.incoming(member)), _MOST_FACTS_CHECKED + 1)
        )
        if len(found) > _MOST_FACTS_CHECKED:
            raise TooLarge(
                f"This would change the layers of entities with over {_MOST_FACTS_CHECKED:,} "
                "facts, which is too many to check."
            )
    reader.load_facts(found)
    return sorted(found)


def _views(reader: Reader, effects: Sequence[Effect]) -> list[EffectView]:
    refs = [effect.ref for effect in effects if effect.effect != "kept"]
    records = reader.by_ref(refs)
    reader.load_facts(ids_of(Fact, refs), retired=True)
    views = []
    for each in effects:
        if record := records.get(each.ref):
            view: EffectView = {"kind": split_ref(each.ref)[0], "effect": each.effect}
            if isinstance(record, Fact | Entity | Note | Proposal):
                view["id"] = record.iri
            if isinstance(record, Entity):
                view["text"] = record.name
            elif isinstance(record, Fact) and (statement := reader.graph.statement(record.id)):
                view["text"] = statement.text
            if each.not_restored:
                view["notRestored"] = list(each.not_restored)
            views.append(view)
    return views
