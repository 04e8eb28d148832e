"""The commands that change notes."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from mindcairn.cli import terminal
from mindcairn.cli.facts import View
from mindcairn.cli.session import Session, connected
from mindcairn.cli.shared_options import (
    Conversation,
    DryRun,
    Lane,
    Metadata,
    Reason,
    Scope,
    Speaker,
    Tags,
    metadata_of,
)
from mindcairn.cli.text import read_text
from mindcairn.cli.write import report
from mindcairn.client.options import UpdateNote

Text = Annotated[list[str] | None, typer.Argument(metavar="[TEXT]", help="- reads standard input.")]
Expires = Annotated[str | None, typer.Option(metavar="DATE", help="When it is to be erased.")]


@connected
def remember(
    session: Session,
    words: Text = None,
    messages: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A chat history, as a JSON array.")
    ] = None,
    speaker: Speaker = None,
    conversation: Conversation = None,
    tags: Tags = None,
    metadata: Metadata = None,
    source: Annotated[str | None, typer.Option(help="Where it came from, such as a URL.")] = None,
    lane: Lane = None,
    at: Annotated[str | None, typer.Option(metavar="DATE", help="When it was said.")] = None,
    expires: Expires = None,
    dry_run: DryRun = False,
    scope: Scope = None,
) -> None:
    """Store a note, or what is new in a chat history. Facts found in it wait for review."""
    if bool(words) == bool(messages):
        raise typer.BadParameter("Give either TEXT or --messages.")
    reply = session.memory.remember(
        _text(words),
        messages=_history(messages) if messages else None,
        speaker=speaker,
        conversation=conversation,
        tags=tags,
        metadata=metadata_of(metadata),
        source=source,
        lane=lane,
        occurred_at=at,
        expires_at=expires,
        dry_run=dry_run,
        scope=scope,
    )
    session.show(reply, _show_stored)


@connected
def update_note(
    session: Session,
    id: str,
    words: Text = None,
    tags: Tags = None,
    metadata: Metadata = None,
    expires: Annotated[str | None, typer.Option(metavar="DATE", help="Or never.")] = None,
    scope: Scope = None,
) -> None:
    """Replace a note's text, tags, metadata or expiry. It keeps its id and its history."""
    changes: UpdateNote = {"content": _text(words), "tags": tags, "scope": scope}
    changes["metadata"] = metadata_of(metadata)
    if expires:
        changes["expires_at"] = None if expires.lower() == "never" else expires
    report(session, session.memory.update_note(id, **changes), "Updated")


@connected
def forget(session: Session, id: str, reason: Reason = None, scope: Scope = None) -> None:
    """Take a note out of search. To destroy its text, use `erase`."""
    report(session, session.memory.forget(id, reason=reason, scope=scope), "Forgotten")


def _text(words: list[str] | None) -> str | None:
    return read_text(Path("-")) if words == ["-"] else " ".join(words) if words else None


def _history(path: Path) -> list[Any]:
    try:
        sent = json.loads(read_text(path))
    except ValueError as error:
        raise typer.BadParameter(f"{path} is not JSON: {error}.") from None
    messages = sent.get("messages") if isinstance(sent, dict) else sent
    if not isinstance(messages, list):
        raise typer.BadParameter(f"{path} must hold an array of messages.")
    return messages


def _show_stored(reply: View) -> None:
    if reply.get("dryRun"):
        rows = ([terminal.brief(each[part]) for part in "spo"] for each in reply["wouldPropose"])
        terminal.table(("subject", "predicate", "object"), rows, empty="The rules find no facts.")
    elif "repeated" in reply:
        added = terminal.counted(sum(not note["deduplicated"] for note in reply["notes"]), "note")
        terminal.say(f"Stored {added}. Messages that were there already: {reply['repeated']:,}.")
    else:
        [note] = reply["notes"]
        terminal.say(f"{'Already stored' if note['deduplicated'] else 'Stored'} as {note['id']}")
