"""`mindcairn capture`."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from mindcairn.cli import chat_exports, progress, terminal, transcripts, turns
from mindcairn.cli.session import Session, connected
from mindcairn.cli.shared_options import Scope, Tags
from mindcairn.cli.text import read_text
from mindcairn.cli.turns import Note, Outcome
from mindcairn.client import Mindcairn
from mindcairn.client.options import Remember
from mindcairn.domain.errors import InvalidInput, MindcairnError

_STANDARD_INPUT = Path("-")


@connected
def capture(
    session: Session,
    file: Annotated[
        Path,
        typer.Argument(
            help="Plain text, JSON, JSONL or a chat export. By default, standard input."
        ),
    ] = _STANDARD_INPUT,
    speaker: Annotated[str | None, typer.Option(help="The user's name, for what I means.")] = None,
    conversation: Annotated[
        str | None, typer.Option(help="By default, the session's id or the file's name.")
    ] = None,
    tags: Tags = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what is read.")] = False,
    scope: Scope = None,
) -> None:
    """Store a transcript's turns as notes. Facts found in them wait for review."""
    if chat_exports.is_export(file):
        if conversation:
            raise InvalidInput("An export names its conversations. Leave out --conversation.")
        _capture_export(session, file, speaker, {"tags": tags, "scope": scope}, dry_run=dry_run)
        return
    text = read_text(file)
    if chat_exports.lists_conversations(text[:10_000].encode()):
        raise InvalidInput("This is an export of ChatGPT or Claude. Name its file: do not pipe it.")
    if file == _STANDARD_INPUT and (named := _named_by_hook(text)):
        file, text = named, read_text(named)
    transcript = transcripts.read(text)
    notes = list(turns.notes_of(transcript, speaker))
    outcome = Outcome(problems=transcript.problems)
    if dry_run:
        session.show({"notes": [note.fields for note in notes]}, lambda _: _show_read(notes))
    elif notes:
        name = conversation or transcript.conversation or (file.name if file.name != "-" else None)
        shared: Remember = {"conversation": name, "tags": tags, "scope": scope}
        _send_all(session.memory, turns.with_keys(notes, name or text), shared, outcome)
        reply = {
            "conversation": name,
            "notes": outcome.ids,
            "added": outcome.added,
            "problems": outcome.problems,
        }
        summary = _summary(session, len(notes), outcome.added, len(outcome.ids), outcome.erased)
        session.show(reply, lambda _: terminal.say(summary))
    for problem in outcome.problems:
        terminal.warn(problem)
    if not notes:
        terminal.warn("No turns were found. A record needs `content`, and usually a `role`.")
    raise typer.Exit(0 if outcome.ids or outcome.erased or (dry_run and notes) else 1)


def _capture_export(
    session: Session, path: Path, speaker: str | None, shared: Remember, *, dry_run: bool
) -> None:
    outcome = Outcome()
    with (
        chat_exports.opened(path) as files,
        progress.bar("Capturing", sum(file.size for file in files), unit=None) as advance,
    ):
        chats = (chat for file in files for chat in chat_exports.read(file, advance))
        notes = _exported_notes(chats, speaker, outcome.problems)
        if dry_run:
            read = list(notes)
        else:
            total, stored = _send_export(session.memory, notes, shared, outcome)
    if dry_run:
        session.show({"notes": [note.fields for note in read]}, lambda _: _show_read(read))
    else:
        summary = _summary(session, total, outcome.added, stored, outcome.erased)
        reply = {"stored": stored, "added": outcome.added, "problems": outcome.problems}
        session.show(reply, lambda _: terminal.say(summary))
    for problem in outcome.problems:
        terminal.warn(problem)
    raise typer.Exit(0 if (read if dry_run else stored or outcome.erased) else 1)


def _exported_notes(
    chats: Iterable[transcripts.Transcript], speaker: str | None, problems: list[str]
) -> Iterator[Note]:
    for chat in chats:
        problems += chat.problems
        for note in turns.with_keys(list(turns.notes_of(chat, speaker)), chat.conversation or ""):
            yield Note(note.place, note.fields | {"conversation": chat.conversation})


def _send_export(
    memory: Mindcairn, notes: Iterable[Note], shared: Remember, outcome: Outcome
) -> tuple[int, int]:
    """Gives how many notes were read, and how many of them the space now holds."""
    from mindcairn.cli import batches  # Loads the service's schemas, which `--help` is spared.

    total = stored = 0
    try:
        for batch in turns.batches(notes):
            total, added = total + len(batch), outcome.added
            turns.send(memory, batch, shared, outcome)
            stored += len(outcome.ids)
            outcome.ids.clear()  # An export may have millions.
            if outcome.added > added:
                batches.wait(memory, batches.BACKLOG)
    except MindcairnError as error:
        if stored:
            error.add_note(f"The {stored:,} notes before this stay. Run it again to go on.")
        raise
    return total, stored


def _named_by_hook(text: str) -> Path | None:
    """An end-of-run hook is sent the transcript's path, not its text."""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        return Path(json.loads(text)["transcript_path"]).expanduser()
    return None


def _send_all(memory: Mindcairn, notes: list[Note], shared: Remember, outcome: Outcome) -> None:
    with terminal.progress() as doing:
        for batch in turns.batches(notes):
            doing(f"Captured {len(outcome.ids)} of {len(notes)}")
            turns.send(memory, batch, shared, outcome)


def _summary(session: Session, total: int, added: int, stored: int, erased: int) -> str:
    summary = f"Captured {added:,} of {terminal.counted(total, 'note')}."
    if stored > added:
        summary += f" Already stored: {stored - added:,}."
    if erased:
        summary += f" Erased earlier, so left out: {erased:,}."
    return f"{summary} Next: {session.suggestion('review')}"


def _show_read(notes: list[Note]) -> None:
    rows = (
        [each["occurredAt"] or "", each["speaker"] or each["role"] or "", each["content"]]
        for each in (note.fields for note in notes)
    )
    terminal.table(("when", "who", "note"), rows)
