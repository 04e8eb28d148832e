"""The commands for keys, spaces, the tenant's settings and jobs."""

import json
from typing import Annotated, Any, Literal

import typer

from mindcairn.cli import terminal
from mindcairn.cli.facts import View, when
from mindcairn.cli.session import Session, connected
from mindcairn.cli.shared_options import Limit, Scope
from mindcairn.client.options import camel_cased

keys = typer.Typer(help="Make, list and revoke API keys.", no_args_is_help=True)

Settings = Annotated[
    list[str] | None,
    typer.Argument(metavar="[NAME=VALUE]...", help="A value is a word or JSON; null clears it."),
]

_LISTS = ("singleValued",)


@keys.command("create")
@connected
def create_key(
    session: Session,
    name: str,
    grants: Annotated[
        list[str],
        typer.Option("--grant", metavar="SPACE=ROLE", help="As in team-*=writer. Repeatable."),
    ],
    default_space: str | None = None,
    scope: Scope = None,
    expires: Annotated[str | None, typer.Option(metavar="DATE")] = None,
    tools: Annotated[
        Literal["core", "all"] | None, typer.Option(help="What MCP lists; all by default.")
    ] = None,
) -> None:
    """Make a key. Roles: reader, proposer, writer, reviewer, admin."""
    if not all("=" in grant for grant in grants):
        raise typer.BadParameter("Give a grant as SPACE=ROLE.")
    roles = dict(grant.rsplit("=", 1) for grant in grants)  # A space's id may hold = too.
    reply = session.admin.create_key(
        name,
        roles,
        default_space=default_space,
        default_scope=scope,
        expires_at=expires,
        tools=tools,
    )
    message = f"Made the key {reply['id']}. It is shown only this once:\n\n  {reply['key']}"
    session.show(reply, lambda _: terminal.say(terminal.text(message)))


@keys.command("list")
@connected
def list_keys(session: Session, limit: Limit = 0) -> None:
    """List the tenant's keys, without their secrets."""

    def row(key: View) -> list[str]:
        dates = when(key["createdAt"]), when(key["expiresAt"])
        return [key["id"], key["name"], terminal.brief(key["grants"]), *dates]

    def show(shown: list[Any]) -> None:
        terminal.table(("id", "name", "grants", "made", "expires"), map(row, shown))

    session.show_items("keys", session.admin.keys(), limit, show)


@keys.command("revoke")
@connected
def revoke_key(session: Session, key_: Annotated[str, typer.Argument(metavar="NAME|ID")]) -> None:
    """Revoke a key. It stops working within 30 seconds."""
    tenant = session.admin
    ids = [each["id"] for each in tenant.keys() if key_ in (each["name"], each["id"])]  # noqa: SIM118
    if len(ids) > 1:
        raise typer.BadParameter(f"Several keys have that name. Give one's id: {', '.join(ids)}.")
    reply = tenant.revoke_key(ids[0] if ids else key_)
    session.show(reply, lambda _: terminal.say(f"Revoked {reply['id']}."))


@connected
def spaces(session: Session, limit: Limit = 100) -> None:
    """List the spaces that the key has a role in."""

    def show(shown: list[Any]) -> None:
        rows = ((each["id"], each["role"]) for each in shown)
        terminal.table(("space", "role"), rows, empty="None yet. A space's first write makes it.")

    session.show_items("spaces", session.admin.spaces(), limit, show)


@connected
def status(
    session: Session,
    wait: Annotated[bool, typer.Option("--wait", help="For background work to finish.")] = False,
) -> None:
    """Show how much a space holds, and how much work is pending."""
    if wait:
        with terminal.progress() as doing:
            doing("Waiting for background work")
            session.memory.settle(timeout=600)
    reply = session.memory.status()
    summary = {"space": reply["id"], "role": reply["role"], **reply["counts"]}
    summary["pending"] = reply["pending"]
    if waiting := reply.get("waiting"):
        summary["waiting"] = " ".join(f"{each['jobs']:,}: {each['reason']}" for each in waiting)
    session.show(reply, lambda _: terminal.fields(summary))


@connected
def settings(session: Session, changes: Settings = None) -> None:
    """Show or change a space's settings."""
    memory = session.memory
    reply = memory.configure(**_parsed(changes)) if changes else memory.status()
    hint = {"hint": reply["hint"]} if "hint" in reply else {}
    session.show(reply, lambda _: terminal.fields(reply["settings"] | hint))


@connected
def tenant_settings(
    session: Session,
    changes: Settings = None,
    prefix: Annotated[
        str, typer.Option("--for", help="The new spaces that NAME=VALUE is for, as in user-*.")
    ] = "*",
    daily_extraction_cap: Annotated[int | None, typer.Option(help="Model calls a day.")] = None,
) -> None:
    """Show usage, or set the defaults of new spaces. Takes an admin's key, not AWS credentials."""
    reply = session.admin.tenant()
    if changes or daily_extraction_cap is not None:
        defaults = None
        if changes:  # The service replaces them whole.
            merged = reply["defaults"].get(prefix, {}) | _parsed(changes)
            defaults = reply["defaults"] | {prefix: merged}
        reply = session.admin.configure_tenant(
            defaults=defaults, daily_extraction_cap=daily_extraction_cap
        )
    shown: dict[str, object] = {
        "tenant": reply["id"],
        "dailyExtractionCap": reply["dailyExtractionCap"],
    }
    shown |= {f"defaults for {pattern}": each for pattern, each in reply["defaults"].items()}
    shown |= {f"usage on {day}": counts for day, counts in reply["usage"].items()}
    session.show(reply, lambda _: terminal.fields(shown))


@connected
def jobs(
    session: Session,
    status: Annotated[str | None, typer.Option(help="pending, processed or failed.")] = None,
    limit: Limit = 100,
) -> None:
    """List background jobs, with the reason for any failure."""

    def row(job: View) -> list[str]:
        return [job["id"], job["job"], job["status"], when(job["createdAt"]), job.get("reason", "")]

    def show(shown: list[Any]) -> None:
        terminal.table(("id", "job", "status", "made", "reason"), map(row, shown), empty="No jobs.")

    wanted: Any = status
    session.show_items("items", session.memory.list("job", status=wanted), limit, show)


@connected
def retry(
    session: Session, id: Annotated[str | None, typer.Argument(help="A job or note.")] = None
) -> None:
    """Run a failed job again; with no id, every failed job."""
    reply = session.memory.retry(id)
    more = " More have failed: run this again." if reply["remaining"] else ""
    message = f"Retrying {terminal.counted(len(reply['retried']), 'job')}.{more}"
    session.show(reply, lambda _: terminal.say(message))


def _parsed(changes: list[str]) -> dict[str, Any]:
    values = {}
    for change in changes:
        name, has_value, value = change.partition("=")
        if not has_value:
            raise typer.BadParameter(f"Give a setting as NAME=VALUE, not {change!r}.")
        values[name.replace("-", "_")] = value
    return {name: _value(name, value) for name, value in camel_cased(values).items()}


def _value(name: str, text: str) -> object:
    try:
        return json.loads(text)
    except ValueError:
        return [each for each in text.split(",") if each] if name in _LISTS else text
