"""The commands that read."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated, Any, Literal

import typer
from rich.padding import Padding

from mindcairn.cli import terminal
from mindcairn.cli.facts import View, is_entity, period, sentence, show_facts, show_history, when
from mindcairn.cli.review import show_proposal
from mindcairn.cli.session import Session, connected
from mindcairn.cli.shared_options import (
    At,
    Conversation,
    Lane,
    Limit,
    Metadata,
    Scope,
    Speaker,
    Tags,
    metadata_of,
)
from mindcairn.client import NotFound, options

Words = Annotated[list[str], typer.Argument(metavar="TEXT")]
Since = Annotated[str | None, typer.Option("--from", metavar="DATE", help="From this time on.")]
Until = Annotated[str | None, typer.Option("--to", metavar="DATE", help="Before this time.")]
Also = Annotated[list[str] | None, typer.Option(help="Another space. Repeatable.")]
TimeZone = Annotated[str | None, typer.Option(metavar="IANA", help="For yesterday and the like.")]


class Kind(StrEnum):
    ENTITIES = "entities"
    NOTES = "notes"
    CONVERSATIONS = "conversations"
    TAGS = "tags"


@connected
def context(
    session: Session,
    words: Annotated[list[str] | None, typer.Argument(metavar="[TEXT]")] = None,
    max_tokens: Annotated[int, typer.Option(min=1, help="The most that it may take.")] = 800,
    speaker: Annotated[str | None, typer.Option(help="Who the user is.")] = None,
    profile: Annotated[bool, typer.Option(help="Say who the user is.")] = True,
    also: Also = None,
    time_zone: TimeZone = None,
    scope: Scope = None,
) -> None:
    """Show what an agent should have in its prompt for a message."""
    memory = session.memory
    reply = memory.context(
        " ".join(words or ()),
        max_tokens=max_tokens,
        speaker=speaker,
        profile=profile,
        spaces=[memory.space, *also] if also else None,
        time_zone=time_zone,
        scope=scope,
    )
    session.show(reply, _show_markdown)
    if not reply["markdown"]:
        session.explain_emptiness()


@connected
def search(
    session: Session,
    words: Words,
    limit: Annotated[int, typer.Option(min=1, help="At most this many.")] = 10,
    kind: Annotated[Literal["fact", "note"] | None, typer.Option(help="Both by default.")] = None,
    also: Also = None,
    tags: Tags = None,
    lane: Lane = None,
    speaker: Speaker = None,
    conversation: Conversation = None,
    metadata: Metadata = None,
    since: Since = None,
    until: Until = None,
    time_zone: TimeZone = None,
    abstain: Annotated[bool, typer.Option(help="Give nothing if all matches are poor.")] = True,
    markdown: Annotated[bool, typer.Option("--markdown", help="As context for a prompt.")] = False,
    max_tokens: Annotated[int | None, typer.Option(help="Cut the results to fit.")] = None,
    scope: Scope = None,
) -> None:
    """Search facts and notes, by keyword and by meaning."""
    memory = session.memory
    reply = memory.search(
        " ".join(words),
        limit=limit,
        kinds=[kind] if kind else None,
        spaces=[memory.space, *also] if also else None,
        tags=tags,
        lane=lane,
        speaker=speaker,
        conversation=conversation,
        metadata=metadata_of(metadata),
        time_zone=time_zone,
        abstain=abstain,
        format="markdown" if markdown else "json",
        max_tokens=max_tokens,
        scope=scope,
        from_=since,
        to=until,
    )
    session.show(reply, _show_markdown if markdown else _show_search)
    if not reply["results"]:
        session.explain_emptiness()


@connected
def recall(
    session: Session,
    words: Annotated[list[str], typer.Argument(metavar="NAME")],
    keyword: Annotated[bool, typer.Option("--keyword", help="Facts with these words.")] = False,
    semantic: Annotated[bool, typer.Option("--semantic", help="Facts with this meaning.")] = False,
    label: Annotated[bool, typer.Option("--label", help="Facts of entities of a type.")] = False,
    history: Annotated[bool, typer.Option("--history", help="Past facts too.")] = False,
    depth: Annotated[int | None, typer.Option(help="Follow facts for up to 3 hops.")] = None,
    at: At = None,
    known_at: Annotated[str | None, typer.Option(metavar="DATE", help="As believed then.")] = None,
    limit: Limit = 100,
    scope: Scope = None,
) -> None:
    """Show an entity's facts. If no entity has the name, facts with those words."""
    memory, name = session.memory, " ".join(words)
    if sum((keyword, semantic, label, history, depth is not None)) > 1:
        raise typer.BadParameter("Give one of --keyword, --semantic, --label, --history, --depth.")
    if known_at and (keyword or semantic or label or history or depth is not None):
        raise typer.BadParameter("--known-at goes only with an entity's name, and --at.")
    if at and history:
        raise typer.BadParameter("--history shows every time, so leave --at out.")
    query: options.Recall = {"scope": scope, "detail": "detailed", "limit": min(limit or 100, 100)}
    query["effective_at"], text = at, None
    if history:
        query["history"] = name
    elif label:
        query["labels"] = [name]
    elif depth is not None:
        query["around"], query["depth"] = name, depth
    elif keyword or semantic or not (known_at or is_entity(memory, name, scope)):
        text = name
    else:
        query["iris"], query["known_at"] = [name], known_at
    pages = memory.recall_pages(semantic=semantic, text=text, **query)
    facts = (fact for page in pages for fact in _facts_in(page))
    session.show_found("facts", facts, limit, show_history if history else show_facts)


