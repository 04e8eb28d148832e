"""Follows the table's stream, and brings the index and the directory up to date."""

from mindcairn import wiring
from mindcairn.adapters.telemetry import observed
from mindcairn.adapters.triggers import on_stream

handle = observed("indexer", lambda event, _: on_stream(wiring.app(), event))
