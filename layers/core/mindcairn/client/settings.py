"""Which service to call, with which key, in which space."""

import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from mindcairn.domain.errors import InvalidInput

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_LOCAL_FOLDER = Path(".mindcairn")


@dataclass(frozen=True, slots=True)
class Connection:
    url: str
    key: str = field(repr=False)

    @property
    def is_local(self) -> bool:
        return urlsplit(self.url).hostname in LOOPBACK


def resolve(url: str | None, key: str | None, data: Path | None = None) -> Connection:
    """What is given outranks the environment, and the default folder is the last resort."""
    if url and data:
        raise InvalidInput("Give either --url or --data.")
    if data is None:
        url, key = url or variable("URL"), key or variable("KEY")
    if not url:  # A folder's key is never sent to any other URL than its own.
        url, saved_key = _saved(data or _LOCAL_FOLDER)
        key = key or saved_key
    if not re.fullmatch(r"https?://([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?(/\S*)?", url):
        raise InvalidInput(
            "The URL must be like https://memory.example.com or http://127.0.0.1:8765."
        )
    if not key:
        raise InvalidInput("A URL needs a key: pass --key, or set MINDCAIRN_KEY.")
    if not re.fullmatch(r"[!-~]+", key):
        raise InvalidInput("The key has a space or a stray character in it. Copy it again.")
    return Connection(url.rstrip("/"), key)


def variable(name: str) -> str:
    return os.environ.get(f"MINDCAIRN_{name}", "").strip()


def _saved(folder: Path) -> tuple[str, str]:
    path = folder / "connection.json"
    try:
        saved = json.loads(path.read_text(encoding="utf-8"))
        return str(saved["url"]), str(saved["key"])
    except (OSError, ValueError, LookupError, TypeError):
        fix = "Set MINDCAIRN_URL and MINDCAIRN_KEY to what `mindcairn dev` printed."
        raise InvalidInput(f"There is no usable {path}. {fix}") from None
