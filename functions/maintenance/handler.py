"""Runs on a schedule, and sets stuck work going again."""

from dataclasses import asdict
from typing import Any

from mindcairn import wiring
from mindcairn.services.maintenance import sweep


def handle(event: dict[str, Any], context: object) -> dict[str, Any]:
    return asdict(sweep(wiring.app(), everything=event.get("everything", False)))
