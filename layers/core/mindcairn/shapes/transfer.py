"""Arguments and replies of `export` and `import`."""

from typing import Annotated, Any

from pydantic import Field

from mindcairn.domain import limits
from mindcairn.shapes.arguments import Cursor, Mutation, Reference, ToolArguments
from mindcairn.shapes.views import More, Reply

IMPORT_BYTES = 4 * limits.BODY_BYTES  # A fact's line spells out every fact that it links to.
_RECORDS_PER_PAGE = 500


class ExportArguments(ToolArguments):
    cursor: Cursor | None = None
    limit: Annotated[int, Field(ge=1, le=_RECORDS_PER_PAGE)] = _RECORDS_PER_PAGE
    origin: Reference | None = Field(
        None, description="Only entities, and the notes and facts whose origin begins so."
    )


class ImportArguments(Mutation):
    lines: list[dict[str, Any]] = Field(min_length=1, max_length=limits.PAGE)
    dry_run: bool = False


class ExportReply(Reply, More):
    lines: list[dict[str, Any]]


class ImportReply(Reply):
    dryRun: bool
    added: dict[str, int]
    """The lines that changed the space, by type. A header counts if its settings were taken."""
    unchanged: dict[str, int]
    episodes: list[str]
