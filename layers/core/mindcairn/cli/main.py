"""The commands, and the one place where a failure becomes a message and an exit code."""

import io
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from mindcairn import __version__
from mindcairn.cli import (
    admin,
    agents,
    audit,
    capture,
    demo,
    dev,
    doctor,
    integrity,
    notes,
    outputs,
    profiles,
    read,
    restore,
    review,
    sam_local,
    stdio,
    tenant,
    terminal,
    transfer,
    write,
)
from mindcairn.cli.help import PlainHelp
from mindcairn.domain.errors import MindcairnError

app = typer.Typer(
    cls=PlainHelp,
    help="Long-term memory for fleets of AI agents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_show_locals=False,  # They would show keys and memory text.
)
_PANELS: dict[str, list[Callable[..., None]]] = {
    "Start": [dev.dev, demo.demo, agents.connect, doctor.doctor, sam_local.sam_local],
    "For an agent to run": [agents.hook, stdio.mcp],
    "Read": [
        read.context,
        read.search,
        read.recall,
        read.relate,
        read.links,
        read.get,
        read.list_,
        profiles.profile,
        profiles.persona_check,
    ],
    "Write": [
        write.write,
        write.revise,
        write.withdraw,
        notes.remember,
        capture.capture,
        notes.update_note,
        notes.forget,
        write.call,
    ],
    "Curate": [
        review.proposals,
        review.review,
        write.judge,
        write.place,
        write.unify,
        integrity.undo,
        integrity.scan,
    ],
    "Long output": [outputs.run, outputs.offload, outputs.read_output],
    "Administer": [admin.spaces, admin.status, admin.settings, admin.jobs, admin.retry],
}
for panel, commands in _PANELS.items():
    for command in commands:
        name = command.__name__.strip("_").replace("_", "-")
        # What follows the first word of these two is another program's, with or without `--`.
        parsing = {"allow_interspersed_args": command not in (outputs.run, sam_local.sam_local)}
        parsing |= dict.fromkeys(
            ("allow_extra_args", "ignore_unknown_options"), command is agents.hook
        )
        app.command(name, rich_help_panel=panel, context_settings=parsing)(command)
app.command("restore", rich_help_panel="Administer")(restore.restore)
tenant.app.command("settings")(admin.tenant_settings)
app.add_typer(agents.skill, name="skill", rich_help_panel="Start")
app.add_typer(admin.keys, name="keys", rich_help_panel="Administer")
app.add_typer(tenant.app, name="tenant", rich_help_panel="Administer")
for group in (audit.app, transfer.app):
    for declared in group.registered_commands:
        declared.rich_help_panel = "Administer"
    for subgroup in group.registered_groups:
        subgroup.rich_help_panel = "Administer"
    app.add_typer(group)

_EXIT_CODES = {
    **dict.fromkeys(("invalid_input", "too_large"), 2),
    **dict.fromkeys(("unauthenticated", "forbidden"), 3),
    "not_found": 4,
}
_TRY_AGAIN = 5


def _show_version(is_requested: bool) -> None:
    if is_requested:
        terminal.say(f"mindcairn {__version__}")
        raise typer.Exit


@app.callback()
def _own_options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every terminal has every script.
    try:
        app()
    except MindcairnError as error:
        terminal.say(f"mindcairn: {error.message}", stderr=True)
        for note in getattr(error, "__notes__", ()):
            terminal.say(f"  {note}", stderr=True)
        sys.exit(_EXIT_CODES.get(error.reason, _TRY_AGAIN if error.retryable else 1))
