"""Holds every line to the service's own rules before any is sent."""

from collections.abc import Callable, Iterable

from mindcairn.cli.formats.files import Json, Problem, SourceLine
from mindcairn.domain import limits
from mindcairn.domain.errors import InvalidInput, MindcairnError
from mindcairn.domain.screening import refuse_credentials
from mindcairn.domain.spaces import Settings
from mindcairn.features.admin.schemas import SpaceReply
from mindcairn.features.transfer.parsing import parse_line, texts_in
from mindcairn.features.transfer.schemas import IMPORT_BYTES

_PROBLEMS_SHOWN = 10
_LINE_BYTES = IMPORT_BYTES - limits.BODY_BYTES


def check(
    entries: Iterable[SourceLine | Problem], status_of: Callable[[str | None], SpaceReply | None]
) -> int:
    """How many lines there are, if all are sound."""
    screened: dict[str | None, Settings] = {}
    shown: list[str] = []
    count = faults = 0
    for entry in entries:
        count += 1
        if isinstance(entry, SourceLine) and entry.space not in screened:
            screened[entry.space] = screening(status_of(entry.space), entry.line)
        problem = (
            problem_of(entry, screened[entry.space])
            if isinstance(entry, SourceLine)
            else str(entry)
        )
        if problem:
            faults += 1
            shown += [problem] if faults <= _PROBLEMS_SHOWN else []
    if faults:
        more = [f"and {faults - len(shown):,} more"] if faults > len(shown) else []
        refusal = InvalidInput("Nothing was imported. Fix these first:")
        for problem in [*shown, *more]:
            refusal.add_note(problem)
        raise refusal
    return count


def problem_of(entry: SourceLine, settings: Settings) -> str | None:
    try:
        parse_line(entry.line)
        limits.at_most(entry.size, _LINE_BYTES, "the bytes of a line")
    except MindcairnError as error:
        return f"{entry.place}: {error.message}"
    try:
        refuse_credentials(settings, entry.place, texts_in(entry.line))
    except InvalidInput as error:
        return error.message
    return None


def screening(space: SpaceReply | None, first: Json) -> Settings:
    """An empty space takes the settings in a file's header."""
    is_empty = space is None or not (space["pending"] or any(space["counts"].values()))
    match first:
        case {"type": "header", "settings": {"refuseSecrets": False}} if is_empty:
            return Settings(refuse_secrets=False)
    return Settings(refuse_secrets=space is None or space["settings"]["refuseSecrets"])
