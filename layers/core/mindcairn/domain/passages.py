"""Cuts a note into the passages that are indexed, ranked and shown."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from mindcairn.domain import wording
from mindcairn.domain.notes import Note, chunks
from mindcairn.domain.pages import Page, note_sections, text_of
from mindcairn.domain.text import terms

_LEAST_BYTES = 60  # A shorter sentence says too little to be found by its meaning.
_MOST_PASSAGES = 40
_REMARK_BYTES = 600
_SHOWN_WHOLE = 200
_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_SENTENCE_END = re.compile(r"""(?<=[.!?])["')\]]*[ \t]+(?=\S)|\n+|(?<=[。！？])""")


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def within(self, other: "Span") -> "Span":
        return Span(max(self.start, other.start), min(self.end, other.end))


def passages(note: Note) -> list[Span]:
    """A person changes subject by the sentence; a document or an assistant, by the paragraph."""
    text = text_of(note)
    if page := Page.of(note):
        pieces = [Span(each.start, each.end) for each in note_sections(note.content, page.heading)]
        pieces.append(Span(len(note.content), len(text)))
        if note.content == page.title:  # It stands in for a page that has only properties.
            pieces = [Span(0, len(text))]
    else:
        pieces = _grouped(text) if is_speech(note) else [Span(0, len(text))]
    return [part for piece in pieces for part in _bounded(text, piece)]


def shown_for(text: str, passage: Span) -> Span:
    return Span(0, len(text)) if len(text) <= _SHOWN_WHOLE else passage


def is_speech(note: Note) -> bool:
    """Whether it is a person's own words, rather than a document or a machine's output."""
    is_remark = note.source is None and len(note.content.encode()) <= _REMARK_BYTES
    return not note.is_machine and bool(note.role or note.speaker or note.conversation or is_remark)


def sentences(text: str, within: Span | None = None) -> Iterator[Span]:
    """They cover the text. A block of code counts as one."""
    start, end = within or Span(0, len(text))
    for code in (*_CODE.finditer(text, start, end), None):
        stop = code.start() if code else end
        cuts = [match.end() for match in _SENTENCE_END.finditer(text, start, stop)]
        for cut in (*cuts, stop, code.end() if code else end):
            if cut > start:
                yield Span(start, cut)
                start = cut


def sentences_of(text: str, quote: str | None) -> Span | None:
    """The sentences that a quotation is from."""
    if not quote or (start := text.find(quote)) < 0:
        return None
    found = [each for each in sentences(text) if each.overlaps(Span(start, start + len(quote)))]
    return Span(found[0].start, found[-1].end)


def covers(spans: Sequence[Span], text: str, within: Span) -> bool:
    """Whether claims read in these spans are all that it says: "and" may join another to one."""
    return all(
        any(map(each.overlaps, spans)) and not wording.is_compound(each.of(text))
        for each in sentences(text, within)
    )


def pertinent_part(
    text: str, within: Span, others: Sequence[Span], wanted: Collection[str]
) -> Span | None:
    """What lies between `others`, around a sentence that has more of the terms than they have."""

    def matches(span: Span) -> int:
        return len(set(terms(span.of(text))).intersection(wanted))

    best = max(sentences(text, within), key=matches)
    if matches(best) <= max(map(matches, others)):
        return None
    start = max([within.start, *(each.end for each in others if each.end <= best.start)])
    end = min([within.end, *(each.start for each in others if each.start >= best.end)])
    return Span(start, start + len(text[start:end].rstrip()))


def _grouped(text: str) -> list[Span]:
    least = max(_LEAST_BYTES, len(text.encode()) // _MOST_PASSAGES)
    groups: list[Span] = []
    for sentence in sentences(text):
        is_code = text.startswith("```", sentence.start)
        if groups and not is_code and len(groups[-1].of(text).encode()) < least:
            sentence = Span(groups.pop().start, sentence.end)
        groups.append(sentence)
    if len(groups) > 1 and len(groups[-1].of(text).encode()) < least / 2:
        groups[-2:] = [Span(groups[-2].start, groups[-1].end)]
    return groups


def _bounded(text: str, piece: Span) -> Iterator[Span]:
    """In parts that a small embedding model reads whole, without the white space around them."""
    at = piece.start
    for chunk in map(str.strip, chunks(piece.of(text))):
        at = text.index(chunk, at) + len(chunk)
        yield Span(at - len(chunk), at)
