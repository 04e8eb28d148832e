"""Finds what has become of a statement. The index points the way, and the table decides.

Nothing is stored for this, so a mark follows undo and erasure by itself.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from mindcairn.domain.documents import (
    Certainty,
    Document,
    DocumentKind,
    Filter,
    Hit,
    IndexQuery,
    StatedValue,
)
from mindcairn.domain.facts import Fact
from mindcairn.domain.generations import UNDO
from mindcairn.domain.graph import Statement
from mindcairn.domain.indexing import OVERRULED, slot_facet, source_facet
from mindcairn.domain.notes import Note
from mindcairn.domain.passages import Span, sentences_of
from mindcairn.domain.ranking.pool import fact_document
from mindcairn.domain.ranking.updates import restatements
from mindcairn.domain.record_types import split_ref
from mindcairn.engine.concurrency import run_parallel
from mindcairn.retrieval.candidates import Retriever
from mindcairn.retrieval.rejections import still_false
from mindcairn.retrieval.space_search import Found, SpaceSearch, Update

# Most spaces have so few that asking for all, with the first search, saves asking again.
OVERRULED_QUERY = IndexQuery(
    Filter(frozenset({DocumentKind.FACT, DocumentKind.REJECTION}), (frozenset({OVERRULED}),)), 20
)
_DEPTH = 100
_LONGEST_CHAIN = 20
_EVENTS = frozenset({"did", "didNot"})


class UpdateFinder:
    def __init__(self, source: SpaceSearch, retriever: Retriever, overruled: Sequence[Hit]) -> None:
        """`overruled` is the answer to `OVERRULED_QUERY`."""
        self._source, self._retriever = source, retriever
        self._overruled = {hit.document.id: hit.document for hit in overruled}
        self._has_all_overruled = len(overruled) < OVERRULED_QUERY.limit
        self._restating: dict[str, Document] = {}
        self._asked: set[str] = set()
        self.corrections: Mapping[str, Document] = {}
        """By the id of a passage, the one that corrects it."""

    def look_up(self, documents: Sequence[Document]) -> None:
        """Asks the index what may have become of these, unless it has been asked already."""
        notes = [each for each in documents if each.kind is DocumentKind.NOTE]
        slots = {slot_facet(value.slot) for each in documents for value in each.hints.values}
        sources = {source_facet(split_ref(each.id)[1]) for each in notes}
        wanted = {
            self._source.visible(DocumentKind.NOTE): slots - self._asked,
            OVERRULED_QUERY.filter: set() if self._has_all_overruled else sources - self._asked,
        }
        self._asked |= slots | sources
        queries = [IndexQuery(f.narrowed(facets), _DEPTH) for f, facets in wanted.items() if facets]
        for each in self._retriever.more(queries):
            (self._restating if each.kind is DocumentKind.NOTE else self._overruled)[each.id] = each

    def read(self, documents: Sequence[Document]) -> list[Found | None]:
        """Each from the table, with its updates."""
        wanted = [*documents, *(d for each in documents for d in self._likely_successors(each))]
        overruled = [other for each in documents for other in self._overruling(each)]
        run_parallel(lambda: self._source.load(wanted, overruled), lambda: self.look_up(wanted))
        return [self._read(document) for document in documents]

    def _read(self, document: Document, depth: int = 0) -> Found | None:
        found = self._source.read(document)
        if found is None or depth >= _LONGEST_CHAIN:
            return found
        if isinstance(found.record, Statement):
            found.updates += self._of_fact(found.record, document, found.span, depth + 1)
        else:
            updates = self._of_note(found.record, document, found.span, depth + 1)
            found.updates += (each for each in updates if each.span.overlaps(found.span))
        return found

    def _of_fact(
        self, fact: Statement, document: Document, span: Span, depth: int
    ) -> Iterator[Update]:
        end, now = fact.effective.end if fact.effective else None, self._source.reader.app.clock()
        if end is not None and end <= now and fact.predicate.name not in _EVENTS:
            yield Update(span, "ended")
        for value in document.hints.values if fact.fact.rests_on_notes else ():
            yield from (replace(u, span=span) for u in self._replacements(document, value, depth))

    def _of_note(self, note: Note, document: Document, span: Span, depth: int) -> Iterator[Update]:
        for other in self._overruling(document):
            find = self._retirements if other.kind is DocumentKind.FACT else self._rejections
            yield from find(note, split_ref(other.id)[1])
        correction = self.corrections.get(document.id)
        if successor := correction and self._read(correction, depth):
            yield Update(span, "corrected", successor)
        for value in document.hints.values:
            yield from self._replacements(document, value, depth)

    def _retirements(self, note: Note, fact_id: str) -> Iterator[Update]:
        reader = self._source.reader
        reader.fetch(Fact.keys_of(fact_id))
        fact = reader.graph.fact(fact_id)
        # It may have been asserted again. And to undo its acceptance says nothing against a note.
        if fact is None or reader.get(Fact.key_of(fact_id)) or fact.changes[-1].tool == UNDO:
            return
        was_revised = fact.changes[-1].successor is not None
        for source in (each for each in fact.sources if each.note == note.id):
            if span := _quoted(note, source.quote):
                yield Update(span, "revised" if was_revised else "withdrawn", self._heir(fact))

    def _heir(self, fact: Fact) -> Found | None:
        """The current fact at the end of its revisions."""
        reader = self._source.reader
        for _ in range(_LONGEST_CHAIN):
            if (next_id := fact.changes[-1].successor) is None:
                break
            reader.fetch(Fact.keys_of(next_id))
            if current := reader.get(Fact.key_of(next_id)):
                reader.load_facts([current.id])
                return self._read(fact_document(current.id))
            if (retired := reader.graph.fact(next_id)) is None:
                break
            fact = retired
        return None

    def _rejections(self, note: Note, proposal_id: str) -> Iterator[Update]:
        for rejection in still_false(self._source, [proposal_id]):
            for evidence in (each for each in rejection.proposal.evidence if each.note == note.id):
                if span := _quoted(note, evidence.quote):
                    yield Update(span, "rejected")

    def _replacements(self, document: Document, old: StatedValue, depth: int) -> Iterator[Update]:
        """The speaker's last word on the same point counts, if it still stands."""
        for later, new in restatements(document, old, self._restating.values()):
            successor = self._read(later, depth)
            if successor and not _is_overruled(successor, Span(new.start, new.end), document):
                is_known = old.certainty > Certainty.GUESS and new.certainty == Certainty.REPLACES
                if new.value != old.value:
                    span = Span(old.start, old.end)
                    yield Update(span, "replaced" if is_known else None, successor)
                return

    def _overruling(self, document: Document) -> list[Document]:
        note_id = split_ref(document.id)[1]
        return [each for each in self._overruled.values() if note_id in each.hints.sources]

    def _likely_successors(self, document: Document) -> Iterator[Document]:
        if correction := self.corrections.get(document.id):
            yield correction
        for value in document.hints.values:
            yield from (d for d, _ in restatements(document, value, self._restating.values())[:1])


def link_ended_facts(results: Sequence[Found]) -> None:
    """The successor of a fact that has ended is one of its subject and predicate that has not."""
    facts = [(each, fact) for each in results if isinstance(fact := each.record, Statement)]
    holding = {
        (f.subject.id, f.predicate.id): each for each, f in reversed(facts) if not each.outdated
    }
    for each, fact in facts:
        if each.outdated and each.outdated.reason == "ended":
            successor = holding.get((fact.subject.id, fact.predicate.id))
            each.updates = [Update(each.span, "ended", successor)]


def _is_overruled(found: Found, span: Span, earlier: Document) -> bool:
    """Whoever withdrew its fact and kept the earlier one has chosen between them."""
    reasons = {each.reason for each in found.updates if each.span.overlaps(span)}
    return "rejected" in reasons or ("withdrawn" in reasons and earlier.kind is DocumentKind.FACT)


def _quoted(note: Note, quote: str | None) -> Span | None:
    return sentences_of(note.content, quote) if quote else Span(0, len(note.content))
