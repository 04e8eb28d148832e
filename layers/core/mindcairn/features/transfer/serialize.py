"""Records as lines. Ids are salted by their space, so a line names a fact by what it says."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from mindcairn.domain import limits, vocabulary
from mindcairn.domain.assertions import Assertion
from mindcairn.domain.entities import Entity
from mindcairn.domain.facts import Address, Change, Fact, Literal, is_fact_id
from mindcairn.domain.instants import SECOND, Interval, format_instant
from mindcairn.domain.names import Kind, Node
from mindcairn.domain.note_versions import NoteVersion
from mindcairn.domain.notes import NOTE_PREFIX, ExtractionRecord, Note
from mindcairn.domain.proposals import PROPOSAL_PREFIX, Proposal
from mindcairn.domain.records import Tracked
from mindcairn.engine.reader import Reader
from mindcairn.features.admin.schemas import settings_view
from mindcairn.features.transfer.lines import FORMAT, VERSION

Json = dict[str, Any]


def header(reader: Reader, instant: int) -> Json:
    return {
        "type": "header",
        "format": FORMAT,
        "version": VERSION,
        "space": reader.owner.space,
        "exportedAt": format_instant(instant),
        "settings": settings_view(reader.space.settings),
    }


def describe(reader: Reader, records: Sequence[Tracked]) -> list[Json | None]:
    """A line for each record, or None if another line says it or what it rests on is gone."""
    _load(reader, records)
    return [SERIALIZERS[type(record)](reader, record) for record in records]


def _load(reader: Reader, records: Sequence[Tracked]) -> None:
    linked = [id_ for record in records for id_ in _fact_ids(record) if is_fact_id(id_)]
    stated = [*linked, *(record.id for record in records if isinstance(record, Fact))]
    aliases = [alias.id for each in records if isinstance(each, Entity) for alias in each.aliases]
    entities = [*aliases, *(id_ for fact_id in stated for id_ in Address.of(fact_id).entities)]
    reader.fetch(
        [
            *(key for id_ in linked for key in Fact.keys_of(id_)),
            *map(Entity.key_of, entities),
            *(ExtractionRecord.key_of(record.id) for record in records if isinstance(record, Note)),
        ]
    )
    reader.catch_retiring(linked)


def _fact_ids(record: Tracked) -> list[str]:
    if isinstance(record, Fact):
        successors = (change.successor for change in record.changes if change.successor)
        return [*record.supersedes, *record.contradicts, *successors]
    if isinstance(record, Proposal):
        return [*record.action.targets, *(record.decision.facts if record.decision else ())]
    return []


def _entity(reader: Reader, entity: Entity) -> Json | None:
    if entity.redirect is not None:
        return None
    aliases = [
        _named(stub) | _some(unifiedAt=_time(stub.unified_at) if alias.holds_facts else None)
        for alias in entity.aliases
        if (stub := reader.graph.stored_entity(alias.id))
    ]
    return {
        "type": "entity",
        **_named(entity),
        "kind": entity.kind.value,
        "scope": entity.layers,
        **_some(labels=entity.labels, aliases=aliases, weight=entity.weight),
    }


def _note(reader: Reader, note: Note) -> Json:
    extracted = reader.get(ExtractionRecord.key_of(note.id)) or ExtractionRecord(note=note.id)
    local = note.local_time.isoformat()
    fraction = format_instant(note.occurred_at % SECOND)[19:-1]
    return {
        "type": "note",
        "id": note.iri,
        **_wording(NoteVersion.of(note)),
        "occurredAt": local[:19] + fraction + local[19:].replace("+00:00", "Z"),
        "recordedAt": format_instant(note.arrived_at),
        "lane": note.lane,
        "scope": note.layers,
        **_some(
            position=note.position,
            speaker=note.speaker,
            role=note.role,
            conversation=note.conversation,
            version=note.version,
            source=note.source,
            forgottenAt=_time(note.forgotten_at),
            forgottenBecause=note.forgotten_because,
            nearCopyOf=extracted.near_copy_of and NOTE_PREFIX + extracted.near_copy_of,
            extract=note.needs_work and note.wants_extraction and not extracted.covers(note),
        ),
    }


def version_line(version: NoteVersion) -> Json:
    note = NOTE_PREFIX + version.note
    return {"type": "version", "note": note, "version": version.number, **_wording(version)}


def _wording(version: NoteVersion) -> Json:
    times = {"expiresAt": _time(version.expires_at), "updatedAt": _time(version.updated_at)}
    return {
        "content": version.content,
        "author": asdict(version.author),
        **_some(tags=version.tags, **times),
        **({} if version.metadata is None else {"metadata": json.loads(version.metadata)}),
    }


def _proposal(reader: Reader, proposal: Proposal) -> Json | None:
    action, decision = proposal.action, proposal.decision
    targets = _links(reader, action.targets)
    if action.tool != "write" and not targets:
        return None
    line: Json = {
        "type": "proposal",
        "id": proposal.iri,
        "status": proposal.standing.value,
        "tool": action.tool,
        "openedAt": format_instant(proposal.opened_at),
        "evidence": [
            {"author": asdict(item.author), **_quoted(item.note, item.quote, item.confidence)}
            for item in proposal.evidence
        ],
        **_some(facts=[*map(_claim, action.assertions)], targets=targets, reason=action.reason),
    }
    if action.scope is not None:
        line["scope"] = action.scope
    if revision := action.revision:
        line["revision"] = _some(
            spike=revision.spike, replacesEffective=revision.replaces_effective
        )
    if decision:
        line["decision"] = {
            "author": asdict(decision.author),
            "at": format_instant(decision.at),
            **_some(reason=decision.reason, facts=_links(reader, decision.facts)),
        }
    return line


def _fact(reader: Reader, fact: Fact) -> Json | None:
    if (link := _link(reader, fact)) is None:
        return None
    sources = [
        {"proposal": PROPOSAL_PREFIX + source.proposal}
        | _quoted(source.note, source.quote, source.confidence)
        for source in fact.sources
    ]
    return {
        "type": "fact",
        **link,
        "scope": fact.layers,
        "changes": [_change(reader, change) for change in fact.changes],
        **_some(
            spike=fact.spike,
            weight=fact.weight,
            supersedes=_links(reader, fact.supersedes),
            contradicts=_links(reader, fact.contradicts),
            sources=sources,
        ),
    }


def _change(reader: Reader, change: Change) -> Json:
    successor = next(iter(_links(reader, [change.successor or ""])), None)
    return {
        "at": format_instant(change.at),
        "episode": change.episode,
        "tool": change.tool,
        "author": asdict(change.author),
        **_some(added=change.added, removed=change.removed, successor=successor),
        **({} if change.left is None else {"left": change.left}),
        **({} if change.reason is None else {"reason": change.reason}),
    }


def _links(reader: Reader, fact_ids: Iterable[str]) -> list[Json]:
    facts = filter(None, map(reader.graph.fact, fact_ids))
    return [link for fact in facts if (link := _link(reader, fact))]


def _link(reader: Reader, fact: Fact) -> Json | None:
    """Under the entities that it is stored with, so that twins stay twins."""
    stored, address = reader.graph.stored_entity, fact.address
    subject, predicate = stored(address.subject), stored(address.predicate)
    object_ = fact.literal or stored(address.object)
    if subject is None or predicate is None or object_ is None:
        return None
    triple = _triple(subject, predicate, object_, fact.effective)
    return {"id": fact.iri, **triple, **_some(retiredAt=_time(fact.retired_at))}


def _claim(claim: Assertion) -> Json:
    triple = _triple(claim.subject, claim.predicate, claim.object, claim.effective)
    return triple | _some(spike=claim.spike, contradicts=claim.contradicts)


def _triple(
    s: Entity | Node, p: Entity | Node, o: Entity | Node | Literal, effective: Interval | None
) -> Json:
    fits = len(p.name.encode()) <= limits.NAME_BYTES
    is_plain = fits and vocabulary.predicate(p.name).iri == p.iri
    triple = {
        "s": _node(s),
        "p": p.name if is_plain else {"iri": p.iri},
        "o": asdict(o) if isinstance(o, Literal) else _node(o),
    }
    if effective is not None:
        triple["effective"] = _some(**{"from": _time(effective.start), "to": _time(effective.end)})
    return triple


def _node(node: Entity | Node) -> Json:
    labels, aliases = (node.labels, node.aliases) if isinstance(node, Node) else ((), ())
    if node.kind is not Kind.ELEMENT and Node.of(iri=node.iri, labels=labels).kind is not node.kind:
        labels = (node.kind.value, *labels)
    return _named(node) | _some(labels=labels, aliases=aliases)


def _named(node: Entity | Node) -> Json:
    """Only a name that its IRI implies can be past the limit."""
    fits = len(node.name.encode()) <= limits.NAME_BYTES
    return {"iri": node.iri, **({"name": node.name} if fits else {})}


def _quoted(note_id: str | None, quote: str | None, confidence: float) -> Json:
    return {**_some(note=note_id and NOTE_PREFIX + note_id, quote=quote), "confidence": confidence}


def _time(instant: int | None) -> str | None:
    return None if instant is None else format_instant(instant)


def _some(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value}


SERIALIZERS: Mapping[type[Tracked], Callable[[Reader, Any], Json | None]] = {
    Entity: _entity,
    Note: _note,
    Proposal: _proposal,
    Fact: _fact,
}
