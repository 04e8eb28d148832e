"""What someone has said of themselves that nobody has reviewed, and the facts that it outdates."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from mindcairn.domain.documents import DocumentKind
from mindcairn.domain.entities import Entity
from mindcairn.domain.instants import Interval
from mindcairn.domain.layers import Scope
from mindcairn.domain.notes import Note
from mindcairn.domain.passages import Span, covers, sentences_of
from mindcairn.domain.persona.traits import Trait
from mindcairn.engine.reader import Reader
from mindcairn.features.profiles.schemas import SaidView
from mindcairn.retrieval.backlog import Backlog
from mindcairn.retrieval.filters import NoteFilter
from mindcairn.retrieval.space_search import Found, SpaceSearch
from mindcairn.retrieval.standing import Person, StandingSearch

_CHARACTERS = 6000


def find_said(
    reader: Reader, entity: Entity, scope: Scope, until: int | None
) -> list[Found] | None:
    """Their notes, newest first, and the facts made of those. None if they never spoke."""
    backlog = Backlog.read(reader.app, reader.owner)
    person = Person.named(reader.hasher, entity.all_names, entity.member_ids)

    def standing(kind: DocumentKind, period: Interval | None = None) -> StandingSearch:
        note_filter = NoteFilter(scope, period=period)
        source = SpaceSearch(
            reader, backlog, note_filter, frozenset({kind}), [], is_for_a_prompt=True
        )
        return StandingSearch(source, [person])

    notes = standing(DocumentKind.NOTE, None if until is None else Interval(None, until + 1))
    if not (notes.speakers or notes.documents(entity.name)):
        return None
    said = notes.read(entity.name, _CHARACTERS)
    if any(each.hints.values for each in notes.documents(entity.name)):
        said += standing(DocumentKind.FACT).replaceable(entity.name)
    if until is not None:  # What replaced it had not yet been said.
        said = [
            replace(
                each,
                updates=[u for u in each.updates if not u.successor or u.successor.at <= until],
            )
            for each in said
        ]
    return sorted(said, key=lambda each: each.document.hints.moment, reverse=True)


def said_views(said: Sequence[Found], traits: Sequence[Trait]) -> Iterator[SaidView]:
    for found in said:
        if isinstance(note := found.record, Note) and not _is_reviewed(found, note, traits):
            view: SaidView = {"id": note.iri, "text": found.text, "at": found.local_time}
            if found.question:
                view["question"] = found.question
            if found.outdated:
                view["outdated"] = found.outdated.view
            yield view


def _is_reviewed(found: Found, note: Note, traits: Sequence[Trait]) -> bool:
    """Whether each of its sentences has become a fact, or has been rejected."""
    sources = (source for trait in traits for twin in trait.fact.twins for source in twin.sources)
    quoted = (sentences_of(note.content, each.quote) for each in sources if each.note == note.id)
    decided: list[Span] = [*filter(None, quoted)]
    decided += (update.span for update in found.updates if update.reason == "rejected")
    return covers(decided, note.content, found.span)
