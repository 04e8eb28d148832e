"""`mindcairn proposals` and `review`."""

from collections import Counter
from typing import Annotated, Any

import typer
from rich.text import Text

from mindcairn.cli import terminal
from mindcairn.cli.facts import View, sentence
from mindcairn.cli.session import Session, connected
from mindcairn.cli.shared_options import DryRun, Limit, Reason, Scope
from mindcairn.client import Conflict, InvalidInput, Mindcairn, NotFound
from mindcairn.client.options import Decision, ProposalStatus

Confidence = Annotated[float, typer.Option(help="Only proposals at least this sure, 0 to 1.")]

_CHANGES = {"add": ("+", "green"), "retire": ("-", "red")}
_ANSWERS = {"a": "accept", "b": "both", "r": "reject", "d": "dismiss", "s": "skip", "q": "quit"}
_AROUND_A_QUOTE = 160


@connected
def proposals(
    session: Session,
    status: ProposalStatus = "open",
    min_confidence: Confidence = 0,
    limit: Limit = 100,
    scope: Scope = None,
) -> None:
    """List the changes that wait for review."""

    def row(proposal: View) -> list[terminal.Cell]:
        change = Text("\n").join(map(_change, proposal["diff"]))
        quote = proposal["evidence"]["quote"] or f"by {proposal['evidence']['author']}"
        return [proposal["id"].rpartition("/")[2], change, quote]

    def show(shown: list[Any]) -> None:
        terminal.table(("id", "change", "evidence"), map(row, shown), empty=f"None are {status}.")

    found = session.memory.proposals(status, min_confidence=min_confidence, scope=scope)
    session.show_found("proposals", found, limit, show)


@connected
def review(
    session: Session,
    decision: Annotated[Decision | None, typer.Argument(help="Leave out to be asked.")] = None,
    ids: Annotated[list[str] | None, typer.Argument(help="Up to 50 proposals.")] = None,
    reason: Reason = None,
    keep_both: Annotated[bool, typer.Option("--keep-both", help="Retire nothing.")] = False,
    dry_run: DryRun = False,
    min_confidence: Confidence = 0,
    scope: Scope = None,
) -> None:
    """Decide proposals: one by one at a prompt, or by id."""
    if decision is None:
        if session.as_json or dry_run:
            raise typer.BadParameter("--json and --dry-run go with a decision and ids.")
        _review_each(session, min_confidence, scope)
        return
    if not ids:
        raise typer.BadParameter("Give the proposals' ids, as `mindcairn proposals` lists them.")
    reply = session.memory.review(
        ids, decision, reason=reason, keep_both=keep_both, dry_run=dry_run
    )
    session.show(reply, _show_decisions)
    if any("error" in each for each in reply["decisions"]):
        raise typer.Exit(1)


def show_proposal(proposal: View, note: str = "") -> None:
    about = f"{proposal['id']} · {proposal['status']} · confidence {proposal['confidence']:.2f}"
    terminal.say(terminal.line(f"{about} · from {proposal['evidence']['author']}", "dim"))
    if quote := proposal["evidence"]["quote"]:
        terminal.say("  ", _marked(quote, note))
    for row in proposal["diff"]:
        terminal.say("  ", _change(row))
    for fact in proposal["conflicts"]:
        terminal.say(terminal.line("  conflicts with: ", "yellow"), sentence(fact))
    if why := proposal.get("decisionReason") or proposal.get("reason"):
        terminal.say(f"  reason: {why}")


def _review_each(session: Session, min_confidence: float, scope: Scope) -> None:
    memory = session.memory
    ids = [each["id"] for each in memory.proposals(min_confidence=min_confidence, scope=scope)]
    tally: Counter[str] = Counter()
    for number, id_ in enumerate(ids, 1):
        try:
            proposal = memory.get(id_, scope=scope)  # Each decision may change the next one's diff.
            if proposal["status"] != "open":
                continue
            terminal.say(terminal.text(f"\n{number} of {len(ids)}", "bold"))
            show_proposal(proposal, _note_behind(memory, proposal))
            if (answer := _ask(proposal)) == "quit":
                break
            tally[_decide(memory, id_, answer)] += 1
        except (Conflict, InvalidInput, NotFound) as error:
            terminal.warn(error.message)
            tally["failed"] += 1
    summary = ", ".join(f"{count} {outcome}" for outcome, count in tally.items())
    terminal.say(f"{summary or 'Nothing decided'}." if ids else "Nothing waits for review.")
    if not ids:
        session.explain_emptiness()


def _note_behind(memory: Mindcairn, proposal: View) -> str:
    note = proposal["evidence"]["note"]
    try:
        return str(memory.get(note).get("content", "")) if note else ""
    except NotFound:
        return ""


def _ask(proposal: View) -> str:
    can_keep_both = any(row["op"] == "retire" for row in proposal["diff"]) and any(
        row["op"] == "add" for row in proposal["diff"]
    )
    offered = {key: word for key, word in _ANSWERS.items() if can_keep_both or word != "both"}
    question = " ".join(f"[{word[0]}]{word[1:]}" for word in offered.values())
    while True:
        answer = typer.prompt(question, default="s").strip().lower()
        if (word := offered.get(answer, answer)) in offered.values():
            return word


def _decide(memory: Mindcairn, id_: str, answer: str) -> str:
    if answer == "skip":
        return "skipped"
    reason = typer.prompt("Why", default="", show_default=False) if answer == "reject" else ""
    decision: Any = "accept" if answer == "both" else answer
    reply = memory.review(id_, decision, reason=reason or None, keep_both=answer == "both")
    return reply["decisions"][0]["status"]


def _marked(quote: str, note: str) -> Text:
    before, _, after = note.partition(quote) if quote in note else ("", "", "")
    return Text.assemble(
        terminal.line(before[-_AROUND_A_QUOTE:], "dim"),
        terminal.line(f"«{quote}»", "bold"),
        terminal.line(after[:_AROUND_A_QUOTE], "dim"),
    )


def _change(row: View) -> Text:
    sign, colour = _CHANGES.get(row["op"], (row["op"], "cyan"))
    return terminal.line(f"{sign} {row['text']}", colour)


def _show_decisions(reply: View) -> None:
    for each in reply["decisions"]:
        if "error" in each:
            terminal.warn(f"{each['id']}: {each['error']['message']}")
            continue
        terminal.say(f"{each['id']} {'would be' if reply['dryRun'] else 'is'} {each['status']}.")
        for row in each.get("diff", ()):
            terminal.say("  ", _change(row))
