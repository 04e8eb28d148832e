"""Which service a command talks to, and with which key."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mindcairn.domain.errors import InvalidInput
from mindcairn.local.data_folder import CONNECTION, DEFAULT_FOLDER, DataFolder

if TYPE_CHECKING:
    from mindcairn.client import Mindcairn

Url = Annotated[str | None, typer.Option(help="The service's URL; or set MINDCAIRN_URL.")]
Key = Annotated[str | None, typer.Option(help="An API key or OAuth token; or set MINDCAIRN_KEY.")]
Data = Annotated[Path | None, typer.Option(help="A local stack's folder; ./.mindcairn by default.")]
Space = Annotated[
    str | None, typer.Option(help="The space; or set MINDCAIRN_SPACE. By default, the key's own.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]


@dataclass(frozen=True, slots=True)
class Connection:
    url: str
    key: str = field(repr=False)


def open_memory(
    url: str | None, key: str | None, data: Path | None, space: str | None = None
) -> "Mindcairn":
    from mindcairn.client import Mindcairn  # Loads httpx, which `--help` is spared.

    connection = resolve(url, key, data)
    space = space or os.environ.get("MINDCAIRN_SPACE", "").strip() or "default"
    return Mindcairn(connection.url, connection.key, space)


def resolve(url: str | None, key: str | None, data: Path | None) -> Connection:
    """Flags outrank the environment, and the default folder is the last resort."""
    if url and data:
        raise InvalidInput("Give either --url or --data.")
    if data is None:
        url = url or os.environ.get("MINDCAIRN_URL", "").strip()
        key = key or os.environ.get("MINDCAIRN_KEY", "").strip()
    if not url:  # A folder's key is never sent to any other URL than its own.
        url, saved_key = _saved(data or DEFAULT_FOLDER)
        key = key or saved_key
    if not re.fullmatch(r"https?://[^\s/]\S*", url):
        raise InvalidInput("The URL must begin with https:// or http://.")
    if not key:
        raise InvalidInput("A URL needs a key: pass --key, or set MINDCAIRN_KEY.")
    if not re.fullmatch(r"[!-~]+", key):
        raise InvalidInput("The key has a space or a stray character in it. Copy it again.")
    return Connection(url.rstrip("/"), key)


def _saved(folder: Path) -> tuple[str, str]:
    saved = DataFolder(folder).read(CONNECTION)
    if "url" not in saved or "key" not in saved:
        raise InvalidInput(
            f"There is no usable {folder / CONNECTION}. Start `mindcairn dev`, or pass --url "
            "and --key."
        )
    return str(saved["url"]), str(saved["key"])
