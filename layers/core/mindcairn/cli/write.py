"""The commands that change facts."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from mindcairn.cli import terminal
from mindcairn.cli.facts import View, fact_target, name_of, sentence, target, triple
from mindcairn.cli.session import Session, connected
from mindcairn.cli.shared_options import Reason, Scope
from mindcairn.cli.text import read_text
from mindcairn.client import entity, literal

Fact = Annotated[
    list[str], typer.Argument(metavar="SUBJECT PREDICATE [OBJECT]", help="Or the fact's id.")
]
Record = Annotated[
    list[str], typer.Argument(metavar="TARGET...", help="An entity, or SUBJECT PREDICATE [OBJECT].")
]
IsValue = Annotated[bool, typer.Option("--value", help="The object is a value, not an entity.")]
Since = Annotated[str | None, typer.Option(metavar="DATE", help="When it began to hold.")]
Until = Annotated[str | None, typer.Option(metavar="DATE", help="When it stopped holding.")]
Layers = Annotated[list[str] | None, typer.Option(metavar="LAYER", help="Repeatable.")]
Mode = Literal["strengthen", "weaken"]


@connected
def write(
    session: Session,
    fact: Annotated[list[str], typer.Argument(metavar="SUBJECT PREDICATE OBJECT")],
    is_value: IsValue = False,
    types: Annotated[list[str] | None, typer.Option("--type", help="The subject's.")] = None,
    aliases: Annotated[list[str] | None, typer.Option("--alias", help="The subject's.")] = None,
    since: Since = None,
    until: Until = None,
    contradicts: Annotated[
        bool, typer.Option("--contradicts", help="Dispute other values.")
    ] = False,
    scope: Scope = None,
) -> None:
    """Store a fact. It stands beside any other values; `revise` replaces one."""
    subject, predicate, object_ = triple(fact)
    reply = session.memory.write(
        entity(subject, *types or (), aliases=aliases or ()),
        predicate,
        literal(object_) if is_value else object_,
        contradicts=contradicts,
        scope=scope,
        detail="detailed",
        **_held(since, until),
    )
    report(session, reply, "Stored")


@connected
def revise(
    session: Session,
    fact: Fact,
    to: Annotated[str, typer.Option(help="The new object.")],
    is_value: IsValue = False,
    since: Since = None,
    until: Until = None,
    reason: Reason = None,
    scope: Scope = None,
) -> None:
    """Replace a fact's object. The old one stays in history."""
    memory = session.memory
    handle = fact_target(memory, fact, scope)
    is_value = is_value or "value" in memory.get(handle, scope=scope).get("o", ())
    replacement = literal(to) if is_value else to
    reply = memory.revise(
        handle, replacement, reason=reason, scope=scope, detail="detailed", **_held(since, until)
    )
    report(session, reply, "Now")


@connected
def withdraw(
    session: Session,
    fact: Fact,
    every: Annotated[bool, typer.Option("--all", help="All of SUBJECT [PREDICATE].")] = False,
    reason: Reason = None,
    scope: Scope = None,
) -> None:
    """Take back a fact that has no replacement. It stays in history."""
    memory = session.memory
    if every and len(fact) > 2:
        raise typer.BadParameter("--all goes with SUBJECT or SUBJECT PREDICATE.")
    if every:
        send = partial(memory.withdraw, subject=fact[0], p=fact[1] if fact[1:] else None)
    else:
        send = partial(memory.withdraw, fact_target(memory, fact, scope))
    reply = send(reason=reason, scope=scope)
    while reply.get("remaining"):
        earlier, reply = reply, send(reason=reason, scope=scope)
        reply["withdrawn"] += earlier["withdrawn"]
        reply["withdrawnTargets"][:0] = earlier["withdrawnTargets"]
    report(session, reply, f"Withdrew {terminal.counted(reply.get('withdrawn', 0), 'fact')}")


@connected
def judge(session: Session, mode: Mode, record: Record, scope: Scope = None) -> None:
    """Nudge a fact's or an entity's ranking up or down."""
    memory = session.memory
    report(session, memory.judge(target(memory, record, scope), mode, scope=scope), "Noted")


@connected
def place(
    session: Session, record: Record, add: Layers = None, remove: Layers = None, scope: Scope = None
) -> None:
    """Change which layers see a fact or an entity."""
    handle = target(session.memory, record, scope)
    report(
        session,
        session.memory.place(handle, add=add or (), remove=remove or (), scope=scope),
        "Placed",
    )


@connected
def unify(session: Session, source: str, survivor: str) -> None:
    """Merge one entity into another. Its name stays as an alias."""
    report(session, session.memory.unify(source, survivor), f"{source} is now {survivor}")


@connected
def call(
    session: Session,
    tool: str,
    arguments: Annotated[str, typer.Argument(help="A JSON object; - reads standard input.")] = "{}",
) -> None:
    """Call any tool with JSON, and print its reply."""
    try:
        sent = json.loads(read_text(Path("-")) if arguments == "-" else arguments)
    except ValueError as error:
        raise typer.BadParameter(f"The arguments are not JSON: {error}.") from None
    if not isinstance(sent, dict):
        raise typer.BadParameter("The arguments must be a JSON object.")
    terminal.print_json(session.memory.call(tool, **sent))


def _held(since: str | None, until: str | None) -> dict[str, Any]:
    """Nothing if neither is given, since a null would clear a revised fact's interval."""
    return {"effective": {"from": since, "to": until}} if since or until else {}


def report(session: Session, reply: View, done: str) -> None:
    session.show(reply, lambda _: _show_change(reply, done))


def _show_change(reply: View, done: str) -> None:
    if reply.get("applied") is False and reply.get("proposal"):
        terminal.say(f"This waits for review, as {reply['proposal']['id']}.")
        return
    if reply["noop"]:
        terminal.say("Nothing needed to change.")
        return
    fact = reply.get("fact") or next(iter(reply.get("facts", ())), None)
    summary = [f"{done}: ", sentence(fact)] if fact else [f"{done}."]
    terminal.say(*summary, terminal.line(f"  {reply['episode']['iri']}", "dim"))
    advice = reply.get("review", {})
    for alternatives in advice.get("alternatives", ()):
        others = ", ".join(name_of(each["o"]) for each in alternatives["conflicts"])
        terminal.say(terminal.line(f"It stands beside: {others}", "yellow"))
    for merge in advice.get("unify", ()):
        names = f"{merge['sourceName']} and {merge['targetName']}"
        terminal.say(terminal.line(f"If {names} are the same, `unify` them.", "yellow"))
