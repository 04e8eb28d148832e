"""Runs the jobs that the queue points at."""

from typing import Any

from mindcairn import wiring
from mindcairn.adapters.triggers import on_queue


def handle(event: dict[str, Any], context: object) -> dict[str, Any]:
    return on_queue(wiring.app(), event)
