"""What a prompt is told of a result besides its text: when, of what kind, and whose."""

from mindcairn.domain.notes import Note
from mindcairn.domain.passages import is_speech
from mindcairn.domain.ranking.query import ROLES
from mindcairn.engine import presenter
from mindcairn.engine.markdown import one_line, period
from mindcairn.retrieval.space_search import Found

_NAME_CHARACTERS = 80


def label(found: Found, *, names_space: bool = False) -> str:
    """As in "2025-06-10 said by Ana". Our own words come first, so that no name can forge them."""
    record = found.record
    parts = [found.local_time[:10]]
    if found.outdated:
        parts.append("outdated" if found.is_wholly_outdated else "partly outdated")
    if isinstance(record, Note):
        citation = found.citation
        parts.append(_kind(record))
        if "page" in citation:
            parts.append(f"p. {citation['page']}")
        if "heading" in citation:
            innermost = citation["heading"].rpartition(" > ")[2]
            parts.append(f"§ {_name(innermost)}")
    else:
        held = presenter.interval(record.effective)
        parts.append(f"fact for {period(held)}" if held else "fact")
    if names_space:
        parts.append(f"in {found.source.space}")
    return " ".join(parts)


def _kind(note: Note) -> str:
    is_said = note.lane == "evidence" and (note.is_machine or is_speech(note))
    parts: list[str] = ["said" if is_said else "note" if note.lane == "evidence" else note.lane]
    name = None if (note.speaker or "").lower() in ROLES and note.role else note.speaker
    if note.is_machine:
        parts.append(f"by {note.role}")
    if name:
        parts.append(_name(name) if note.is_machine else f"by {_name(name)}")
    if note.source and not note.role:
        parts.append(f"from {_name(note.source)}")
    return " ".join(parts)


def _name(text: str) -> str:
    return one_line(text)[:_NAME_CHARACTERS].replace(": ", " ")
