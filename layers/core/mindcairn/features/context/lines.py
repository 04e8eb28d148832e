"""One record as a dated line, and how long that can be."""

from typing import NamedTuple

from mindcairn.domain.documents import Hints
from mindcairn.domain.instants import format_instant
from mindcairn.domain.notes import Note
from mindcairn.domain.ranking.budget import excerpt, shortened
from mindcairn.domain.ranking.query import Query
from mindcairn.engine.markdown import one_line
from mindcairn.retrieval.labels import label
from mindcairn.retrieval.rejections import Rejection
from mindcairn.retrieval.space_search import Found

CHARACTERS_PER_TOKEN = 4

_PERSON_TOKENS = 160
_MACHINE_TOKENS = 80
_QUESTION_TOKENS = 30
_FRAME_TOKENS = 50
_LABEL_TOKENS = 5


class Line(NamedTuple):
    moment: tuple[int, int]
    id: str
    text: str


def line_of(found: Found, query: Query, budget: int, *, names_space: bool) -> Line:
    record, text = found.record, one_line(found.text)
    is_machine = isinstance(record, Note) and record.is_machine
    text = excerpt(text, min(_most_tokens(is_machine), budget - _FRAME_TOKENS), query.terms) or text
    if found.question:
        text = f"(asked: {shortened(one_line(found.question), _QUESTION_TOKENS)}) {text}"
    moment = found.at, found.document.hints.arrival
    return Line(moment, record.iri, f"{label(found, names_space=names_space)}: {text}")


def rejection_line(rejection: Rejection) -> Line:
    text = f"{format_instant(rejection.at)[:10]} reviewed and found false: {rejection.text}"
    return Line((rejection.at, 0), rejection.proposal.iri, one_line(text))


def least_tokens(hints: Hints) -> int:
    """Of its line, as far as the index can tell."""
    start, end = hints.span or (0, 0)
    whole = (end - start) // CHARACTERS_PER_TOKEN
    return _LABEL_TOKENS + min(whole, _most_tokens(hints.is_machine))


def _most_tokens(is_machine: bool) -> int:
    return _MACHINE_TOKENS if is_machine else _PERSON_TOKENS
