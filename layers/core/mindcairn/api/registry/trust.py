"""The routes for audit and erasure."""

from typing import Any

from mindcairn.api.operation import Operation

TOOLS: list[Operation[Any]] = []
