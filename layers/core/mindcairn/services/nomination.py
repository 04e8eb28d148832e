"""Asks the index for candidates and lays the backlog over them. The table has the last word."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from mindcairn.domain import trails
from mindcairn.domain.documents import (
    Census,
    Document,
    DocumentKind,
    Embedding,
    Filter,
    Hit,
    Probe,
    TermCounts,
)
from mindcairn.domain.errors import ProviderFailure
from mindcairn.domain.indexing import ALIASED
from mindcairn.domain.instants import SECOND
from mindcairn.domain.ranking.aliases import aliases_in
from mindcairn.domain.ranking.keywords import counted_in
from mindcairn.domain.ranking.query import Query
from mindcairn.domain.record_types import split_ref
from mindcairn.services.app import App
from mindcairn.services.backlog import Backlog
from mindcairn.services.concurrency import together
from mindcairn.services.reader import Reader

_EMBED_SECONDS = 3
_DEPTH = 100
_ALIASED = Filter(frozenset({DocumentKind.ENTITY}), (frozenset({ALIASED}),))
_ALIASED_ENTITIES = 4


@dataclass(slots=True)
class Nominees:
    documents: dict[str, Document] = field(default_factory=dict)
    cosines: dict[str, float] = field(default_factory=dict)
    counts: TermCounts = field(default_factory=TermCounts)
    trails: list[Document] = field(default_factory=list)
    degraded: list[str] = field(default_factory=list)


def embed_query(app: App, text: str) -> Embedding | None:
    """None if there is no provider or it fails: no read waits long for one, or fails with it."""
    with suppress(ProviderFailure):
        if app.embedder is not None:
            return app.embedder.embed([text], timeout=_EMBED_SECONDS)[0]
    return None


def nominate(
    reader: Reader,
    backlog: Backlog,
    query: Query,
    filter_: Filter,
    embedding: Embedding | None = None,
) -> Nominees:
    kinds = [kind.value for kind in filter_.kinds]
    overlaid = [*kinds, DocumentKind.ENTITY, *([DocumentKind.TRAIL] if embedding else [])]
    stale = set(backlog.newest(*overlaid))
    probes = _probes(reader, query, filter_, embedding, _DEPTH + len(backlog.newest(*kinds)))
    answers, pending = together(
        lambda: reader.app.index.search(
            reader.owner, [*probes.values()], [Census(filter_, query.terms)]
        ),
        lambda: backlog.documents(reader, *overlaid),
    )
    hits = dict(zip(probes, answers.hits, strict=True))

    def current(wanted: Filter, *lists: Sequence[Hit]) -> dict[str, Document]:
        indexed = (hit.document for found in lists for hit in found)
        kept = [each for each in indexed if "/".join(split_ref(each.id)) not in stale]
        return {each.id: each for each in (*kept, *filter(wanted.admits, pending))}

    aliases = aliases_in(query, current(_ALIASED, hits.get("aliases", ())).values())
    aliases = aliases[:_ALIASED_ENTITIES] if DocumentKind.FACT in filter_.kinds else []
    by_alias = [
        Probe(replace(filter_, facets=(*filter_.facets, each.facets)), _DEPTH, each.terms(query))
        for each in aliases
    ]
    more = reader.app.index.search(reader.owner, by_alias).hits if by_alias else []
    documents = current(filter_, hits.get("keyword", ()), hits.get("vector", ()), *more)
    for alias in aliases:
        documents = {id_: alias.applied_to(document) for id_, document in documents.items()}
    return Nominees(
        documents=documents,
        cosines={hit.document.id: hit.cosine or 0 for hit in hits.get("vector", ())},
        counts=counted_in(answers.counts[0], filter(filter_.admits, pending), query),
        trails=[*current(probes["trails"].filter, hits["trails"]).values()] if embedding else [],
        degraded=[
            *(["index_lag"] if backlog.hides(*kinds) else []),
            *(["embedding_space"] if answers.other_models else []),
        ],
    )


def _probes(
    reader: Reader, query: Query, filter_: Filter, embedding: Embedding | None, depth: int
) -> dict[str, Probe]:
    probes: dict[str, Probe] = {}
    if query.terms:
        probes["keyword"] = Probe(filter_, depth, query.terms)
        probes["aliases"] = Probe(_ALIASED, 2 * _ALIASED_ENTITIES, query.terms)
    if embedding:
        now = reader.app.clock() // SECOND
        unexpired = Filter(frozenset({DocumentKind.TRAIL}), period=(now, now))
        probes["trails"] = Probe(unexpired, trails.NEAREST, embedding)
        if reader.space.settings.embed_content:
            probes["vector"] = Probe(filter_, _DEPTH, embedding)
    return probes
