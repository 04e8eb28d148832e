"""Options that commands in several files take."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Any

import typer

from mindcairn.client import options

Scope = Annotated[
    list[str] | None, typer.Option(metavar="LAYER", help="Keep to this layer. Repeatable.")
]
Reason = Annotated[str | None, typer.Option(help="Why; it is kept in the history.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change, and stop.")]
Limit = Annotated[int, typer.Option(min=0, help="At most this many; 0 for all.")]
Tags = Annotated[list[str] | None, typer.Option("--tag", help="Repeatable.")]
Lane = Annotated[options.Lane | None, typer.Option(help="The kind of knowledge in a note.")]
Speaker = Annotated[str | None, typer.Option(help="Who said it.")]
Conversation = Annotated[str | None, typer.Option(help="The conversation that it is part of.")]
Metadata = Annotated[
    list[str] | None,
    typer.Option("--metadata", metavar="NAME=VALUE", help="JSON, or else text. Repeatable."),
]
At = Annotated[str | None, typer.Option(metavar="DATE", help="What held at this time.")]


def metadata_of(pairs: Sequence[str] | None) -> dict[str, Any] | None:
    values: dict[str, Any] = {}
    for pair in pairs or ():
        name, is_pair, values[name] = pair.partition("=")
        if not is_pair:
            raise typer.BadParameter(f"--metadata takes NAME=VALUE, not {pair!r}.")
        with suppress(ValueError):
            values[name] = json.loads(values[name])
    return values or None
