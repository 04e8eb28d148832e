"""One space as one request searches it, and the records that are found there."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from mindcairn.domain.access import Owner
from mindcairn.domain.documents import Document, DocumentKind, Filter
from mindcairn.domain.facts import Fact
from mindcairn.domain.graph import Statement
from mindcairn.domain.indexing import LINK, ORDINARY, scope_facets
from mindcairn.domain.instants import format_instant
from mindcairn.domain.layers import Scope, is_visible
from mindcairn.domain.note_indexing import question_before
from mindcairn.domain.notes import Note, topics_of
from mindcairn.domain.pages import Page, heading_at, text_of
from mindcairn.domain.passages import Span, covers, passages, pertinent_part
from mindcairn.domain.record_types import ids_of, split_ref
from mindcairn.engine.app import Call
from mindcairn.engine.arguments import Filters
from mindcairn.engine.concurrency import run_parallel
from mindcairn.engine.reader import FirstKeys, Reader, fact_keys
from mindcairn.engine.views import Citation, OutdatedView
from mindcairn.indexing.entries import record_key
from mindcairn.retrieval.backlog import Backlog
from mindcairn.retrieval.candidates import Retriever
from mindcairn.retrieval.filters import NoteFilter

FACTS_AND_NOTES = frozenset({DocumentKind.FACT, DocumentKind.NOTE})
_SPEAKERS_KNOWN = 300
_ANSWER_CHARACTERS = 50

Reason = Literal["revised", "withdrawn", "ended", "rejected", "replaced", "corrected"]


@dataclass(slots=True, eq=False)
class SpaceSearch:
    reader: Reader
    backlog: Backlog
    note_filter: NoteFilter
    kinds: frozenset[DocumentKind]
    speakers: list[str]
    is_for_a_prompt: bool = False
    """More is then read: what gives a result its meaning, and what has been said since."""
    embeds_pending: bool = False
    """What is not indexed yet is then found by meaning too, for another call to the provider."""

    @classmethod
    def open(
        cls,
        call: Call,
        space: str,
        scope: Scope,
        filters: Filters,
        kinds: Collection[str] = FACTS_AND_NOTES,
        first: FirstKeys = lambda _: (),
    ) -> Self:
        app, owner = call.app, Owner(call.principal.tenant, space)
        reader, backlog, speakers = run_parallel(
            lambda: Reader.open(app, owner, first),
            lambda: Backlog.read(app, owner),
            lambda: app.store.query(owner, topics_of("speaker"), limit=_SPEAKERS_KNOWN).records,
        )
        note_filter = NoteFilter.of(filters, reader.hasher, scope)
        wanted = frozenset(map(DocumentKind, kinds))
        return cls(reader, backlog, note_filter, wanted, [each.name for each in speakers])

    def unfiltered(self) -> Self:
        return replace(self, note_filter=NoteFilter(self.note_filter.scope), kinds=FACTS_AND_NOTES)

    @property
    def space(self) -> str:
        return self.reader.owner.space

    @property
    def embeds_content(self) -> bool:
        return self.reader.space.settings.embed_content

    def visible(self, *kinds: DocumentKind) -> Filter:
        """All that is in scope, whatever else the request filters by."""
        return Filter(frozenset(kinds), scope_facets(self.note_filter.scope))

    def retriever(self) -> Retriever:
        period = self.note_filter.period
        facets = (frozenset({ORDINARY}), *self.note_filter.facets)
        # A page says more than its links do, and a dozen of them would crowd it out.
        without = self.note_filter.without | ({LINK} if DocumentKind.NOTE in self.kinds else set())
        filter_ = Filter(self.kinds, facets, period.seconds if period else None, without)
        return Retriever(self.reader, self.backlog, filter_, self.embeds_pending)

    def load(self, documents: Collection[Document], overruled: Collection[Document]) -> None:
        """In one round trip. `overruled` are of retired facts and rejected proposals."""
        refs = {each.ref for each in (*documents, *overruled)}
        refs |= {f"{Note.TYPE}/{id_}" for each in documents for id_ in self._background(each)}
        retired = ids_of(Fact, [each.ref for each in overruled])
        retired += [each.hints.successor for each in overruled if each.hints.successor]
        fact_ids = ids_of(Fact, refs)
        keys = [key for id_ in (*fact_ids, *retired) for key in fact_keys(id_)]
        keys += [key for id_ in retired for key in Fact.keys_of(id_)]
        self.reader.fetch([*keys, *map(record_key, refs)])
        self.reader.load_facts(fact_ids)

    def read(self, document: Document) -> "Found | None":
        """What the table says now, if it is in scope. A fact must have been loaded."""
        type_, id_ = split_ref(document.id)
        record: Note | Statement | None
        if type_ == Fact.TYPE:
            record = self.reader.graph.statement(id_)
        else:
            record = self.reader.get(Note.key_of(id_))
        if record is None or not record.is_live(self.note_filter.scope):
            return None
        if isinstance(record, Note) and record.text_version != document.hints.text_version:
            return None  # It is the old text that matched.
        found = Found(self, document, record, _span(document, record))
        for note_id in self._background(document):
            note = self.reader.records.get(Note.key_of(note_id))
            # A note that is forgotten still dates the fact that it stated.
            if isinstance(note, Note) and is_visible(note.layers, self.note_filter.scope):
                found.background = note
        return found

    def _background(self, document: Document) -> Sequence[str]:
        hints = document.hints
        ids = (hints.earlier or ())[:1] if hints.is_answer else hints.sources
        return ids if self.is_for_a_prompt else ()

    def wants(self, found: "Found") -> bool:
        record, note_filter = found.record, self.note_filter
        if isinstance(record, Note):
            return DocumentKind.NOTE in self.kinds and note_filter.passes_note(record)
        return DocumentKind.FACT in self.kinds and note_filter.passes_fact(record)


@dataclass(frozen=True, slots=True)
class Update:
    """What has become of a fact, or of part of a note."""

    span: Span
    reason: Reason | None
    """None for a guess, which may order results but never marks one."""
    successor: "Found | None" = None

    @property
    def view(self) -> OutdatedView:
        view: OutdatedView = {"reason": self.reason or ""}
        if self.successor:
            view["by"] = self.successor.record.iri
        return view


@dataclass(slots=True, eq=False)
class Found:
    """A fact, or a passage of a note, that the table has vouched for."""

    source: SpaceSearch
    document: Document
    record: Note | Statement
    span: Span
    updates: list[Update] = field(default_factory=list)
    background: Note | None = None
    """The note that stated a fact, or that asked what a short answer answers, if it was read."""

    @property
    def text(self) -> str:
        record = self.record
        return self.span.of(text_of(record) if isinstance(record, Note) else record.text)

    @property
    def citation(self) -> Citation:
        """Where in its document a page's passage stands."""
        if not isinstance(self.record, Note) or (page := Page.of(self.record)) is None:
            return {}
        citation: Citation = {"title": page.title}
        if heading := heading_at(self.record, page, self.span.start):
            citation["heading"] = heading
        return {**citation, "page": page.number} if page.number else citation

    @property
    def at(self) -> int:
        record = self.record
        if isinstance(record, Note):
            return record.occurred_at
        return self.background.occurred_at if self.background else record.fact.changes[-1].at

    @property
    def local_time(self) -> str:
        note = self.record if isinstance(self.record, Note) else self.background
        return format_instant(self.at, note.utc_offset if note else 0)

    @property
    def outdated(self) -> Update | None:
        return next((update for update in self.updates if update.reason), None)

    @property
    def is_wholly_outdated(self) -> bool:
        """Of "I live in Berlin and I am allergic to nuts", a move outdates only a part."""
        spans = [update.span for update in self.updates if update.reason]
        if not spans or isinstance(self.record, Statement):
            return bool(spans)
        return covers(spans, self.record.content, self.span)

    @property
    def question(self) -> str:
        """What it answers, if it makes no sense alone."""
        is_clear = self.document.hints.is_personal or len(self.text) > _ANSWER_CHARACTERS
        if is_clear or not isinstance(self.record, Note):
            return ""
        return question_before(self.record, self.background)

    @property
    def successors(self) -> Iterable["Found"]:
        return (update.successor for update in self.updates if update.successor)

    def focus(self, terms: Collection[str]) -> None:
        """If what was asked for still holds, the sentences beside it that do not are left out."""
        if isinstance(self.record, Note) and self.updates:
            changed = [update.span for update in self.updates]
            if part := pertinent_part(self.record.content, self.span, changed, terms):
                self.span, self.updates = part if self.outdated else self.span, []


def _span(document: Document, record: Note | Statement) -> Span:
    if isinstance(record, Statement):
        return Span(0, len(record.text))
    if document.hints.span:
        return Span(*document.hints.span)
    # An index that is being rebuilt may not know it.
    spans = passages(record)
    return Span(spans[0].start, spans[-1].end)
