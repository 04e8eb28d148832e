"""`mindcairn doctor`."""

import secrets
from typing import Annotated

import typer

from mindcairn.cli import terminal
from mindcairn.cli.checkup import Finding, examine
from mindcairn.cli.connection import Data, Json, Key, Url, resolve
from mindcairn.domain.access import check_space_id

_COLOURS = {"ok": "green", "warn": "yellow", "skip": "yellow", "FAIL": "red"}


def doctor(
    url: Url = None,
    key: Key = None,
    data: Data = None,
    prefix: Annotated[str, typer.Option(help="How the scratch space's id begins.")] = "doctor-",
    wait: Annotated[float, typer.Option(min=0, help="Seconds to allow background work.")] = 60,
    as_json: Json = False,
) -> None:
    """Check a service from end to end, in a scratch space, and say how to mend what fails."""
    connection = resolve(url, key, data)
    space = check_space_id(prefix + secrets.token_hex(6))
    if not as_json:
        terminal.say(f"Checking {connection.url} in the space {space}")
        terminal.say()
    findings = {}
    for check, finding in examine(connection, space, wait):
        findings[check] = finding
        if not as_json:  # As each comes, since one may wait for a minute.
            _show(check, finding)
    is_healthy = all(each.verdict != "FAIL" for each in findings.values())
    if as_json:
        checks = {check: each._asdict() for check, each in findings.items()}
        terminal.print_json({"ok": is_healthy, "checks": checks})
    raise typer.Exit(0 if is_healthy else 1)


def _show(check: str, finding: Finding) -> None:
    verdict = terminal.line(f"{finding.verdict:<5}", _COLOURS[finding.verdict])
    terminal.say(verdict, f" {check:<8} {finding.detail}")
    if finding.mend:
        terminal.say(f"{'':<15}Mend: {finding.mend}")
