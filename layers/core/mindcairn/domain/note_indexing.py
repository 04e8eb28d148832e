"""A note as index documents, one for each passage."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from mindcairn.domain import indexing, salience, wording
from mindcairn.domain.documents import Document, DocumentKind, Hints
from mindcairn.domain.extraction.claims import Claim
from mindcairn.domain.hashing import Hasher
from mindcairn.domain.indexing import IndexEntry
from mindcairn.domain.instants import MONTHS
from mindcairn.domain.metadata import marks_of
from mindcairn.domain.names import Node
from mindcairn.domain.notes import Note
from mindcairn.domain.pages import Page, links_in, note_sections, text_of
from mindcairn.domain.passages import Span, is_speech, passages, sentences, shown_for
from mindcairn.domain.pasted import own_words
from mindcairn.domain.salience import Salience
from mindcairn.domain.spaces import Settings
from mindcairn.domain.stated_values import stated_values
from mindcairn.domain.text import terms

_ANSWER_CHARACTERS = 80
_LONGEST_READ = 2000
_MOST_METADATA = 64
_SOURCES = Hasher("")


def may_be_answer(note: Note) -> bool:
    return is_speech(note) and len(note.content) <= _ANSWER_CHARACTERS


def may_state_values(note: Note) -> bool:
    """A longer turn sets a task. Reading it would slow every search until it is indexed."""
    return is_speech(note) and len(note.content) <= _LONGEST_READ


def question_before(note: Note, previous: Note | None) -> str:
    """What a short turn answers, if anything."""
    if not (previous and may_be_answer(note) and previous.forgotten_at is None):
        return ""
    if (previous.speaker, previous.is_machine) == (note.speaker, note.is_machine):
        return ""
    last = [each.of(previous.content).strip() for each in sentences(previous.content)][-2:]
    return next(filter(wording.asks, reversed(last)), "")


def note_entries(
    note: Note,
    *,
    earlier: Sequence[str] | None,
    question: str,
    claims: Sequence[Claim],
    settings: Settings,
    hasher: Hasher,
) -> list[IndexEntry]:
    """`earlier` are the turns just before it, and `claims` what the rules read in it."""
    when, spans, text = note.local_time, passages(note), text_of(note)
    bodies = [terms(span.of(text)) for span in spans]
    shared = {
        "names": terms(note.speaker or ""),
        "context": terms(
            " ".join([f"{when.day} {MONTHS[when.month - 1]} {when.year}", *note.tags])
        ),
    }
    of_note = _note_hints(note, earlier)._replace(
        note_terms=sum(map(len, bodies)), passages=len(spans), is_answer=bool(question)
    )
    values = [value for claim in claims for value in stated_values(note, claim, settings, hasher)]
    own = [Span(*each) for each in own_words(note.content)] if is_speech(note) else []
    of_metadata = _metadata_facets(marks_of(hasher, note.metadata))
    entries = []
    for id_, span, body in zip(indexing.document_ids(note.ref, note), spans, bodies, strict=False):
        shown = shown_for(text, span)
        said = " ".join(span.within(each).of(note.content) for each in own if each.overlaps(span))
        hints = _passage_hints(note, said, question, claims, of_note)._replace(
            span=shown, values=[v for v in values if shown.overlaps(Span(v.start, v.end))] or ()
        )
        document = Document(
            id=id_,
            kind=DocumentKind.NOTE,
            fields={"body": body, **shared},
            facets=[*_facets(note, hints, is_first=id_ == note.ref), *of_metadata],
            period=(hints.at, hints.at),
            hints=hints,
        )
        entries.append(IndexEntry(document, note.rev, span.of(text)))
    page = Page.of(note)
    return [*_in_page(note, page, zip(spans, entries, strict=True), hasher)] if page else entries


def _in_page(
    note: Note, page: Page, entries: Iterable[tuple[Span, IndexEntry]], hasher: Hasher
) -> Iterator[IndexEntry]:
    """A passage is also found by its page's names and by its heading."""
    runs, names = note_sections(note.content, page.heading), [*map(terms, page.names)]
    own = indexing.page_facet(hasher.entity(Node.of(page.title).iri))
    for span, entry in entries:
        run = runs[max(bisect_right(runs, span.start, key=lambda each: each.start) - 1, 0)]
        heading, document = run.heading if span.start < run.end else "", entry.document
        fields = {
            "body": document.fields["body"],
            "names": [*dict.fromkeys(term for name in names for term in name)],
            "context": (*document.fields["context"], *terms(heading)),
        }
        links = (
            indexing.link_facet(hasher, terms(each.name)) for each in links_in(entry.text or "")
        )
        facets = [*document.facets, own, *dict.fromkeys(links)]
        hints = document.hints._replace(names=[list(name) for name in names])
        yield replace(
            entry,
            document=replace(document, fields=fields, facets=facets, hints=hints),
            text=f"{' > '.join(filter(None, (page.title, heading)))}\n{entry.text}",
            is_often_repeated=True,
        )


def _note_hints(note: Note, earlier: Sequence[str] | None) -> Hints:
    at, arrival = note.moment
    return Hints(
        at=at,
        origin=_SOURCES(note.source) if note.source else note.topic("conversation"),
        day=note.local_time.toordinal(),
        utc_offset=note.utc_offset,
        arrival=arrival,
        voice=note.topic("speaker") or "",
        is_machine=note.is_machine,
        conversation=note.topic("conversation"),
        earlier=earlier,
        text_version=note.text_version,
        asks=wording.asks(note.content),
    )


def _passage_hints(
    note: Note, text: str, question: str, claims: Sequence[Claim], of_note: Hints
) -> Hints:
    """`text` is the part of the passage that its speaker says for themselves."""
    if not text:
        return of_note
    person = note.utterance.person
    own = [each for each in claims if each.subject == person and each.quote in text]
    found = salience.of_passage(
        text,
        note_length=len(note.content),
        is_turn=bool(note.role or note.speaker or note.conversation),
        question=question,
        claimed=(claim.predicate for claim in own),
    )
    found = found if note.tells_of_speaker else Salience.NONE
    return of_note._replace(
        salience=found,
        topics=salience.topics(found, text, [claim.object for claim in own]),
        is_personal=wording.is_first_person(text),
        is_change=wording.tells_of_change(text),
        is_correction=wording.is_correction(text),
    )


def _facets(note: Note, hints: Hints, *, is_first: bool) -> list[str]:
    facets = [indexing.ORDINARY, *indexing.layer_facets(note.layers), *note.topics]
    facets.append(indexing.lane_facet(note.lane))
    facets += map(indexing.author_facet, (note.author.id, note.author.name))
    facets += (indexing.slot_facet(each.slot) for each in hints.values)
    if is_first:
        facets.append(indexing.FIRST_PASSAGE)
    if is_first and hints.earlier is not None:
        facets += map(indexing.turn_facet, (note.id, *hints.earlier))
    if hints.is_machine:
        facets.append(indexing.MACHINE)
    if hints.is_change:
        facets.append(indexing.CHANGE)
    if hints.salience:
        facets += (indexing.REMARK, indexing.salience_facet(Salience(hints.salience), hints.voice))
    return facets


def _metadata_facets(marks: Sequence[str]) -> list[str]:
    is_too_much = len(marks) > _MOST_METADATA
    return [indexing.MUCH_METADATA] if is_too_much else [*map(indexing.metadata_facet, marks)]
