"""What an import has done so far."""

from mindcairn.domain.records import Record

RECORD_TYPES: list[type[Record]] = []
