"""`mindcairn doctor`."""

import secrets
from typing import Annotated

import typer

from mindcairn.cli.checkup import examine
from mindcairn.cli.connection import Data, Key, Url, resolve
from mindcairn.domain.access import check_space_id

_COLOURS = {"ok": "green", "warn": "yellow", "skip": "yellow", "FAIL": "red"}


def doctor(
    url: Url = None,
    key: Key = None,
    data: Data = None,
    prefix: Annotated[str, typer.Option(help="How the scratch space's id begins.")] = "doctor-",
    wait: Annotated[float, typer.Option(min=0, help="Seconds to allow background work.")] = 60,
) -> None:
    """Check a service from end to end, in a scratch space, and say how to mend what fails."""
    connection = resolve(url, key, data)
    space = check_space_id(prefix + secrets.token_hex(6))
    typer.echo(f"Checking {connection.url} in the space {space}\n")
    is_healthy = True
    for check, finding in examine(connection, space, wait):
        verdict = typer.style(f"{finding.verdict:<5}", fg=_COLOURS[finding.verdict])
        typer.echo(f"{verdict} {check:<8} {finding.detail}")
        if finding.mend:
            typer.echo(f"{'':<15}Mend: {finding.mend}")
        is_healthy &= finding.verdict != "FAIL"
    raise typer.Exit(0 if is_healthy else 1)
