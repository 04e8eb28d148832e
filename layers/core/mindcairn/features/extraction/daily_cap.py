"""Holds each tenant to its daily cap on calls to the extraction model."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from mindcairn.domain.access import Owner
from mindcairn.domain.errors import CapReached, Contention, ProviderDown, ProviderRefused
from mindcairn.domain.instants import DAY, SECOND
from mindcairn.domain.records import Guard
from mindcairn.domain.tenants import UsageCount
from mindcairn.engine.app import App
from mindcairn.engine.concurrency import attempts
from mindcairn.engine.ports import read_one
from mindcairn.engine.tenants import read_tenant


@contextmanager
def counted_call(app: App, owner: Owner) -> Iterator[None]:
    """Counts a call before it is made, and takes that back if the model never answers it."""
    tally = UsageCount.of("modelExtractions", app.clock())
    _spend(app, owner, tally)
    try:
        yield
    except (ProviderDown, ProviderRefused):
        _refund(app, owner, tally)
        raise


def _spend(app: App, owner: Owner, tally: UsageCount) -> None:
    """The count is guarded, so that racing workers cannot pass the cap."""
    cap = read_tenant(app, owner.tenant).daily_extraction_cap
    for _ in attempts(20, within=20):
        spent = read_one(app.store, owner, tally.key)
        if (spent.touches if spent else 0) >= cap:
            raise CapReached(
                f"The tenant's daily cap of {cap:,} model extractions is used up. Extraction "
                "goes on at midnight UTC, or as soon as dailyExtractionCap is raised.",
                retry_after_ms=max(tally.rev + DAY - app.clock(), 0) * 1000 // SECOND + 1,
            )
        guard = Guard(spent.rev, spent.touches) if spent else Guard(0)
        with suppress(Contention):
            app.store.commit(owner, [replace(tally.raised_by(1), guard=guard)])
            return
    raise Contention("The tenant's count of extractions is too busy.")


def _refund(app: App, owner: Owner, tally: UsageCount) -> None:
    for _ in attempts(20, within=20):
        with suppress(Contention):
            app.store.commit(owner, [tally.raised_by(-1)])
            return
