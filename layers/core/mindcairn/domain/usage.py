"""What a tenant has used, by the day."""

from dataclasses import dataclass
from typing import Self

from mindcairn.domain.instants import DAY, format_instant
from mindcairn.domain.records import Key, Level, Put, Range, Record

USAGE: Range["Tally"] = Range("USAGE", level=Level.TENANT, descending=True)
_KEPT = 90 * DAY


@dataclass(frozen=True, kw_only=True)
class Tally(Record):
    """The count is the record's touches, which any number of containers can raise at once."""

    TYPE = "tally"

    day: str
    name: str

    @classmethod
    def of(cls, name: str, now: int) -> Self:
        return cls(day=format_instant(now)[:10], name=name, rev=now // DAY * DAY)

    @property
    def key(self) -> Key[Self]:
        return Key(USAGE.partition, f"{self.day}#{self.name}", Level.TENANT)

    def raised_by(self, count: int) -> Put:
        return Put(self, touch=count)

    def expiry(self) -> int:
        return self.rev + _KEPT
