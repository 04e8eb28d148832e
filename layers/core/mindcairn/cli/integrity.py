"""`mindcairn undo` and `scan`."""

import time
from collections.abc import Sequence
from typing import Annotated

import typer

from mindcairn.cli import terminal
from mindcairn.cli.facts import View
from mindcairn.cli.session import Session, connected
from mindcairn.cli.shared_options import DryRun
from mindcairn.client import MindcairnError

_POLL_SECONDS = 1


@connected
def undo(session: Session, episode: str, dry_run: DryRun = False) -> None:
    """Reverse a change, by the episode that it printed or that `audit` lists."""
    session.show(session.memory.undo(episode, dry_run=dry_run), _show_undone)


@connected
def scan(
    session: Session,
    rules: Annotated[list[str] | None, typer.Option("--rule", help="Repeatable.")] = None,
) -> None:
    """Look for contradictions, duplicates and broken records."""
    memory = session.memory
    with terminal.progress() as doing:
        reply = memory.scan(rules)
        while reply["status"] == "pending":
            doing(f"Scanned {reply['scanned']:,} records")
            time.sleep(_POLL_SECONDS)
            reply = memory.scan(id=reply["id"])
    if reply["status"] == "failed":
        raise MindcairnError(f"The scan failed: {reply.get('reason')}")
    if cursor := reply.pop("nextCursor", None):
        reply["findings"] += memory.findings(reply["id"], cursor)
    session.show(reply, lambda _: _show_findings(reply["findings"]))
    if partial := reply.get("partial"):
        terminal.warn(f"These rules saw only a part of the space: {', '.join(partial)}.")


def _show_undone(reply: View) -> None:
    rows = (
        [each["effect"], each["kind"], each.get("text") or each.get("id", "")]
        for each in reply.get("changes", ())
    )
    effect = "would be" if reply.get("dryRun") else "is now"
    terminal.table((effect, "kind", "record"), rows, empty="Nothing needed to change.")
    for each in reply.get("changes", ()):
        if lost := each.get("notRestored"):
            terminal.warn(f"Not restored: {', '.join(lost)}.")


def _show_findings(findings: Sequence[View]) -> None:
    for finding in findings:
        heading = terminal.line(f"{finding['severity']} {finding['rule']}: ", "yellow")
        terminal.say(heading, finding["message"])
        for record in finding["records"]:
            terminal.say(f"  {record.get('text') or record['id']}")
        if proposal := finding.get("proposal"):
            terminal.say(terminal.line(f"  A fix waits for review, as {proposal}.", "dim"))
    terminal.say(f"{terminal.counted(len(findings), 'finding')}.")
