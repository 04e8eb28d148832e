"""`mindcairn profile` and `persona-check`."""

from pathlib import Path
from typing import Annotated

import typer

from mindcairn.cli import terminal
from mindcairn.cli.facts import View, period, when
from mindcairn.cli.session import Session, connected
from mindcairn.cli.shared_options import At, Scope
from mindcairn.cli.text import read_text

_SECTIONS = ("identity", "preferences", "goals", "emotions", "relationships", "other")


@connected
def profile(
    session: Session,
    name: str,
    at: At = None,
    timeline: Annotated[bool, typer.Option("--timeline", help="Add what changed when.")] = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="As a card for a prompt.")] = False,
    scope: Scope = None,
) -> None:
    """Show someone's identity, preferences, goals, emotions and relationships."""
    reply = session.memory.profile(
        name, at=at, timeline=timeline, format="markdown" if markdown else "json", scope=scope
    )
    session.show(reply, _show_profile)
    if reply["truncated"]:
        terminal.warn("There are more facts than a profile reads, so some are left out.")


@connected
def persona_check(
    session: Session,
    name: str,
    draft: Annotated[list[str], typer.Argument(help="In their voice; - reads standard input.")],
    scope: Scope = None,
) -> None:
    """Find what in a draft goes against someone's profile. Exits with 1 if anything does."""
    text = read_text(Path("-")) if draft == ["-"] else " ".join(draft)
    reply = session.memory.persona_check(name, text, scope=scope)
    session.show(reply, _show_conflicts)
    raise typer.Exit(1 if reply["conflicts"] else 0)


def _show_profile(reply: View) -> None:
    if "markdown" in reply:
        terminal.say(terminal.text(reply["markdown"]))
        return
    rows = (
        [
            section,
            trait["text"] + (f" ({trait['state']})" if "state" in trait else ""),
            period({"from": trait.get("since"), "to": trait.get("until")}),
            next((each["quote"] for each in trait["evidence"] if "quote" in each), ""),
        ]
        for section in _SECTIONS
        for trait in reply[section]
    )
    empty = "No facts yet." if reply["said"] else "Nothing is known."
    terminal.table(("", "fact", "held", "evidence"), rows, empty=empty)
    if reply["said"]:
        terminal.say()
        said = ([s["at"][:10], s["text"], "outdated" * ("outdated" in s)] for s in reply["said"])
        terminal.table(("when", "said, not reviewed", ""), said)
    if events := reply.get("timeline"):
        terminal.say()
        changes = ([when(each["at"]), each["change"], each["text"]] for each in events)
        terminal.table(("when", "change", "fact"), changes)


def _show_conflicts(reply: View) -> None:
    if not reply["statements"]:
        terminal.say("Nothing was checked: the rules could read no statement in the draft.")
        return
    rows = ([each["quote"], each["text"]] for each in reply["conflicts"])
    read = terminal.counted(reply["statements"], "statement")
    terminal.table(("the draft says", "memory has"), rows, empty=f"No conflict in the {read} read.")
