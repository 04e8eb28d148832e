"""`recall` by `labels`: the facts of labelled entities, or the catalog of the vocabulary."""

from collections.abc import Sequence

from mindcairn.domain.entities import Entity, label_list
from mindcairn.domain.graph import Statement, built_ins
from mindcairn.domain.layers import is_visible
from mindcairn.domain.names import Kind
from mindcairn.services.app import Call
from mindcairn.services.concurrency import each
from mindcairn.services.directory import listed
from mindcairn.services.paging import Page, page_of
from mindcairn.services.reader import Reader
from mindcairn.services.recall import findings
from mindcairn.services.recall.findings import Context, Eligibility, Finding
from mindcairn.services.walking import current_strands, walk
from mindcairn.shapes import presenting
from mindcairn.shapes.arguments import instant_of
from mindcairn.shapes.presenting import Presenter
from mindcairn.shapes.recall import RecallArguments, RecallReply

# Both modes sort all that they read, so what they read is bounded.
_CATALOG_ENTRIES = 2000
_ENTITIES = 200
_FACTS = 1000


def recall_catalog(call: Call, arguments: RecallArguments) -> RecallReply:
    reader = Reader.open(call.app, call.owner)
    kinds = [kind for kind in Kind if kind in (arguments.labels or ())]
    pages = each(
        lambda kind: listed(reader, label_list(kind), Entity, limit=_CATALOG_ENTRIES), kinds
    )
    known = {**built_ins(reader.hasher), **{e.id: e for page in pages for e in page.items}}
    entries = [entity for entity in known.values() if entity.kind in kinds]
    entries.sort(key=lambda entity: (kinds.index(entity.kind), entity.name, entity.iri))
    page = page_of(entries, arguments.limit, arguments.cursor)

    scope = call.scope(arguments)
    presenter = Presenter(arguments.is_detailed, scope)
    reply = findings.blank_reply(arguments, "catalog", scope)
    reply["nodes"] = [{**presenter.recalled_node(e), "labels": [e.kind.value]} for e in page.items]
    if arguments.is_detailed:
        reply["handles"] = presenting.handles(nodes=(entity.iri for entity in page.items))
    return _paged(reply, page.next_cursor, is_cut=any(each.next_cursor for each in pages))


def recall_labels(call: Call, arguments: RecallArguments) -> RecallReply:
    scope, labels = call.scope(arguments), sorted(set(arguments.labels or ()))
    is_eligible = Eligibility(scope, instant_of(arguments.effective_at), frozenset(labels))
    reader = Reader.open(call.app, call.owner)
    statements, is_cut = _labelled_facts(reader, labels, is_eligible)
    context = Context(reader, statements, scope)
    statements.sort(key=lambda fact: (-context.grade_of(fact), -fact.effective_weight, fact.id))
    page = page_of(statements, arguments.limit, arguments.cursor)

    reply = findings.ranked_reply(
        findings.blank_reply(arguments, "labels", scope),
        Presenter(arguments.is_detailed, scope),
        [Finding(statement, 1.0, ["label"]) for statement in page.items],
        context,
        arguments.limit,
    )
    return _paged(reply, page.next_cursor, is_cut=is_cut)


def _labelled_facts(
    reader: Reader, labels: Sequence[str], is_eligible: Eligibility
) -> tuple[list[Statement], bool]:
    """The facts, and whether there were more than are read."""

    def entities_with(label: str) -> Page[Entity]:
        return listed(
            reader,
            label_list(label),
            Entity,
            limit=_ENTITIES,
            keep=lambda entity: is_visible(entity.layers, is_eligible.scope),
        )

    listings = each(entities_with, labels)
    entities = list({entity.id: entity for page in listings for entity in page.items}.values())
    share = _FACTS // min(max(len(entities), 1), _ENTITIES // 4)
    pages = each(
        lambda e: walk(reader, current_strands(e), is_eligible, limit=share), entities[:_ENTITIES]
    )
    statements = {statement.id: statement for page in pages for statement in page.items}
    cursors = [page.next_cursor for page in listings] + [page.next_cursor for page in pages]
    is_cut = len(entities) > _ENTITIES or any(cursors)
    return list(statements.values()), is_cut


def _paged(reply: RecallReply, cursor: str | None, *, is_cut: bool) -> RecallReply:
    reply["truncated"] = is_cut or cursor is not None
    if cursor:
        reply["nextCursor"] = cursor
    return reply
