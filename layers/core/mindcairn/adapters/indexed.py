"""What both search indexes must do alike: keep a document, weigh terms, tell vectors apart."""

import json
import math
from functools import lru_cache

from mindcairn.domain.documents import Document, DocumentKind, Embedding, Hints, StatedValue

# BM25's usual constants, shared so that both indexes find the same candidates.
K1 = 1.2
B = 0.75


def pack(document: Document) -> str:
    fields = {name: " ".join(terms) for name, terms in document.fields.items()}
    hints = {k: v for k, v in document.hints._asdict().items() if v != Hints._field_defaults[k]}
    parts = [document.id, document.kind, fields, list(document.facets), document.period, hints]
    return json.dumps(parts, separators=(",", ":"))


@lru_cache(maxsize=1024)  # Queries overlap, and each turn asks who the user is again.
def unpack(packed: str) -> Document:
    id_, kind, fields, facets, period, hints = json.loads(packed)
    # While an index is being rebuilt, the old one answers, with the hints of its own format.
    hints = {name: value for name, value in hints.items() if name in Hints._field_defaults}
    if "values" in hints:
        hints["values"] = [StatedValue(*value) for value in hints["values"]]
    return Document(
        id=id_,
        kind=DocumentKind(kind),
        fields={name: tuple(terms.split()) for name, terms in fields.items()},
        facets=tuple(facets),
        period=(period[0], period[1]) if period else None,
        hints=Hints(**hints),
    )


def model_key(embedding: Embedding) -> str:
    """Equal for vectors that can be compared. One model may be asked for several sizes."""
    return f"{embedding.model}/{len(embedding.values)}"


def has_direction(embedding: Embedding) -> bool:
    """False if no cosine exists, as for a zero vector. Such a vector counts as no vector."""
    return 0 < math.hypot(*embedding.values) < math.inf
