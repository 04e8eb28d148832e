"""The tools for profiles and offloaded output."""

from typing import Any

from mindcairn.api.operation import Hint, Operation
from mindcairn.domain.access import Role
from mindcairn.domain.limits import KB
from mindcairn.services.offloading import offload, read_output
from mindcairn.shapes import outputs

TOOLS: list[Operation[Any]] = [
    Operation(
        "offload",
        offload,
        outputs.OffloadArguments,
        outputs.OffloadReply,
        Role.PROPOSER,
        "Keep up to 4 MB of tool output for a while, in exchange for an id and a summary of its "
        "head, tail and error lines. Credentials in it are masked.",
        is_on_mcp=False,
        body_limit=6144 * KB,  # All that Lambda takes: escaping makes a body outgrow its content.
    ),
    Operation(
        "read_output",
        read_output,
        outputs.ReadOutputArguments,
        outputs.ReadOutputReply,
        Role.READER,
        "Read offloaded command output (a mem:output/ id): a range of lines, or find the lines "
        "that hold some plain text.",
        Hint.READ_ONLY | Hint.IDEMPOTENT,
    ),
]
