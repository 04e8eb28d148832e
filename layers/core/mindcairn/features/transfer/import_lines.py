"""`import`: lines in order, a few to a transaction. A line that is there already adds nothing."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import partial
from itertools import takewhile
from typing import Any

from mindcairn.domain import limits
from mindcairn.domain.draft import Draft
from mindcairn.domain.errors import InvalidInput, PreconditionFailed, TooLarge
from mindcairn.domain.imports import Restore
from mindcairn.domain.instants import format_instant
from mindcairn.domain.record_types import LISTS
from mindcairn.domain.screening import refuse_credentials
from mindcairn.domain.spaces import Settings
from mindcairn.engine.app import Call
from mindcairn.engine.directory import listed
from mindcairn.engine.reader import Reader
from mindcairn.engine.transaction import Decide, Intent, mutate
from mindcairn.features.transfer import import_facts, import_notes
from mindcairn.features.transfer.lines import (
    EndLine,
    EntityLine,
    FactLine,
    HeaderLine,
    Line,
    NoteLine,
    PlainFactLine,
    ProposalLine,
    Triple,
    VersionLine,
)
from mindcairn.features.transfer.parsing import RepeatedNotes, parse_line, texts_in
from mindcairn.features.transfer.schemas import ImportArguments, ImportReply

_REFUSALS = (InvalidInput, PreconditionFailed, TooLarge)
# For each kind of line: what reads for several, and what adds one and says whether it was news.
_STEPS: dict[type, tuple[Callable[[Reader, Any], None], Callable[[Draft, Any], bool]]] = {
    EntityLine: (import_facts.load_entities, import_facts.add_entity),
    NoteLine: (import_notes.load_notes, import_notes.add_note),
    VersionLine: (import_notes.load_versions, import_notes.add_version),
    ProposalLine: (import_notes.load_proposals, import_notes.add_proposal),
    FactLine: (import_facts.load_facts, import_facts.add_fact),
    PlainFactLine: (import_facts.load_plain_facts, import_facts.add_plain_fact),
}


def import_lines(call: Call, arguments: ImportArguments) -> ImportReply:
    lines, is_restore = _checked(call, arguments)
    intent = replace(Intent.of(call, "import", arguments), is_dry_run=arguments.dry_run)
    news: list[bool] = []
    episodes: list[str] = []
    size = limits.BATCH
    while rest := lines[len(news) :]:
        group = list(takewhile(lambda line: type(line) is type(rest[0]), rest[:size]))
        plan = partial(_plan, lines=group, is_restore=is_restore)
        try:
            with _naming(len(news)):
                result = mutate(intent.part(len(news)), list[bool], plan)
        except _REFUSALS:
            if len(group) == 1:
                raise
            size = len(group) // 2  # Finds what fits in a transaction, or the line at fault.
            continue
        news += result.outcome
        episodes += [result.episode.iri] if result.episode else []
    types = [(sent["type"], is_news) for sent, is_news in zip(arguments.lines, news, strict=True)]
    return {
        "ok": True,
        "detail": arguments.detail,
        "dryRun": arguments.dry_run,
        "added": Counter(type_ for type_, is_news in types if is_news),
        "unchanged": Counter(type_ for type_, is_news in types if not is_news),
        "episodes": episodes,
    }


def _checked(call: Call, arguments: ImportArguments) -> tuple[list[Line], bool]:
    """The lines, and whether they begin a restore. If one is unsound, none is written."""
    reader = Reader.open(call.app, call.owner)
    settings, is_restore, lines = reader.space.settings, False, []
    for number, sent in enumerate(map(RepeatedNotes().numbered, arguments.lines)):
        with _naming(number):
            line = parse_line(sent)
            if isinstance(line, HeaderLine) and number > 0:
                raise InvalidInput("a header must be the first line.")
        if isinstance(line, HeaderLine) and _is_empty(reader):
            settings, is_restore = _settings(reader, line), True
        refuse_credentials(settings, f"lines[{number}]", texts_in(sent))
        lines.append(_with_defaults(call, line, sent))
    return lines, is_restore


@contextmanager
def _naming(number: int) -> Iterator[None]:
    try:
        yield
    except _REFUSALS as error:
        raise type(error)(f"lines[{number}]: {error.message}") from None


def _with_defaults(call: Call, line: Line, sent: dict[str, Any]) -> Line:
    defaults: dict[str, Any] = {}
    scope = call.principal.default_scope
    takes_scope = isinstance(line, EntityLine | NoteLine | PlainFactLine)
    if takes_scope and scope is not None and sent.get("scope") is None:
        defaults["scope"] = list(scope)
    if isinstance(line, NoteLine) and line.occurred_at is None:
        # Its id will depend on today, so the next import must find it by what it says.
        defaults["id"] = line.id or line.model_dump_json()
        defaults["occurred_at"] = line.recorded_at or format_instant(call.app.clock())
    return line.model_copy(update=defaults)


def _plan(reader: Reader, lines: Sequence[Line], is_restore: bool) -> Decide[list[bool]]:
    first, restore = lines[0], reader.get(Restore().key)
    if isinstance(first, HeaderLine):
        return lambda draft: [is_restore and _begin(draft, reader, first)]
    if isinstance(first, EndLine):
        return lambda draft: [_end(draft) for _ in lines]
    load, add = _STEPS[type(first)]
    load(reader, lines)
    is_governed = reader.space.settings.governance == "enforce" and not (is_restore or restore)

    def decide(draft: Draft) -> list[bool]:
        news = [add(draft, line) for line in lines]
        if is_governed and any(news) and isinstance(first, Triple):
            raise PreconditionFailed(
                "this space's governance is enforce, and imported facts are not reviewed. "
                "Set it to propose while you import."
            )
        return news

    return decide


def _is_empty(reader: Reader) -> bool:
    return not any(listed(reader, name, type_, limit=1).items for name, type_ in LISTS)


def _settings(reader: Reader, header: HeaderLine) -> Settings:
    """The file's, but for those that someone has chosen for this space."""
    own, defaults = asdict(reader.space.settings), asdict(Settings())
    offered = header.settings.changes if header.settings else {}
    if reader.app.extractor is None and offered.get("extractor") == "model":
        del offered["extractor"]
    return reader.space.settings.changed(
        {name: value for name, value in offered.items() if own[name] == defaults[name]}
    )


def _begin(draft: Draft, reader: Reader, header: HeaderLine) -> bool:
    old = reader.space
    new = draft.put(replace(old, settings=_settings(reader, header)))
    if draft.get(Restore().key) is None:
        draft.put(Restore())
    return new != old


def _end(draft: Draft) -> bool:
    if draft.get(Restore().key):
        draft.delete(Restore().key)
    return False
