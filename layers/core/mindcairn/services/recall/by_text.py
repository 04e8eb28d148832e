"""`recall` by text: keywords alone, so it needs no provider and teaches nothing."""

from mindcairn.domain.ranking.keywords import KeywordScorer
from mindcairn.domain.ranking.query import Query
from mindcairn.domain.ranking.signals import indexed_standing
from mindcairn.domain.record_types import split_ref
from mindcairn.services.app import Call
from mindcairn.services.backlog import Backlog
from mindcairn.services.concurrency import together
from mindcairn.services.nomination import nominate
from mindcairn.services.reader import Reader
from mindcairn.services.recall import findings
from mindcairn.services.recall.findings import Context, Eligibility, Finding
from mindcairn.shapes.arguments import instant_of
from mindcairn.shapes.presenting import Presenter
from mindcairn.shapes.recall import RecallArguments, RecallReply


def recall_text(call: Call, arguments: RecallArguments) -> RecallReply:
    scope, query = call.scope(arguments), Query.of(arguments.text or "")
    is_eligible = Eligibility(scope, instant_of(arguments.effective_at))
    reader, backlog = together(
        lambda: Reader.open(call.app, call.owner), lambda: Backlog.read(call.app, call.owner)
    )
    nominees = nominate(reader, backlog, query, is_eligible.filter())

    scorer = KeywordScorer(query, nominees.counts)
    relevance, estimates = {}, {}
    for document in nominees.documents.values():
        if score := scorer.match(document).score:
            fact_id = split_ref(document.id)[1]
            relevance[fact_id], estimates[fact_id] = score, score * indexed_standing(document)
    confirmed = findings.confirm(reader, estimates, is_eligible, arguments.limit)
    context = Context(reader, confirmed.values(), scope)
    found = findings.best_first(
        Finding(statement, relevance[fact_id] * context.standing_of(statement), ["keyword"])
        for fact_id, statement in confirmed.items()
    )

    reply = findings.blank_reply(arguments, "text", scope)
    if nominees.degraded:
        reply["degraded"] = nominees.degraded
    presenter = Presenter(arguments.is_detailed, scope)
    return findings.ranked_reply(reply, presenter, found, context, arguments.limit)
