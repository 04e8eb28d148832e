"""Records as index documents, and scopes as filters over them."""

from collections.abc import Sequence
from dataclasses import dataclass

from mindcairn.domain.advice import name_grams
from mindcairn.domain.documents import Document, DocumentKind, Embedding, Hints, StatedValue, Upsert
from mindcairn.domain.entities import Entity
from mindcairn.domain.facts import Fact, grade
from mindcairn.domain.graph import Statement
from mindcairn.domain.hashing import Hasher
from mindcairn.domain.instants import MICROSECOND, SECOND
from mindcairn.domain.layers import Layers, Scope
from mindcairn.domain.names import PREFIX, Kind
from mindcairn.domain.notes import Note
from mindcairn.domain.pages import LINKS_TO
from mindcairn.domain.passages import passages
from mindcairn.domain.persona.traits import usual_predicate
from mindcairn.domain.proposals import Proposal
from mindcairn.domain.records import Tracked
from mindcairn.domain.salience import Salience, of_fact, topics
from mindcairn.domain.spellings import common_form
from mindcairn.domain.text import split_camel, terms
from mindcairn.domain.trails import Trail
from mindcairn.domain.vocabulary import Family, predicate

INDEX_FORMAT = 4  # Raise it when documents change, and the service rebuilds its index.

ORDINARY = "ordinary"
ALIASED = "aliased"
FIRST_PASSAGE = "first"
MACHINE = "machine"
CHANGE = "change"
LINK = "link"
"""A fact that only says that one page links to another."""
MUCH_METADATA = "metadata"
"""A note with more values than are indexed, which only the table can match."""
REMARK = "remark"
"""A passage that has some salience, whoever said it."""
OVERRULED = "overruled"
"""A retired fact or a rejected proposal that some note stated."""

EARLIER_TURNS = 2
# Revisions are whole microseconds, so a version has room beneath the next for editions.
MAX_EDITION = MICROSECOND - 2


@dataclass(frozen=True, slots=True)
class IndexEntry:
    """A document, with what is needed to give it a version and a vector."""

    document: Document
    rev: int
    text: str | None = None
    """What to embed."""
    embedding: Embedding | None = None
    is_often_repeated: bool = False
    """An edited page is stored anew, with most of its passages as they were."""

    def upsert(self, edition: int, embedding: Embedding | None = None) -> Upsert:
        embedding = embedding or self.embedding
        # A vector that comes late must outrank the copy that was indexed without one.
        return Upsert(self.document, 2 * (self.rev + edition) + (embedding is not None), embedding)


def tombstone_version(rev: int) -> int:
    """Outranks every copy of a record from before the commit at `rev`, and from that commit."""
    return 2 * (rev + MAX_EDITION + 1)


def document_ids(ref: str, record: Tracked | None) -> list[str]:
    """A record's first document has its ref for an id. A long note has more, or once had."""
    count = max(len(passages(record)), record.most_passages) if isinstance(record, Note) else 1
    return [ref, *(f"{ref}/{number}" for number in range(1, count))]


def layer_facets(layers: Layers) -> list[str]:
    return [f"layer:{layer}" for layer in layers or ("",)]


def scope_facets(scope: Scope) -> tuple[frozenset[str], ...]:
    return () if scope is None else (frozenset(layer_facets(scope) + layer_facets(())),)


def entity_facet(entity_id: str) -> str:
    return f"entity:{entity_id}"


def lane_facet(lane: str) -> str:
    return f"lane:{lane}"


def author_facet(name_or_id: str) -> str:
    return f"author:{name_or_id}"


def metadata_facet(mark: str) -> str:
    return f"metadata:{mark}"


def page_facet(entity_id: str) -> str:
    return f"page:{entity_id}"


def link_facet(hasher: Hasher, name: Sequence[str]) -> str:
    """Held by a passage that links to a page whose name has these terms."""
    return f"link:{hasher('link', *name)}"


def turn_facet(note_id: str) -> str:
    """Held by a turn and by those just after it."""
    return f"turn:{note_id}"


def salience_facet(salience: Salience, of: str) -> str:
    """`of` is a speaker's topic, "" for the unnamed user, or the id of a fact's subject."""
    return f"salience:{salience:d}:{of}"


