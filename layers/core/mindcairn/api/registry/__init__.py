"""Everything that the service can be asked to do, in the order that clients list it."""

from typing import Any

from mindcairn.api.operation import Operation
from mindcairn.api.registry import (
    administration,
    everyday,
    facts,
    integrity,
    notes,
    search,
    transfer,
    trust,
)

OPERATIONS: list[Operation[Any]] = [
    *search.TOOLS,
    *notes.TOOLS,
    *facts.TOOLS,
    *everyday.TOOLS,
    *integrity.TOOLS,
    *trust.TOOLS,
    *transfer.TOOLS,
    *administration.ROUTES,
]
MCP_TOOLS = {each.name: each for each in OPERATIONS if each.is_on_mcp and not each.route}