@connected
def relate(session: Session, one: str, other: str, scope: Scope = None) -> None:
    """Show how two entities are connected."""
    reply = session.memory.relate(one, other, scope=scope)
    if unknown := reply.get("unknown"):
        raise NotFound(f"There is no entity {' or '.join(unknown)}.")
    session.show(reply, _show_paths)
    if reply["truncated"]:
        terminal.warn("There may be more paths than are shown.")


@connected
def get(session: Session, id: str, scope: Scope = None) -> None:
    """Show a note, fact, proposal or job in full."""
    session.show(session.memory.get(id, scope=scope), _show_record)


@connected
def links(session: Session, words: Words, scope: Scope = None) -> None:
    """Show the pages that a page links to, and those that link to it."""
    reply = page = session.memory.links(" ".join(words), scope=scope)
    while cursor := page.pop("nextCursor", None):
        page = session.memory.links(" ".join(words), cursor=cursor, scope=scope)
        reply["links"] += page["links"]
        reply["backlinks"] += page["backlinks"]
    ways = (("to", reply["links"]), ("from", reply["backlinks"]))
    rows = (
        [way, each["name"], each.get("sentence", ""), each.get("source") or ""]
        for way, found in ways
        for each in found
    )
    headings = ("link", "page", "sentence", "source")
    session.show(reply, lambda _: terminal.table(headings, rows, empty="No links."))


@connected
def list_(
    session: Session,
    kind: Kind,
    label: Annotated[str | None, typer.Option(help="Entities of this type.")] = None,
    tags: Tags = None,
    speaker: Speaker = None,
    conversation: Conversation = None,
    metadata: Metadata = None,
    since: Since = None,
    until: Until = None,
    limit: Limit = 100,
    scope: Scope = None,
) -> None:
    """List entities, notes, conversations or tags."""
    singular: Any = "entity" if kind is Kind.ENTITIES else kind.removesuffix("s")
    items = session.memory.list(
        singular,
        label=label,
        tags=tags,
        speaker=speaker,
        conversation=conversation,
        metadata=metadata_of(metadata),
        from_=since,
        to=until,
        scope=scope,
        detail="detailed",
    )
    session.show_found("items", items, limit, lambda shown: _show_list(kind, shown))


def _facts_in(reply: View) -> list[View]:
    if notes := reply.get("matchingNotes"):
        terminal.warn(f"`search` would also find {terminal.counted(notes, 'note')}.")
    if reply["mode"] != "iris" and reply.get("truncated") and not reply.get("nextCursor"):
        terminal.warn("More facts match than are shown.")
    return list(reply["lookups"][0]["facts"] if reply["mode"] == "iris" else reply["facts"])


def _show_markdown(reply: View) -> None:
    terminal.say(terminal.text(reply["markdown"]))


def _show_search(reply: View) -> None:
    for claim in reply["confirmedFalse"]:
        why = f" ({claim['reason']})" if claim["reason"] else ""
        terminal.say(terminal.line("Found false: ", "red"), claim["text"], why)
    for number, result in enumerate(reply["results"], 1):
        _show_result(number, result)
    if not reply["results"]:
        terminal.say("Nothing in memory answers this.")
    for gap in reply["gaps"]:
        if gap["kind"] != "unmatchedTerm":
            terminal.say(terminal.line(gap["message"], "dim"))
    if unmatched := [gap["text"] for gap in reply["gaps"] if gap["kind"] == "unmatchedTerm"]:
        terminal.say(terminal.line(f"No exact match for: {', '.join(unmatched)}", "dim"))
    if degraded := reply.get("degraded"):
        terminal.warn(f"Results may be incomplete: {', '.join(degraded)}.")


def _show_result(number: int, result: View) -> None:
    about = [result["lane"], result.get("speaker") or result["author"], result["at"][:10]]
    about += [period(result.get("effective")), f"by {', '.join(result['why'])}"]
    if result["kind"] == "note":
        about.append(result["id"])
    terminal.say(f"{number}. ", terminal.line(" · ".join(filter(None, about)), "dim"))
    terminal.show(Padding.indent(terminal.text(result["text"]), 3))
    if outdated := result.get("outdated"):
        terminal.say(terminal.line(f"   outdated: {outdated['reason']}", "yellow"))
    for rival in result.get("conflictsWith", ()):
        terminal.say(terminal.line(f"   conflicts with: {rival['text']}", "yellow"))


def _show_paths(reply: View) -> None:
    for number, path in enumerate(reply["paths"], 1):
        for step, fact in enumerate(path["facts"]):
            terminal.say("   " if step else f"{number}. ", sentence(fact))
    if not reply["paths"]:
        terminal.say("No path of up to 4 facts joins them.")


def _show_record(record: View) -> None:
    if record["kind"] == "proposal":
        show_proposal(record)
        return
    hidden = ("s", "p", "o", "target", "rateable", "mutable", "authorId")
    terminal.fields({name: value for name, value in record.items() if name not in hidden})


def _show_list(kind: Kind, items: Sequence[View]) -> None:
    def entity(item: View) -> list[terminal.Cell]:
        types = [label for label in item["labels"] if label not in ("Entity", "Element")]
        return [item["name"], ", ".join(types), ", ".join(item.get("aliases", ()))]

    def note(item: View) -> list[terminal.Cell]:
        speaker = item.get("speaker") or item["author"]
        return [item["id"], item["occurredAt"][:10], speaker, terminal.text(item["content"])]

    def topic(item: View) -> list[terminal.Cell]:
        return [item["name"], when(item["latestAt"])]

    headings, row = {
        Kind.ENTITIES: (("name", "type", "aliases"), entity),
        Kind.NOTES: (("id", "when", "who", "note"), note),
    }.get(kind, (("name", "latest"), topic))
    terminal.table(headings, map(row, items), empty=f"No {kind}.")
