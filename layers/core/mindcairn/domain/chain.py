"""The hash chain that seals episodes."""

from mindcairn.domain.records import Record

RECORD_TYPES: list[type[Record]] = []
