"""Index queries and term statistics as one multi-search, and its replies as answers."""

from collections.abc import Iterator, Sequence

from mindcairn.adapters.indexed import has_direction, unpack
from mindcairn.adapters.opensearch import schema
from mindcairn.adapters.opensearch.connection import Json, RequestFailed, Session, ndjson
from mindcairn.domain.access import Owner
from mindcairn.domain.documents import (
    FIELD_WEIGHTS,
    Answers,
    Embedding,
    Filter,
    Hit,
    IndexQuery,
    TermCounts,
    TermStatsQuery,
)

# A replica may be a moment behind a write that `apply` found already on the primary.
_HEADER: Json = {"preference": "_primary_first"}
# Leaving the source alone keeps vectors out of the reply, and saves rebuilding them.
_DOCUMENTS_ONLY: Json = {"_source": False, "stored_fields": ["document"], "track_total_hits": False}
_FEWEST_CANDIDATES = 100  # HNSW misses neighbours when it looks at only a few
_NO_MATCHES: Json = {"hits": {"total": {"value": 0}, "hits": []}}


def search(
    session: Session,
    alias: str,
    owner: Owner,
    queries: Sequence[IndexQuery],
    stats_queries: Sequence[TermStatsQuery],
) -> Answers:
    searches = [
        *(_hits_query(owner, index_query) for index_query in queries),
        *(body for each in stats_queries for body in _stats_queries(owner, each)),
        *(
            _other_models_query(owner, index_query.filter, index_query.match)
            for index_query in queries
            if isinstance(index_query.match, Embedding)
        ),
    ]
    if not searches:
        return Answers([], [])
    body = ndjson(line for body in searches for line in (_HEADER, body))
    responses = session.send("POST", f"/{alias}/_msearch", body)["responses"]
    replies = (_checked(response, alias) for response in responses)
    return Answers(
        hits=[_hits(index_query, next(replies)) for index_query in queries],
        counts=[_counts(stats_query, replies) for stats_query in stats_queries],
        other_models=sum(_total(reply) for reply in replies) > 0,
    )


def _admitted(owner: Owner, wanted: Filter, *more: Json) -> Json:
    clauses: list[Json] = [
        {"term": {"owner": str(owner)}},
        {"terms": {"kind": sorted(wanted.kinds)}},
        *({"terms": {"facets": sorted(facets)}} for facets in wanted.facets),
        *more,
    ]
    if wanted.period is not None:
        first, last = wanted.period
        clauses += [{"range": {"first": {"lte": last}}}, {"range": {"last": {"gte": first}}}]
    excluded = [{"terms": {"facets": sorted(wanted.without)}}] if wanted.without else []
    return {"bool": {"filter": clauses, "must_not": excluded}}


def _hits_query(owner: Owner, index_query: IndexQuery) -> Json:
    admitted, match = _admitted(owner, index_query.filter), index_query.match
    page = {"size": index_query.limit, **_DOCUMENTS_ONLY}
    page |= {"_source": ["vector_*"]} if index_query.wants_vectors else {}
    if index_query.limit <= 0 or (isinstance(match, Embedding) and not has_direction(match)):
        return {"size": 0, "query": {"match_none": {}}}
    if match is None:
        return {**page, "query": admitted, "sort": [{"first": "desc"}, "id"]}
    if isinstance(match, Embedding):
        return {**page, "query": _nearest(match, admitted, index_query.limit)}
    any_term = {"query": " ".join(dict.fromkeys(match)), "fields": schema.WEIGHTED_FIELDS}
    return {**page, "query": {"bool": {"must": {"combined_fields": any_term}, "filter": admitted}}}


def _nearest(embedding: Embedding, admitted: Json, limit: int) -> Json:
    clause = {
        "vector": schema.coordinates(embedding),
        "k": max(limit, _FEWEST_CANDIDATES),
        "filter": admitted,  # Only here, inside the clause, does it apply before `k`.
        "ignore_unmapped": True,
    }
    return {"knn": {schema.vector_field(embedding): clause}}


def _stats_queries(owner: Owner, stats_query: TermStatsQuery) -> Iterator[Json]:
    """Apart, since the totals are then cached, and the rest visits only the terms' holders."""
    yield {
        "size": 0,
        "track_total_hits": True,
        "query": _admitted(owner, stats_query.filter),
        "aggs": {"length": {"sum": {"field": "length"}}},
    }
    if terms := stats_query.terms:
        yield {
            "size": 0,
            "query": _admitted(owner, stats_query.filter, _holding(terms)),
            "aggs": {"holders": {"filters": {"filters": [_holding([term]) for term in terms]}}},
        }


def _holding(terms: Sequence[str]) -> Json:
    return {"bool": {"should": [{"terms": {name: list(terms)}} for name in FIELD_WEIGHTS]}}


def _other_models_query(owner: Owner, wanted: Filter, embedding: Embedding) -> Json:
    own = schema.vector_field(embedding)
    # Two ranges visit only other models' documents, of which there are usually none.
    others = [{"range": {"vector_field": {side: own}}} for side in ("lt", "gt")]
    query = _admitted(owner, wanted, {"bool": {"should": others}})
    return {"size": 0, "track_total_hits": 1, "query": query}


def _checked(reply: Json, alias: str) -> Json:
    if error := reply.get("error"):
        # If the error names an index and not the alias, a rebuild has just deleted that index.
        if error["type"] == "index_not_found_exception" and error.get("index") == alias:
            return _NO_MATCHES
        raise RequestFailed.of(reply["status"], error["type"])
    shards = reply["_shards"]
    if reply["timed_out"] or shards["failed"] or shards["successful"] < shards["total"]:
        raise RequestFailed("a partial answer")
    return reply


def _hits(index_query: IndexQuery, reply: Json) -> list[Hit]:
    by_vector = isinstance(index_query.match, Embedding)
    return [
        # OpenSearch scores a cosine as (1 + cosine) / 2.
        Hit(
            unpack(hit["fields"]["document"][0]),
            2 * hit["_score"] - 1 if by_vector else None,
            (source := hit.get("_source", {})).get(source.get("vector_field")),
        )
        for hit in reply["hits"]["hits"]
    ]


def _counts(stats_query: TermStatsQuery, replies: Iterator[Json]) -> TermCounts:
    totals, terms = next(replies), stats_query.terms
    held = next(replies) if terms else _NO_MATCHES
    frequencies = dict.fromkeys(terms, 0)
    if _total(held):
        buckets = held["aggregations"]["holders"]["buckets"]
        frequencies = {term: each["doc_count"] for term, each in zip(terms, buckets, strict=True)}
    length = totals["aggregations"]["length"]["value"] if _total(totals) else 0
    return TermCounts(_total(totals), int(length), frequencies)


def _total(reply: Json) -> int:
    return int(reply["hits"]["total"]["value"])
