"""The index's settings and fields, and a change as the document that carries it."""

import hashlib

from mindcairn.adapters.indexed import K1, B, has_direction, model_key, pack
from mindcairn.adapters.opensearch.connection import Json
from mindcairn.domain.access import Owner
from mindcairn.domain.documents import FIELD_WEIGHTS, Embedding, Tombstone, Upsert

# Lucene takes no weight below 1. Scaling the weights and k1 together changes no ranking.
_SCALE = 1 / min(FIELD_WEIGHTS.values())
WEIGHTED_FIELDS = [f"{name}^{weight * _SCALE:.4f}" for name, weight in FIELD_WEIGHTS.items()]

SETTINGS: Json = {
    "knn": True,
    "number_of_shards": 1,
    "auto_expand_replicas": "0-2",
    # As a query with no match is sorted, which can then stop at its limit however many it admits.
    "sort.field": ["first", "id"],
    "sort.order": ["desc", "asc"],
    # Setting it keeps the shard from going idle. No write waits for it: `apply` refreshes.
    "refresh_interval": "1s",
    # Tombstones are documents. Only `drop` deletes, and it must forget versions at once.
    "gc_deletes": "-1",
    # By default, expunging passes over a segment of which less than a tenth is deleted.
    "merge.policy.expunge_deletes_allowed": 0,
    "similarity": {"default": {"type": "BM25", "k1": K1 * _SCALE, "b": B}},
    "analysis": {
        "tokenizer": {"spaces": {"type": "whitespace", "max_token_length": 8000}},
        "analyzer": {"terms": {"tokenizer": "spaces"}},
    },
}

_EXACT: Json = {"type": "keyword", "doc_values": False}
_TERMS: Json = {"type": "text", "analyzer": "terms", "index_options": "freqs"}

MAPPINGS: Json = {
    "dynamic": "strict",
    "properties": {
        "owner": _EXACT,
        "id": {"type": "keyword", "index": False},
        "kind": _EXACT,
        "facets": _EXACT,
        "first": {"type": "long"},
        "last": {"type": "long"},
        "length": {"type": "integer", "index": False},
        **dict.fromkeys(FIELD_WEIGHTS, _TERMS),
        "vector_field": _EXACT,
        "document": {**_EXACT, "index": False, "store": True},
    },
}


def vector_field(embedding: Embedding) -> str:
    """Each model has its own field. A model's name may hold dots, which a field's may not."""
    return "vector_" + hashlib.sha256(model_key(embedding).encode()).hexdigest()[:16]


def vector_mapping(change: Upsert | Tombstone) -> Json:
    """The field that a change needs beyond `MAPPINGS`, if any."""
    if (embedding := _embedding(change)) is None:
        return {}
    method = {"name": "hnsw", "engine": "lucene", "space_type": "cosinesimil"}
    mapping = {"type": "knn_vector", "dimension": len(embedding.values), "method": method}
    return {vector_field(embedding): mapping}


def document_id(owner: Owner, change: Upsert | Tombstone) -> str:
    return f"{owner}#{change.id if isinstance(change, Tombstone) else change.document.id}"


def source(owner: Owner, change: Upsert | Tombstone) -> Json:
    if isinstance(change, Tombstone):
        return {"owner": str(owner)}  # With no kind, no filter admits it.
    document = change.document
    fields: Json = {
        "owner": str(owner),
        "id": document.id,
        "kind": document.kind,
        "facets": list(document.facets),
        "length": document.length,
        **{name: " ".join(document.fields.get(name, ())) for name in FIELD_WEIGHTS},
        "document": pack(document),
    }
    if document.period is not None:
        fields["first"], fields["last"] = document.period
    if embedding := _embedding(change):
        name = fields["vector_field"] = vector_field(embedding)
        fields[name] = coordinates(embedding)
    return fields


def coordinates(embedding: Embedding) -> list[float]:
    return [float(value) for value in embedding.values]


def _embedding(change: Upsert | Tombstone) -> Embedding | None:
    if isinstance(change, Upsert) and change.embedding and has_direction(change.embedding):
        return change.embedding
    return None
