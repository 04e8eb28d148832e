"""The commands, and the one place where a failure becomes a message and an exit code."""

import sys

import typer

from mindcairn.cli import dev, doctor, tenant, transfer, trust
from mindcairn.domain.errors import MindcairnError

app = typer.Typer(
    help="Long-term memory for fleets of AI agents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_show_locals=False,  # They would show keys and memory text.
)
app.command()(dev.dev)
app.command()(doctor.doctor)
app.add_typer(tenant.app, name="tenant")
app.add_typer(trust.app)
app.add_typer(transfer.app)


def main() -> None:
    try:
        app()
    except MindcairnError as error:
        sys.exit(f"mindcairn: {error.message}")
