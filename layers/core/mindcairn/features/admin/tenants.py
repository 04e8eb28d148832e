"""Tenants: an operator makes and disables them, and their admins set their defaults."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from mindcairn.domain.access import EVERY_SPACE, TENANT_ID, Owner, Role
from mindcairn.domain.errors import Conflict, Contention, InvalidInput
from mindcairn.domain.records import Guard, Put
from mindcairn.domain.tenants import TENANTS, USAGE, Tenant
from mindcairn.engine.app import App, Call
from mindcairn.engine.concurrency import attempts
from mindcairn.engine.jobs import resume_waiting_jobs
from mindcairn.engine.ports import read_all
from mindcairn.engine.removal_log import log_removal, unlog
from mindcairn.engine.tenants import read_tenant
from mindcairn.features.admin import schemas
from mindcairn.features.admin.keys import mint_key

DEFAULT_SPACE = "default"


def create_tenant(app: App, name: str) -> str:
    """Makes a tenant, and gives its first admin key."""
    if not TENANT_ID.fullmatch(name):
        raise InvalidInput("A tenant's id is 1-64 of a-z, 0-9, _ and -, starting with a-z or 0-9.")
    now = app.clock()
    put_key, secret = _admin_key(name, now)
    tenant = Tenant(id=name, rev=now, created_at=now)
    try:
        app.store.commit(Owner(name), [Put(tenant, Guard(0)), put_key])
    except Contention:
        raise Conflict(f"The tenant {name!r} exists already.") from None
    return secret


def add_admin_key(app: App, name: str) -> str:
    """The way back in for a tenant that has lost or revoked its last one."""
    if read_tenant(app, name).is_being_deleted:
        raise Conflict(f"The tenant {name!r} is being deleted.")
    put_key, secret = _admin_key(name, app.clock())
    app.store.commit(Owner(name), [put_key])
    return secret


def _admin_key(tenant: str, now: int) -> tuple[Put, str]:
    key, token = mint_key(tenant, now, "admin", {EVERY_SPACE: Role.ADMIN})
    return Put(replace(key, default_space=DEFAULT_SPACE)), token.spelled()


def list_tenants(app: App) -> list[Tenant]:
    return list(read_all(app.store, Owner(""), TENANTS))


def set_tenant_disabled(app: App, name: str, *, is_disabled: bool) -> Tenant:
    def switched(tenant: Tenant) -> Tenant:
        if tenant.is_being_deleted:
            raise Conflict(f"The tenant {name!r} is being deleted.")
        return replace(tenant, is_disabled=is_disabled)

    tenant = _change(app, name, switched)
    (log_removal if is_disabled else unlog)(app, Owner(name), "disabled tenant")
    app.principals.clear()
    return tenant


def shut_for_deletion(app: App, name: str) -> None:
    _change(app, name, lambda old: replace(old, is_disabled=True, is_being_deleted=True))
    app.principals.clear()


def get_tenant(call: Call, _: schemas.NoArguments) -> schemas.TenantReply:
    return _view(call, read_tenant(call.app, call.principal.tenant))


def require_extractor(app: App, settings: schemas.SettingsArguments) -> None:
    if settings.changes.get("extractor") == "model" and app.extractor is None:
        raise InvalidInput(
            "extractor: no model is configured. Set ModelProvider or ExtractionUrl first."
        )


def patch_tenant(call: Call, arguments: schemas.TenantArguments) -> schemas.TenantReply:
    for settings in (arguments.defaults or {}).values():
        require_extractor(call.app, settings)

    def patched(tenant: Tenant) -> Tenant:
        if arguments.defaults is not None:
            defaults = {pattern: each.changes for pattern, each in arguments.defaults.items()}
            tenant = replace(tenant, defaults=defaults)
        if arguments.daily_extraction_cap is not None:
            tenant = replace(tenant, daily_extraction_cap=arguments.daily_extraction_cap)
        return tenant

    tenant = _change(call.app, call.principal.tenant, patched)
    if arguments.daily_extraction_cap:
        resume_waiting_jobs(call.app, tenant.id)
    return _view(call, tenant)


def _change(app: App, name: str, change: Callable[[Tenant], Tenant]) -> Tenant:
    for _ in attempts(10, within=10):
        old = read_tenant(app, name)
        new = replace(change(old), rev=old.rev + 1)
        with suppress(Contention):
            app.store.commit(Owner(name), [Put(new, Guard(old.rev))])
            return new
    raise Contention("The tenant keeps being changed by someone else.")


def _view(call: Call, tenant: Tenant) -> schemas.TenantReply:
    usage: dict[str, dict[str, int]] = {}
    for tally in read_all(call.app.store, call.owner, USAGE):
        usage.setdefault(tally.day, {})[tally.name] = tally.touches
    return {
        "ok": True,
        "id": tenant.id,
        "defaults": {
            pattern: schemas.settings_view(each) for pattern, each in tenant.defaults.items()
        },
        "dailyExtractionCap": tenant.daily_extraction_cap,
        "usage": usage,
    }
