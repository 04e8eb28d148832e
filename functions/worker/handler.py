"""Runs the jobs that the queue points at."""

from mindcairn import wiring
from mindcairn.adapters.telemetry import observed
from mindcairn.adapters.triggers import on_queue

handle = observed("worker", lambda event, _: on_queue(wiring.app(), event))
