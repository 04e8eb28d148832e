"""The folder that a local stack keeps its data and its keys in."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from mindcairn.domain.errors import Conflict, InvalidInput

DEFAULT_FOLDER = Path(".mindcairn")
CONNECTION = "connection.json"
KEYS = "keys.json"
INDEX = "index.json"
OPERATOR = "operator.json"


@dataclass(frozen=True, slots=True)
class DataFolder:
    path: Path

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """The lock is the operating system's, so it goes with the process however that ends."""
        lock = FileLock(self.path / "lock", blocking=False)
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            raise Conflict(
                f"Another `mindcairn dev` is using {self.path}. Stop it, or pass another --data."
            ) from None
        except OSError as error:
            raise InvalidInput(f"Cannot keep data in {self.path}: {error.strerror}.") from None
        try:
            yield
        finally:
            lock.release()

    def is_in_use(self) -> bool:
        if not (self.path / "lock").exists():
            return False
        try:
            with self.claimed():
                return False
        except Conflict:
            return True

    def read(self, name: str) -> dict[str, Any]:
        """Empty if the file is missing or damaged."""
        try:
            return dict(json.loads((self.path / name).read_text(encoding="utf-8")))
        except (OSError, ValueError, TypeError):
            return {}

    def write(self, name: str, content: Mapping[str, Any]) -> None:
        """For its owner's eyes only, and never seen half written."""
        draft = self.path / f"{name}.new"
        descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            json.dump(content, file, indent=2)
        draft.replace(self.path / name)
