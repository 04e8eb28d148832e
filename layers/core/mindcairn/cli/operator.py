"""An operator's direct line to a service's table, for what no API key may do."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mindcairn.domain.errors import InvalidInput, Unavailable
from mindcairn.local.data_folder import OPERATOR, DataFolder
from mindcairn.local.environment import point_at_emulator

if TYPE_CHECKING:
    from mindcairn.services.app import App

Stack = Annotated[str | None, typer.Option(help="A deployed stack; uses your AWS credentials.")]
Data = Annotated[Path | None, typer.Option(help="The data folder of a running local stack.")]


def connect(stack: str | None, data: Path | None) -> "App":
    if (stack is None) == (data is None):
        raise InvalidInput("Give either --stack NAME or --data DIR.")
    from mindcairn import wiring  # Loads boto3, which other commands are spared.

    folder = DataFolder(data or Path())
    if not folder.is_in_use() or not (operator := folder.read(OPERATOR)):
        raise Unavailable(f"No local stack is running on {data}. Start it with `mindcairn dev`.")
    point_at_emulator(operator["endpoint"], operator["password"], operator["variables"])
    return wiring.app()
