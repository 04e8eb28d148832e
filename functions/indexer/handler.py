"""Follows the table's stream, and brings the index and the directory up to date."""

from typing import Any

from mindcairn import wiring
from mindcairn.adapters.triggers import on_stream


def handle(event: dict[str, Any], context: object) -> dict[str, Any]:
    return on_stream(wiring.app(), event)
