"""Keeps the emulated table on disk. A change is here before its caller hears of it."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from mindcairn.domain.erasures import ErasureJob
from mindcairn.domain.errors import InvalidInput
from mindcairn.domain.jobs import Status, jobs_with

Item = dict[str, Any]
ItemKey = tuple[str, str]

_SETUP = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS items (pk TEXT, sk TEXT, item TEXT, PRIMARY KEY (pk, sk));
"""


class Journal:
    """Not for two threads at once: the emulator's lock covers it."""

    def __init__(self, path: Path) -> None:
        try:
            self._db = sqlite3.connect(path, check_same_thread=False)
            self._db.executescript(_SETUP)
        except sqlite3.Error as error:
            raise InvalidInput(
                f"Cannot open {path}: {error}. Restore it, or pass another --data."
            ) from None

    def items(self) -> Iterator[Item]:
        return (json.loads(item) for (item,) in self._db.execute("SELECT item FROM items"))

    def record(self, changes: Mapping[ItemKey, Item | None]) -> None:
        if any(map(_is_receipt, filter(None, changes.values()))):
            # Before anyone can read that an erasure is done, no file may hold what it erased.
            self._db.execute("VACUUM")
            self.expunge()
        gone = [key for key, item in changes.items() if item is None]
        kept = [
            (*key, json.dumps(item, ensure_ascii=False)) for key, item in changes.items() if item
        ]
        with self._db:
            self._db.executemany("DELETE FROM items WHERE pk = ? AND sk = ?", gone)
            self._db.executemany("INSERT OR REPLACE INTO items VALUES (?, ?, ?)", kept)

    def expunge(self) -> None:
        """Empties the write-ahead log, which still holds what has been deleted."""
        self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._db.close()


def _is_receipt(item: Item) -> bool:
    is_done: bool = item["sk"]["S"].startswith(jobs_with(Status.PROCESSED).prefix)
    return is_done and item.get("t") == {"S": ErasureJob.TYPE}
