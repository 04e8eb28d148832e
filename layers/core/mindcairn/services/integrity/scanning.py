"""`scan`."""

from collections.abc import Callable

from mindcairn.domain.jobs import Job
from mindcairn.services.reader import Reader

STEPS: dict[str, Callable[[Reader, Job], Job]] = {}
