"""The tools that scan a space and undo a change."""

from typing import Any

from mindcairn.api.operation import Operation

TOOLS: list[Operation[Any]] = []
