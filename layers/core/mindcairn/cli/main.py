"""The commands, and the one place where a failure becomes a message and an exit code."""

import sys

import typer

from mindcairn import client
from mindcairn.cli import demo, dev, doctor, tenant, terminal, transfer, trust
from mindcairn.domain.errors import MindcairnError

app = typer.Typer(
    help="Long-term memory for fleets of AI agents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_show_locals=False,  # They would show keys and memory text.
)
app.command()(dev.dev)
app.command()(demo.demo)
app.command()(doctor.doctor)
app.add_typer(tenant.app, name="tenant")
app.add_typer(trust.app)
app.add_typer(transfer.app)


_EXIT_CODES = {
    **dict.fromkeys(("invalid_input", "too_large"), 2),
    **dict.fromkeys(("unauthenticated", "forbidden"), 3),
    "not_found": 4,
}
_TRY_AGAIN = 5


def main() -> None:
    try:
        app()
    except (MindcairnError, client.MindcairnError) as error:
        terminal.say(f"mindcairn: {error.message}", stderr=True)
        sys.exit(_EXIT_CODES.get(error.reason, _TRY_AGAIN if error.retryable else 1))
