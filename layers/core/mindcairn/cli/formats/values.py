"""Dates, labels and lists as other programs and people write them."""

import re
import warnings
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from dateutil import parser

from mindcairn.domain.instants import parse_instant

_MONTHS = 12
_EITHER_ORDER = (False, True)
_FILLERS = (datetime(2001, 1, 1, tzinfo=UTC), datetime(2002, 3, 3, tzinfo=UTC))


def instant(value: object, day_first: Collection[bool] = _EITHER_ORDER) -> str:
    """In RFC 3339. A time with no offset is in UTC, and a date with two readings is refused."""
    text = str(value).strip()
    with suppress(ValueError):
        parse_instant(text)
        return text
    is_year_first = re.match(r"\d{4}", text) is not None
    try:
        with warnings.catch_warnings(action="error"):  # An unknown zone would only be warned of.
            readings = {
                parser.parse(text, default=filler, dayfirst=is_day_first).isoformat()
                for filler in _FILLERS
                for is_day_first in ([False] if is_year_first else day_first)
            }
    except (ValueError, OverflowError, Warning):
        readings = set()
    if len(readings) != 1 or not re.search(r"\d{4}", text):
        fault = "can be read in more than one way" if readings else "is not a date"
        raise ValueError(f"{text!r} {fault}. Write it as YYYY-MM-DD.")
    return readings.pop()


def date_order(texts: Iterable[str]) -> Collection[bool]:
    """Whether the day comes first, as far as a table's dates show it. `13/02/2024` does."""
    starts = (re.match(r"(\d\d?)[./-](\d\d?)[./-]\d{4}", text) for text in texts)
    pairs = ((int(each[1]), int(each[2])) for each in starts if each)
    shown = {first > _MONTHS for first, second in pairs if max(first, second) > _MONTHS}
    return shown or _EITHER_ORDER


def label(text: str) -> str | None:
    """`software project` as `SoftwareProject`; None if it cannot be spelled as a label."""
    joined = "".join(word[:1].upper() + word[1:] for word in re.split(r"[\s_-]+", text))
    return joined if re.fullmatch(r"[A-Za-z][A-Za-z0-9]{0,127}", joined) else None


def items(value: Any, separators: str = ",") -> list[str]:
    """A list, or one text that holds several."""
    parts = value if isinstance(value, list) else re.split(f"[{separators}]", str(value or ""))
    texts = (str(part).strip() for part in parts if part is not None)
    return list(dict.fromkeys(filter(None, texts)))
