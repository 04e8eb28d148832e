"""`mindcairn export` and `import`."""

import codecs
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer

from mindcairn.cli import terminal
from mindcairn.cli.session import Session, connected
from mindcairn.cli.shared_options import DryRun
from mindcairn.domain.errors import InvalidInput

app = typer.Typer()


@app.command()
@connected
def export(
    session: Session,
    path: Annotated[
        Path | None, typer.Argument(help="The file, or the vault's folder. By default, stdout.")
    ] = None,
    markdown: Annotated[
        bool, typer.Option("--markdown", help="Write a vault of what is current, for people.")
    ] = False,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with an export that was interrupted.")
    ] = False,
    dry_run: DryRun = False,
) -> None:
    """Write a whole space, history included, as JSON Lines."""
    from mindcairn.cli import import_export  # Loads parsers, which `--help` is spared.

    path = None if path == Path("-") else path
    if markdown and (path is None or resume or dry_run):
        raise InvalidInput("--markdown takes a folder, and neither --resume nor --dry-run.")
    if resume and path is None:
        raise InvalidInput("--resume takes the file that was being written.")
    if path and not markdown and path.exists() and not path.is_file():
        raise InvalidInput(f"{path} is not a file. Name one, or pass --markdown for a vault.")
    with _naming_files(), session.memory as memory:
        if path and markdown:
            report, words = import_export.export_vault(memory, path)
        else:
            report, words = import_export.export_lines(memory, path, resume=resume, dry_run=dry_run)
    message = json.dumps(report) if session.as_json else terminal.inert(words)
    typer.echo(message, err=path is None and not dry_run)


@app.command("import")
@connected
def import_(
    session: Session,
    path: Annotated[Path, typer.Argument(help="A file, or a folder of documents.")],
    format_: Annotated[
        Literal["mindcairn", "mcp-memory", "mem0", "csv", "markdown"] | None,
        typer.Option("--format", help="By default, told from what the file holds."),
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="For text that is not UTF-8 or UTF-16, such as cp1252.")
    ] = None,
    scope: Annotated[
        list[str] | None, typer.Option(help="A layer for what names none. Repeatable.")
    ] = None,
    extract: Annotated[
        bool, typer.Option("--extract", help="Have facts proposed from the notes.")
    ] = False,
    exclude: Annotated[
        list[str] | None,
        typer.Option(help="Files of a vault to keep back, as in .gitignore. Remembered."),
    ] = None,
    name: Annotated[
        str | None, typer.Option(help="What the space knows a vault by. Remembered.")
    ] = None,
    dry_run: DryRun = False,
) -> None:
    """Read documents or a vault, an export, an MCP memory file, a Mem0 export or CSV of triples."""
    from mindcairn.cli import import_export

    if not path.is_dir() and not path.is_file():
        raise InvalidInput(f"There is no file or folder {path}.")
    options = import_export.Options(dry_run, encoding and _known(encoding), scope, extract)
    with _naming_files():
        is_vault = (
            format_ == "markdown"
            if format_
            else path.is_dir() or import_export.is_document(path, options.encoding)
        )
    if path.is_dir() and not is_vault:
        raise InvalidInput(f"The format {format_} is imported from a file, and not a folder.")
    if (exclude or name) and not is_vault:
        raise InvalidInput("--exclude and --name go with documents.")
    with _naming_files(), session.memory as memory:
        if is_vault:
            report, words = import_export.import_vault(memory, path, name, exclude or (), options)
        else:
            report, words = import_export.import_file(memory, path, format_, options)
    typer.echo(json.dumps(report) if session.as_json else terminal.inert(words))
    raise typer.Exit(1 if "problems" in report else 0)


def _known(encoding: str) -> str:
    try:
        "".encode(encoding)
        return codecs.lookup(encoding).name
    except LookupError:
        raise InvalidInput(f"There is no encoding {encoding!r}. Try cp1252.") from None


@contextmanager
def _naming_files() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InvalidInput(f"{error.filename or 'A file'}: {error.strerror}.") from None
