"""The routes for export and import."""

from typing import Any

from mindcairn.api.operation import Operation

TOOLS: list[Operation[Any]] = []
