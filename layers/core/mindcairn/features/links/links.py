"""`links`: the graph says which pages link, and the index finds the sentences."""

from collections.abc import Collection, Sequence

from mindcairn.domain.documents import Document, DocumentKind, IndexQuery
from mindcairn.domain.entities import Entity
from mindcairn.domain.errors import NotFound
from mindcairn.domain.indexing import link_facet, page_facet
from mindcairn.domain.layers import is_visible
from mindcairn.domain.notes import Note
from mindcairn.domain.pages import LINKS_TO, links_in
from mindcairn.domain.passages import Span, sentences
from mindcairn.domain.ranking.query import Query
from mindcairn.domain.text import terms
from mindcairn.domain.vocabulary import predicate
from mindcairn.engine.app import Call
from mindcairn.engine.arguments import Filters
from mindcairn.engine.lookup import entities_at, named
from mindcairn.engine.traversal import current_ranges, walk
from mindcairn.features.links.schemas import LinksArguments, LinksReply, PageLinkView
from mindcairn.retrieval.candidates import Retriever
from mindcairn.retrieval.space_search import SpaceSearch

Names = Collection[tuple[str, ...]]
"""The terms of each name that a link to a page may use."""

_PASSAGES_TRIED = 2


def links(call: Call, arguments: LinksArguments) -> LinksReply:
    scope, unfiltered = call.scope(arguments), Filters.model_validate({})
    source = SpaceSearch.open(call, call.space, scope, unfiltered, [DocumentKind.NOTE])
    [page] = named(source.reader, [arguments.entity])
    [links_to] = entities_at(source.reader, [predicate(LINKS_TO).iri])
    if page is None or not is_visible(page.layers, scope):
        raise NotFound("entity: there is no page or entity of this name. Use search to find it.")
    ranges = current_ranges(page, "both", [links_to] if links_to else [])
    found = walk(
        source.reader,
        ranges,
        lambda fact: fact.is_live(scope),
        limit=arguments.limit,
        cursor=arguments.cursor,
    )
    pairs = [(fact.subject, fact.object) for fact in found.items if isinstance(fact.object, Entity)]
    retriever = source.retriever()
    names = _names(retriever, {target.id: target for _, target in pairs}.values())
    passages = retriever.more([_query(retriever, start, names[end.id]) for start, end in pairs])
    source.load(passages, ())

    reply: LinksReply = {
        "ok": True,
        "detail": arguments.detail,
        "links": [],
        "backlinks": [],
        **found.more,
    }
    for start, end in pairs:
        own = {page_facet(id_) for id_ in start.member_ids}
        its_passages = [each for each in passages if not own.isdisjoint(each.facets)]
        is_outgoing = start.id == page.id
        other = end if is_outgoing else start
        view: PageLinkView = {"name": other.name, "iri": other.iri}
        _add_sentence(view, source, its_passages, names[end.id])
        reply["links" if is_outgoing else "backlinks"].append(view)
    return reply


def _names(retriever: Retriever, pages: Collection[Entity]) -> dict[str, Names]:
    """A link may use a page's file name, which only its notes know."""
    within = retriever.filter.narrowed
    queries = {page.id: IndexQuery(within(map(page_facet, page.member_ids)), 1) for page in pages}
    hits = retriever.retrieve(Query.of(""), extra_queries=queries).extra_queries
    return {
        page.id: {
            *(tuple(terms(name)) for name in page.all_names),
            *(tuple(name) for hit in hits[page.id] for name in hit.document.hints.names),
        }
        for page in pages
    }


def _query(retriever: Retriever, start: Entity, names: Names) -> IndexQuery:
    linking = retriever.filter.narrowed(link_facet(retriever.reader.hasher, name) for name in names)
    return IndexQuery(linking.narrowed(map(page_facet, start.member_ids)), _PASSAGES_TRIED)


def _add_sentence(
    view: PageLinkView, source: SpaceSearch, passages: Sequence[Document], names: Names
) -> None:
    for found in filter(None, map(source.read, passages)):
        text, note = found.text, found.record
        link = next((each for each in links_in(text) if tuple(terms(each.name)) in names), None)
        if link and isinstance(note, Note):
            around = [each for each in sentences(text) if each.overlaps(Span(link.start, link.end))]
            sentence = text[around[0].start : around[-1].end].strip()
            view.update({"sentence": sentence, "note": note.iri, "source": note.source})
            return
