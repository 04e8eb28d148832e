"""The steps of a restore. Requests are turned away from `pause` until `resume`."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from mindcairn.domain.access import BY_OPERATOR, EVERY_SPACE, Owner, Principal, Role
from mindcairn.domain.erasures import ERASE, Erasure
from mindcairn.domain.records import Key, Record
from mindcairn.domain.restoring import Pause
from mindcairn.domain.spaces import Space
from mindcairn.domain.tenants import ApiKey
from mindcairn.engine.app import App, Call
from mindcairn.engine.jobs import OPERATOR, find_jobs, requeue, save_job
from mindcairn.engine.ports import read_one
from mindcairn.engine.removal_log import log_removal, unlog
from mindcairn.engine.transaction import Intent
from mindcairn.features.admin.tenants import set_tenant_disabled
from mindcairn.features.audit.schemas import VerifyArguments
from mindcairn.features.audit.verify import verify
from mindcairn.features.erasure.erase import start_erasure
from mindcairn.features.erasure.tenant import start_deletion
from mindcairn.features.restore.plan import Plan, spaces_in, tenants_in
from mindcairn.indexing.freshness import read_state, unfinished_rebuild
from mindcairn.indexing.reindex import start_rebuild

Wait = Callable[[Owner, str], object]
"""Waits for a job to be processed."""


def pause(app: App, *, stops_background: bool) -> None:
    app.store.put_all(OPERATOR, [Pause(stops_background=stops_background)])


def resume(app: App) -> None:
    app.store.delete_all(OPERATOR, [Pause().key])


def is_the_stacks_own(owner: Owner, key: Key[Record]) -> bool:
    """These describe the running stack and its index, so a restore leaves them as they are."""
    return owner.tenant == OPERATOR.tenant or key == Pause().key


def remove_again(app: App, plan: Plan, wait: Wait) -> None:
    """One at a time and in their order, so that each finds what it found the first time."""
    _finish_erasures_under_way(app, wait)
    deleted = {tenant.id for tenant in tenants_in(app.store) if tenant.is_being_deleted}
    for owner, removal in plan.repeats:
        if removal.erasure:
            _erase_again(app, owner, removal.erasure, wait)
        elif removal.kind == "revoked key":
            log_removal(app, owner, removal.kind, removal.id)
            app.store.delete_all(owner, [ApiKey.key_of(removal.id)])
        elif removal.kind == "deleted tenant":
            deleted.add(owner.tenant)
        elif owner.tenant not in deleted:
            set_tenant_disabled(app, owner.tenant, is_disabled=True)
    for tenant in sorted(deleted):
        wait(OPERATOR, start_deletion(app, tenant))
    for owner, removal in plan.undone:
        unlog(app, owner, removal.kind, removal.id)


def _finish_erasures_under_way(app: App, wait: Wait) -> None:
    for owner in spaces_in(app.store):
        space = read_one(app.store, owner, Space.key_of())
        for erasure in space.erasures if space else ():
            for job in find_jobs(app, owner, erasure.job):
                requeue(app, owner, save_job(app, owner, job, job.reopened()))
                wait(owner, job.id)


def _erase_again(app: App, owner: Owner, erasure: Erasure, wait: Wait) -> None:
    if read_one(app.store, owner, Space.key_of()):  # An earlier erasure may have taken it all.
        selector = "space" if erasure.is_whole_space else "restore"
        intent = Intent(app, owner, BY_OPERATOR, ERASE)
        wait(owner, start_erasure(intent, selector, lambda _: erasure, erasure.job).outcome)


def start_reindexing(app: App) -> str | None:
    """The index is ahead of the table now. So is one being filled, which another must follow."""
    state = read_state(app)
    if unfinished_rebuild(app, state):
        app.store.put_all(OPERATOR, [replace(state, signature="")])
        return None
    app.store.put_all(OPERATOR, [state := replace(state, rebuild=start_rebuild(app))])
    return state.rebuild


def broken_chains(app: App) -> Iterator[tuple[Owner, str]]:
    """Each space whose audit chain fails, with what is wrong."""
    for owner in spaces_in(app.store):
        admin = Principal(tenant=owner.tenant, author=BY_OPERATOR, grants={EVERY_SPACE: Role.ADMIN})
        call = Call(app, admin, owner.space)
        reply = verify(call, VerifyArguments.model_validate({}))
        while cursor := reply.get("nextCursor"):
            reply = verify(call, VerifyArguments.model_validate({"cursor": cursor}))
        if reply["problem"]:
            yield owner, reply["problem"]["message"]
