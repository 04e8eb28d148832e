"""`mindcairn audit`, `erase` and `reindex`."""

from collections.abc import Mapping
from itertools import islice
from typing import Annotated, Any

import typer

from mindcairn.cli import operator, terminal
from mindcairn.cli.connection import Json
from mindcairn.cli.facts import when
from mindcairn.cli.progress import wait_as_operator, wait_for
from mindcairn.cli.session import Session, connected
from mindcairn.cli.shared_options import DryRun
from mindcairn.client.options import Erase
from mindcairn.domain.errors import InvalidInput
from mindcairn.domain.names import FACT_PREFIX, PREFIX

app = typer.Typer()
audit = typer.Typer(invoke_without_command=True)
app.add_typer(audit, name="audit")

Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]


def _option(help_: str, *names: str) -> Any:
    return typer.Option(*names, help=help_, show_default=False)


@audit.callback()
@connected
def list_episodes(
    session: Session,
    context: typer.Context,
    record: Annotated[str | None, _option("A fact, note or proposal's id; or an entity.")] = None,
    author: Annotated[str | None, _option("A key's name or id.")] = None,
    episode: Annotated[str | None, _option("Only this episode.")] = None,
    start: Annotated[str | None, _option("A date or a time.", "--from")] = None,
    end: Annotated[str | None, _option("A date or a time, not included.", "--to")] = None,
    limit: Annotated[int, typer.Option(min=1, help="How many to show.")] = 20,
) -> None:
    """List who changed what, newest first; or verify the log."""
    if context.invoked_subcommand:
        if session.space or session.url or session.key or session.data:
            raise InvalidInput("Put the options after `verify`.")
        return
    found = session.memory.audit(
        record=record, author=author, episode=episode, from_=start, to=end, limit=min(limit, 100)
    )
    episodes = list(islice(found, limit))
    rows = ([e["id"], when(e["at"]), e["author"], e["tool"], _summary(e)] for e in episodes)
    headings = "id", "at", "author", "tool", "changes"
    session.show(
        {"episodes": episodes}, lambda _: terminal.table(headings, rows, empty="No episodes.")
    )


@audit.command()
@connected
def verify(
    session: Session,
    head: Annotated[str | None, _option("A head that an earlier run printed.")] = None,
    cursor: Annotated[str | None, _option("Go on from where a run was cut off.")] = None,
) -> None:
    """Check the hash chain, and every record against it. Exits with 1 if anything is wrong."""
    with session.memory as memory, terminal.progress() as update:
        try:
            while True:
                reply = memory.verify(head=head, cursor=cursor)
                if not (cursor := reply.get("nextCursor")):
                    break
                update(f"Checked {_counted(reply['checked'])}")
        finally:
            if cursor:
                terminal.warn(f"To go on from here, add --cursor {cursor}")
    if session.as_json:
        terminal.print_json(reply)
    elif reply["valid"] and not any(reply["checked"].values()):
        terminal.say(f"The space {memory.space} holds nothing, so there is nothing to verify.")
    elif reply["valid"]:
        terminal.say(f"Verified {_counted(reply['checked'])}.")
        if reply["head"]:
            terminal.say(f"Keep this head elsewhere, for --head: {reply['head']}")
    else:
        terminal.say("Verification failed.")
        terminal.fields(reply["problem"] or {})
    raise typer.Exit(0 if reply["valid"] else 1)


@app.command()
@connected
def erase(
    session: Session,
    fact: Annotated[str | None, _option("A fact's id; its revisions go too.")] = None,
    note: Annotated[str | None, _option("A note's id; what came only of it goes too.")] = None,
    conversation: Annotated[str | None, _option("All of a conversation's notes.")] = None,
    speaker: Annotated[str | None, _option("All of a speaker's notes.")] = None,
    entity: Annotated[str | None, _option("An entity, its aliases and its facts.")] = None,
    mentions: Annotated[bool, _option("With --entity: notes that name it.", "--mentions")] = False,
    everything: Annotated[bool, _option("The whole space.", "--whole-space")] = False,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> None:
    """Erase for good, from history, the index and the files too. It cannot be undone."""
    selectors = fact, note, conversation, speaker, entity
    if sum(each is not None for each in selectors) + everything != 1:
        raise InvalidInput(
            "Give one of --fact, --note, --conversation, --speaker, --entity or --whole-space."
        )
    selected = Erase(
        fact=fact, note=note, conversation=conversation, speaker=speaker, entity=entity
    )
    selected["mentions"], selected["space"] = mentions, everything
    with session.memory as memory:
        if dry_run or not yes:
            preview = memory.erase(**selected, dry_run=True)
            floor = "" if preview["complete"] else "at least "
            reach = f"{floor}{_counted(preview['wouldErase'])} from the space {memory.space}"
            if dry_run:
                _report(preview, f"This would erase {reach}.", as_json=session.as_json)
                return
            typer.confirm(f"Erase {reach}, for good?", abort=True, err=True)
        id_ = memory.erase(**selected)["id"]
        fix = "It stays hidden. Finish it with `mindcairn retry`."
        job = wait_for(lambda: memory.get(id_), "Erasing", fix)
    what = "the space" if everything else _counted(job["progress"]["erased"])
    _report(job, f"Erased {what}. The receipt is {id_}.", as_json=session.as_json)


@app.command()
def reindex(
    stack: operator.Stack = None, data: operator.Data = None, as_json: Json = False
) -> None:
    """Build the whole search index again from the table. Search goes on meanwhile."""
    from mindcairn.indexing.reindex import start_rebuild

    service = operator.connect(stack, data)
    job = wait_as_operator(service, start_rebuild(service), "Reindexing")
    _report(job, f"Reindexed {job['progress'].get('records', 0):,} records.", as_json=as_json)


def _report(reply: Mapping[str, Any], summary: str, *, as_json: bool) -> None:
    if as_json:
        terminal.print_json(reply)
        return
    terminal.say(summary)
    found = reply.get("progress", reply)
    listed = found.get("mentions", ())
    for note in listed:
        terminal.say(f"Named in {note}")
    unlisted = found.get("mentionCount", len(listed)) - len(listed)
    if more := unlisted or reply.get("leftOut", {}).get("mentions"):
        terminal.say(f"Named in {more:,} more.")


def _counted(counts: Mapping[str, int]) -> str:
    def named(kind: str, count: int) -> str:
        return kind if count != 1 else "entity" if kind == "entities" else kind[:-1]

    return ", ".join(f"{n:,} {named(kind, n)}" for kind, n in counts.items()) or "nothing"


def _summary(episode: Mapping[str, Any]) -> str:
    """Its first fact or note where it has one, since entities only come along."""
    changes = sorted(episode["changes"], key=lambda each: each["record"].startswith("mem:entity/"))
    first, more = changes[0], f" (and {len(changes) - 1} more)" if changes[1:] else ""
    return f"{first['op']} {_record(first)}{more}"


def _record(change: Mapping[str, Any]) -> str:
    """With its kind, since a proposal or a note can read like a fact. An id shows its own."""
    id_: str = change["record"]
    if "text" not in change:
        return id_[:80]
    kind = id_.removeprefix(PREFIX).partition("/")[0]
    return f"{'fact' if id_.startswith(FACT_PREFIX) else kind}: {change['text'][:80]}"
