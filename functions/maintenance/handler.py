"""Runs on a schedule, and sets stuck work going again."""

from mindcairn import wiring
from mindcairn.adapters.telemetry import observed
from mindcairn.adapters.triggers import on_schedule

handle = observed("maintenance", lambda event, _: on_schedule(wiring.app(), event))