def slot_facet(slot: str) -> str:
    return f"slot:{slot}"


def source_facet(note_id: str) -> str:
    return f"source:{note_id}"


def kind_facet(kind: Kind) -> str:
    return f"kind:{kind}"


def fact_entry(
    statement: Statement, fact_id: str, note: Note | None, values: Sequence[StatedValue]
) -> IndexEntry:
    """The entry of one of a statement's twins. `values` are what it restates of the note's."""
    fact = next(twin for twin in statement.twins if twin.id == fact_id)
    is_ordinary = statement.family is Family.ORDINARY
    is_link = common_form(statement.predicate.iri) == common_form(predicate(LINKS_TO).iri)
    names = " ".join(map(_spellings, statement.endpoints))
    salience = of_fact(usual_predicate(statement.predicate.name), statement.object_text)
    document = Document(
        id=fact.ref,
        kind=DocumentKind.FACT,
        fields={"body": terms(statement.text), "names": terms(names)},
        facets=[
            *([ORDINARY] if is_ordinary else []),
            *([LINK] if is_link else []),
            *layer_facets(fact.layers),
            salience_facet(salience, fact.address.subject),
            *map(entity_facet, fact.address.entities),
            *map(author_facet, (fact.author.id, fact.author.name)),
        ],
        period=fact.effective.seconds if fact.effective else None,
        hints=Hints(
            at=fact.recorded_at // SECOND,
            origin=fact.address.subject + fact.address.predicate,
            salience=salience,
            values=values or (),
            topics=topics(salience, statement.object_text, [statement.object_text]),
            said=list(note.moment) if note else (),
            spike=grade(fact.spike),
            weight=fact.weight,
            ends=fact.address.endpoints,
            contradicts=fact.contradicts,
            sources=[source.note for source in fact.sources if source.note][-1:] or (),
        ),
    )
    verb = split_camel(statement.predicate.name).replace("_", " ").replace("-", " ").lower()
    sentence = f"{statement.subject.name} {verb} {statement.object_text}"
    return IndexEntry(document, fact.rev, sentence if is_ordinary and not is_link else None)


def retired_fact_entries(fact: Fact) -> list[IndexEntry]:
    """No search finds it. It only leads from the notes that stated it to what became of it."""
    notes = [source.note for source in fact.sources if source.note]
    document = Document(
        id=fact.ref,
        kind=DocumentKind.FACT,
        facets=[OVERRULED, *map(source_facet, notes)],
        hints=Hints(sources=notes, successor=fact.changes[-1].successor),
    )
    return [IndexEntry(document, fact.rev)] if notes else []


def _spellings(entity: Entity) -> str:
    """A URL's name is only its last segment, so an IRI of the caller's own is searched too."""
    return entity.name if entity.iri.startswith(PREFIX) else f"{entity.name} {entity.iri}"


def rejection_entry(proposal: Proposal) -> IndexEntry:
    text = ". ".join(claim.text for claim in proposal.action.assertions)
    notes = [each.note for each in proposal.evidence if each.note]
    stated_in = [OVERRULED, *map(source_facet, notes)] if notes else []
    document = Document(
        id=proposal.ref,
        kind=DocumentKind.REJECTION,
        fields={"body": terms(text)},
        facets=[*layer_facets(proposal.layers), *stated_in],
        hints=Hints(sources=notes),
    )
    return IndexEntry(document, proposal.rev, split_camel(text))


def entity_entry(entity: Entity) -> IndexEntry:
    names = [list(terms(name)) for name in entity.all_names]
    document = Document(
        id=entity.ref,
        kind=DocumentKind.ENTITY,
        fields={
            "names": [term for name in names for term in name],
            "context": name_grams(entity.name),
        },
        facets=[
            kind_facet(entity.kind),
            *layer_facets(entity.layers),
            *([ALIASED] if len(names) > 1 else []),
        ],
        hints=Hints(name=entity.name, names=names, members=entity.member_ids),
    )
    return IndexEntry(document, entity.rev)


def trail_entry(trail: Trail) -> IndexEntry:
    document = Document(
        id=trail.ref,
        kind=DocumentKind.TRAIL,
        period=(0, trail.expires_at // SECOND),
    )
    return IndexEntry(document, trail.rev, embedding=trail.embedding)
