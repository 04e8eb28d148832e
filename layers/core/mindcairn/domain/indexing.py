"""Records as index documents, and scopes as filters over them."""

from dataclasses import dataclass

from mindcairn.domain.advice import name_grams
from mindcairn.domain.documents import Document, DocumentKind, Embedding, Upsert
from mindcairn.domain.entities import Entity
from mindcairn.domain.facts import grade
from mindcairn.domain.graph import Statement
from mindcairn.domain.instants import SECOND
from mindcairn.domain.layers import Layers, Scope
from mindcairn.domain.text import split_camel, terms
from mindcairn.domain.trails import Trail
from mindcairn.domain.vocabulary import Family

ORDINARY = "ordinary"
ALIASED = "aliased"


@dataclass(frozen=True, slots=True)
class Entry:
    """A document, with what is needed to give it a version and a vector."""

    document: Document
    rev: int
    text: str | None = None
    """What to embed."""
    embedding: Embedding | None = None

    def upsert(self, embedding: Embedding | None = None) -> Upsert:
        embedding = embedding or self.embedding
        # A vector that comes late must outrank the copy that was indexed without one.
        return Upsert(self.document, 2 * self.rev + (embedding is not None), embedding)


def tombstone_version(rev: int) -> int:
    """Outranks every copy of a record from before the commit at `rev`, and from that commit."""
    return 2 * rev + 2


def layer_facets(layers: Layers) -> list[str]:
    return [f"layer:{layer}" for layer in layers or ("",)]


def scope_facets(scope: Scope) -> tuple[frozenset[str], ...]:
    return () if scope is None else (frozenset(layer_facets(scope) + layer_facets(())),)


def entity_facet(entity_id: str) -> str:
    return f"entity:{entity_id}"


def kind_facet(entity: Entity) -> str:
    return f"kind:{entity.kind}"


def fact_entry(statement: Statement, fact_id: str) -> Entry:
    """The entry of one of a statement's twins."""
    fact = next(twin for twin in statement.twins if twin.id == fact_id)
    is_ordinary = statement.family is Family.ORDINARY
    names = " ".join(end.name for end in statement.endpoints)
    document = Document(
        id=fact.ref,
        kind=DocumentKind.FACT,
        fields={"body": terms(statement.text), "names": terms(names)},
        facets=[
            *([ORDINARY] if is_ordinary else []),
            *layer_facets(fact.layers),
            *map(entity_facet, fact.address.entities),
        ],
        period=fact.effective.seconds if fact.effective else None,
        hints={"spike": grade(fact.spike), "weight": fact.weight},
    )
    verb = split_camel(statement.predicate.name).replace("_", " ").replace("-", " ").lower()
    sentence = f"{statement.subject.name} {verb} {statement.object_text}"
    return Entry(document, fact.rev, sentence if is_ordinary else None)


def entity_entry(entity: Entity) -> Entry:
    names = [list(terms(name)) for name in entity.all_names]
    document = Document(
        id=entity.ref,
        kind=DocumentKind.ENTITY,
        fields={
            "names": [term for name in names for term in name],
            "context": name_grams(entity.name),
        },
        facets=[
            kind_facet(entity),
            *layer_facets(entity.layers),
            *([ALIASED] if len(names) > 1 else []),
        ],
        hints={"name": entity.name, "names": names, "members": list(entity.member_ids)},
    )
    return Entry(document, entity.rev)


def trail_entry(trail: Trail) -> Entry:
    document = Document(
        id=trail.ref,
        kind=DocumentKind.TRAIL,
        period=(0, trail.expires_at // SECOND),
        hints={"facts": list(trail.facts)},
    )
    return Entry(document, trail.rev, embedding=trail.embedding)
