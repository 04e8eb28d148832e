"""What a scan finds."""

from mindcairn.domain.records import Record

RECORD_TYPES: list[type[Record]] = []
