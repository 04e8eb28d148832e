"""`mindcairn audit`, `erase` and `reindex`."""

import typer

app = typer.Typer()
