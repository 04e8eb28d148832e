"""Cursors leave marked with their listing. In another, one would skip records and say nothing."""

import zlib
from collections.abc import Mapping
from typing import Any

from mindcairn.services.paging import bad_cursor


def mark_of(*listing: str) -> str:
    return f"{zlib.crc32(' '.join(listing).encode()):08x}"


def unmarked(cursor: str, mark: str) -> str:
    if not cursor.startswith(mark) or cursor == mark:
        raise bad_cursor()
    return cursor.removeprefix(mark)


def marked(reply: Mapping[str, Any], mark: str) -> Mapping[str, object]:
    changed = dict(reply)
    if "nextCursor" in reply:
        changed["nextCursor"] = mark + reply["nextCursor"]
    if "lookups" in reply:  # Each has a cursor of its own.
        changed["lookups"] = [marked(lookup, mark) for lookup in reply["lookups"]]
    return changed
