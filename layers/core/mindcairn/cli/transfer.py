"""`mindcairn export` and `import`."""

import typer

app = typer.Typer()
