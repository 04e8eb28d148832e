"""The queue that wakes the worker. It carries ids, never text."""

from collections.abc import Sequence
from typing import Protocol

from mindcairn.domain.owner import Owner


class JobQueue(Protocol):
    def send(self, owner: Owner, job_ids: Sequence[str], *, delay_seconds: int = 0) -> None:
        """Raises `Unavailable` unless every message was taken."""
