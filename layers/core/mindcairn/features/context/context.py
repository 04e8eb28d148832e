"""`context`: what belongs in the prompt for one turn. It needs no review and no language model."""

from collections.abc import Sequence
from dataclasses import replace
from zoneinfo import ZoneInfo

from mindcairn.domain import wording
from mindcairn.domain.notes import DEFAULT_USER, Topic
from mindcairn.domain.ranking.budget import tokens
from mindcairn.domain.ranking.query import Query
from mindcairn.domain.text import is_stop_term, terms
from mindcairn.engine.app import Call
from mindcairn.engine.concurrency import run_parallel
from mindcairn.engine.reader import name_keys
from mindcairn.features.context.layout import lay_out
from mindcairn.features.context.related import RECIPE, Related, find_related, query_text
from mindcairn.features.context.schemas import ContextArguments, ContextReply, Only
from mindcairn.features.context.user import User, find_user
from mindcairn.indexing.freshness import is_index_current
from mindcairn.retrieval.ranked_search import prepare
from mindcairn.retrieval.space_search import Found, SpaceSearch


def context(call: Call, arguments: ContextArguments) -> ContextReply:
    text, budget = query_text(arguments.text or ""), arguments.max_tokens
    only, name = arguments.only or Only.model_validate({}), arguments.speaker or DEFAULT_USER
    time_zone = ZoneInfo(arguments.time_zone) if arguments.time_zone else None

    def open_space(space: str) -> SpaceSearch:
        scope = call.scope(arguments)
        source = SpaceSearch.open(
            call, space, scope, only, only.kinds, lambda hasher: name_keys(hasher, [name])
        )
        if conversation := only.except_conversation:
            topic = Topic.of(source.reader.hasher, "conversation", conversation)
            source.note_filter = replace(source.note_filter, without=frozenset({topic.id}))
        return replace(source, is_for_a_prompt=True)

    sources, query, embedding = prepare(call, arguments.spaces, open_space, text, RECIPE)
    user, related, is_current = run_parallel(
        lambda: find_user(sources, arguments.speaker, budget if arguments.profile else 0),
        lambda: find_related(sources, query, embedding, budget, time_zone) if text else Related(),
        lambda: is_index_current(call.app),
    )
    related = replace(related, results=_not_misleading(related.results, user, query))
    markdown, lines = lay_out(user, related, query, budget)
    reply: ContextReply = {
        "ok": True,
        "detail": arguments.detail,
        "markdown": markdown,
        "sources": list(dict.fromkeys(line["id"] for line in lines)),
    }
    if arguments.is_detailed:
        reply |= {"lines": lines, "tokens": tokens(markdown)}
    if degraded := sorted(
        user.degraded.union(related.degraded, () if is_current else ["index_rebuild"])
    ):
        reply["degraded"] = degraded
    return reply


def _not_misleading(results: Sequence[Found], user: User, query: Query) -> list[Found]:
    """Without what tells of someone else as "I" or "you", or repeats an outdated turn."""
    others = {each.record.id for each in results if user.mistakes_for_own(each, query)}
    outdated = {each.record.id: each.text for each in results if each.is_wholly_outdated}

    def is_misleading_reply(found: Found) -> bool:
        hints = found.document.hints
        if not (hints.is_machine and hints.earlier):
            return False
        if hints.earlier[0] in others:
            return not _share_a_word(found.text, user.name)
        is_echo = _share_a_word(found.text, outdated.get(hints.earlier[0], ""))
        return is_echo and not wording.asks_about_the_assistant(query.as_asked)

    return [r for r in results if r.record.id not in others and not is_misleading_reply(r)]


def _share_a_word(one: str, other: str) -> bool:
    return bool(other) and not all(map(is_stop_term, set(terms(one)).intersection(terms(other))))
