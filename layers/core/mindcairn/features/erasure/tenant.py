"""Deletes a tenant: shuts it out, erases each of its spaces, and then removes its own records."""

import secrets
from dataclasses import replace

from mindcairn.domain.access import BY_OPERATOR, Owner
from mindcairn.domain.erasures import ERASE, ERASED_SPACES, Erasure
from mindcairn.domain.errors import PreconditionFailed
from mindcairn.domain.instants import SECOND
from mindcairn.domain.jobs import Job, Status, jobs_with
from mindcairn.domain.record_types import erased_ranges
from mindcairn.domain.records import Level
from mindcairn.domain.spaces import SPACES
from mindcairn.engine.app import App
from mindcairn.engine.deletion import delete_range
from mindcairn.engine.jobs import OPERATOR, save_job, start_jobs, wake_worker
from mindcairn.engine.reader import Reader
from mindcairn.engine.removal_log import log_removal
from mindcairn.engine.tenants import find_tenant
from mindcairn.engine.transaction import Intent
from mindcairn.features.admin.tenants import shut_for_deletion
from mindcairn.features.erasure.erase import start_erasure

DELETE_TENANT_JOB = "delete-tenant"
_SPACES_AT_ONCE = 25
_POLL = 2 * SECOND
# Containers trust a key for 20 s, and could make a new space with it in that time.
_KEYS_LAPSE = 25 * SECOND


def start_deletion(app: App, name: str) -> str:
    """Gives the id of the operator's job. Calling again takes up one that failed."""
    shut_for_deletion(app, name)
    job = Job(
        id=secrets.token_hex(10),
        kind=DELETE_TENANT_JOB,
        created_at=app.clock(),
        progress={"tenant": name},
    )
    log_removal(app, Owner(name), "deleted tenant", job.id)
    start_jobs(Reader.open(app, OPERATOR), [job])
    return job.id


def delete_tenant_step(reader: Reader, job: Job) -> Job:
    app, owner = reader.app, Owner(job.progress["tenant"])
    store, tenant = app.store, find_tenant(app, owner.tenant)
    if tenant is None or not tenant.is_being_deleted:
        return job.processed()
    has_lapsed = app.clock() > job.created_at + _KEYS_LAPSE
    spaces = store.query(owner, SPACES, limit=_SPACES_AT_ONCE).records
    for row in spaces:
        _erase_space(app, Owner(owner.tenant, row.target), since=job.created_at)
    if spaces or not has_lapsed:
        stage = "spaces" if spaces else "waiting for cached keys to lapse"
        return replace(job.advanced(stage=stage), not_before=app.clock() + _POLL)
    if erased := store.query(owner, ERASED_SPACES, limit=_SPACES_AT_ONCE).records:
        for row in erased:
            delete_range(store, Owner(owner.tenant, row.target), jobs_with())
        store.delete_all(owner, [row.key for row in erased])
        return job.advanced(stage="receipts")
    for range_ in erased_ranges(Level.TENANT):
        delete_range(store, owner, range_)
    store.delete_all(owner, [tenant.key])
    return job.advanced(stage="done").processed()


def _erase_space(app: App, owner: Owner, since: int) -> None:
    space = Reader.open(app, owner).space
    closing = [
        Job.key_of(each.job, Status.FAILED) for each in space.erasures if each.is_whole_space
    ]
    if not closing:
        if space.exists:
            intent = Intent(app, owner, BY_OPERATOR, ERASE)
            start_erasure(intent, "space", lambda _: Erasure(job="", at=0, is_whole_space=True))
        return
    for failed in app.store.get(owner, closing).values():
        if failed.rev > since:
            raise PreconditionFailed(f"A space could not be erased: {failed.reason}")
        wake_worker(app, owner, [save_job(app, owner, failed, failed.reopened()).id])
