"""The routes for audit and erasure."""

from typing import Any

from mindcairn.api.operation import Hint, Operation
from mindcairn.domain.access import Role
from mindcairn.services.audit.listing import audit
from mindcairn.shapes.audit import AuditArguments, AuditReply

TOOLS: list[Operation[Any]] = [
    Operation(
        "audit",
        audit,
        AuditArguments,
        AuditReply,
        Role.ADMIN,
        "List episodes by time, author or record, newest first, with diffs and receipts.",
        Hint.READ_ONLY | Hint.IDEMPOTENT,
        is_on_mcp=False,
    ),
]
