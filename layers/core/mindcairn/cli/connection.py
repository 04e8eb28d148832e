"""Which service a command talks to, with which key, and in which space."""

from pathlib import Path
from typing import Annotated

import typer

from mindcairn.client import Mindcairn, settings

_PANEL = "Connection"


def not_empty(space: str | None) -> str | None:
    """As from an unset shell variable. The default space would pool users' memories."""
    if space == "":
        raise typer.BadParameter("it is empty")
    return space


Url = Annotated[
    str | None, typer.Option(help="The service; or set MINDCAIRN_URL.", rich_help_panel=_PANEL)
]
Key = Annotated[
    str | None,
    typer.Option(help="An API key or OAuth token; or set MINDCAIRN_KEY.", rich_help_panel=_PANEL),
]
Data = Annotated[
    Path | None,
    typer.Option(help="A local stack's folder; ./.mindcairn by default.", rich_help_panel=_PANEL),
]
Space = Annotated[
    str | None,
    typer.Option(
        help="Or set MINDCAIRN_SPACE; the key's own by default.",
        rich_help_panel=_PANEL,
        callback=not_empty,
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]


def open_memory(
    url: str | None, key: str | None, data: Path | None, space: str | None = None
) -> Mindcairn:
    connection = settings.resolve(url, key, data)
    memory = Mindcairn(connection.url, connection.key)
    space = space or settings.variable("SPACE")
    return memory.in_space(space or memory.list_spaces(1)["defaultSpace"] or "default")
