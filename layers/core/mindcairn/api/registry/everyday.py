"""The tools for profiles and offloaded output."""

from typing import Any

from mindcairn.api.operation import Operation

TOOLS: list[Operation[Any]] = []
