"""`recall_semantic`: keywords, vectors and trails, and then the facts one hop from the best."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from mindcairn.domain import trails
from mindcairn.domain.documents import Embedding
from mindcairn.domain.entities import Entity, label_list
from mindcairn.domain.errors import Contention, Unavailable
from mindcairn.domain.graph import Statement
from mindcairn.domain.indexing import entity_facet
from mindcairn.domain.instants import MICROSECOND
from mindcairn.domain.outbox import OutboxItem
from mindcairn.domain.ranking import signals
from mindcairn.domain.ranking.evidence import Evidence, weigh
from mindcairn.domain.ranking.query import Query
from mindcairn.domain.record_types import ids_of
from mindcairn.domain.records import Guard, Put
from mindcairn.domain.trails import NearTrail, Trail
from mindcairn.services.app import Call
from mindcairn.services.backlog import Backlog
from mindcairn.services.concurrency import each, together
from mindcairn.services.directory import listed
from mindcairn.services.nomination import Nominees, embed_query, nominate
from mindcairn.services.reader import Reader
from mindcairn.services.recall import findings
from mindcairn.services.recall.findings import Context, Eligibility, Finding
from mindcairn.services.walking import current_strands, walk
from mindcairn.shapes.arguments import instant_of
from mindcairn.shapes.presenting import Presenter, endpoints_of
from mindcairn.shapes.recall import RecallReply, SemanticArguments

_ANCHORS = 16
_NEIGHBOURS = 16
_ENTITIES_IN_A_FILTER = 200


def recall_semantic(call: Call, arguments: SemanticArguments) -> RecallReply:
    app, scope, limit = call.app, call.scope(arguments), arguments.limit
    query = Query.of(arguments.text)
    is_eligible = Eligibility(
        scope, instant_of(arguments.effective_at), frozenset(arguments.labels)
    )
    reader, backlog, embedding = together(
        lambda: Reader.open(app, call.owner),
        lambda: Backlog.read(app, call.owner),
        lambda: embed_query(app, arguments.text),
    )
    filter_ = is_eligible.filter(*_label_facets(reader, arguments.labels))
    nominees = nominate(reader, backlog, query, filter_, embedding)
    near = near_trails(reader, nominees, embedding)

    evidence = weigh(query, nominees.documents.values(), nominees.counts, nominees.cosines, near)
    estimates = {fact_id: each.estimate for fact_id, each in evidence.items()}
    confirmed = findings.confirm(reader, estimates, is_eligible, limit)
    context = Context(reader, confirmed.values(), scope)
    weighed = {statement.id: evidence[fact_id] for fact_id, statement in confirmed.items()}
    found = findings.best_first(
        Finding(fact, weighed[fact.id].value * context.standing_of(fact), weighed[fact.id].via)
        for fact in confirmed.values()
    )
    if embedding:
        strong = [each.statement for each in found if weighed[each.statement.id].is_strong]
        teach(reader, near, strong, embedding, is_eligible)
    found = findings.best_first([*found, *_neighbours(reader, found, weighed, is_eligible, limit)])

    reply = findings.blank_reply(arguments, "semantic", scope)
    if degraded := nominees.degraded + ([] if embedding else ["embeddings"]):
        reply["degraded"] = degraded
    presenter = Presenter(arguments.is_detailed, scope)
    return findings.ranked_reply(reply, presenter, found, context, limit)


def _label_facets(reader: Reader, labels: Sequence[str]) -> list[frozenset[str]]:
    """Rare labels must filter inside the search. Common ones are sure to be among its results."""
    limit = _ENTITIES_IN_A_FILTER // max(len(labels), 1)
    pages = each(lambda label: listed(reader, label_list(label), Entity, limit=limit), labels)
    ids = {id_ for page in pages for entity in page.items for id_ in entity.member_ids}
    if not pages or any(page.next_cursor for page in pages) or len(ids) > 1000:
        return []
    return [frozenset(map(entity_facet, ids))]


def near_trails(reader: Reader, nominees: Nominees, query: Embedding | None) -> list[NearTrail]:
    if query is None:
        return []
    trail_ids = ids_of(Trail, (document.id for document in nominees.trails))
    stored = reader.get_all([Trail.key_of(trail_id) for trail_id in trail_ids])
    return trails.admit(stored, query, reader.app.clock())


def teach(
    reader: Reader,
    near: Sequence[NearTrail],
    strong: Sequence[Statement],
    query: Embedding,
    is_eligible: Eligibility,
) -> None:
    """Refreshes the trails that led somewhere, and teaches one the strong matches."""
    app, graph = reader.app, reader.graph
    reader.load_facts(fact_id for each in near for fact_id in each.trail.facts)
    useful = {e.trail.id for e in near if any(map(is_eligible, graph.statements(e.trail.facts)))}
    now = max([app.clock(), *(each.trail.rev + MICROSECOND for each in near)])
    changed = trails.learn(
        near,
        useful=useful,
        facts=trails.lesson(strong),
        query=query,
        new_id=secrets.token_hex(8),
        now=now,
        lifetime=app.trail_lifetime,
    )
    if changed:
        outbox = OutboxItem(id=secrets.token_hex(8), rev=now, refs=(*(t.ref for t in changed),))
        puts = [Put(replace(trail, rev=now), Guard(trail.rev)) for trail in changed]
        with suppress(Contention, Unavailable):  # A lesson missed is no reason to fail a read.
            app.store.commit(reader.owner, [*puts, Put(outbox)])


def _neighbours(
    reader: Reader,
    found: Sequence[Finding],
    weighed: dict[str, Evidence],
    is_eligible: Eligibility,
    limit: int,
) -> list[Finding]:
    """Facts that share an entity with an anchor. Those that could not make the cut are not read."""
    cut = found[limit].score if len(found) > limit else 0
    values = [(weighed[each.statement.id].anchor_value, each.statement) for each in found]
    values.sort(key=lambda pair: (-pair[0], pair[1].id))
    anchors = [pair for pair in values[:_ANCHORS] if signals.context_value(pair[0], 1, 1) > cut]
    ends = endpoints_of(anchor for _, anchor in anchors)
    pages = each(
        lambda e: walk(reader, current_strands(e), is_eligible, limit=_NEIGHBOURS + 1), ends
    )
    touching = {end.id: page.items for end, page in zip(ends, pages, strict=True)}

    best: dict[str, Finding] = {}
    for value, anchor in anchors:
        degrees: defaultdict[str, list[int]] = defaultdict(list)
        candidates: dict[str, Statement] = {}
        for end in anchor.endpoints:
            others = [other for other in touching[end.id] if other.id != anchor.id]
            for other in others[:_NEIGHBOURS]:
                candidates[other.id] = other
                degrees[other.id].append(len(others))
        sorts = Counter(other.predicate.id for other in candidates.values())
        for other in candidates.values():
            score = signals.context_value(value, min(degrees[other.id]), sorts[other.predicate.id])
            if other.id not in weighed and (other.id not in best or best[other.id].score < score):
                best[other.id] = Finding(other, score, ["context"])
    return list(best.values())
