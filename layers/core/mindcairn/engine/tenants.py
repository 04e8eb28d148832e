"""Reads a tenant's own record, which belongs to no space."""

from mindcairn.domain.access import TENANT_ID, Owner
from mindcairn.domain.errors import NotFound
from mindcairn.domain.tenants import Tenant
from mindcairn.engine.app import App
from mindcairn.engine.ports import read_one


def find_tenant(app: App, name: str) -> Tenant | None:
    return read_one(app.store, Owner(name), Tenant.key_of(name))


def read_tenant(app: App, name: str) -> Tenant:
    if tenant := TENANT_ID.fullmatch(name) and find_tenant(app, name):
        return tenant
    raise NotFound(f"There is no tenant {name!r}.")
