"""`mindcairn tenant`."""

import json

import typer

from mindcairn.cli.audit import Yes
from mindcairn.cli.connection import Json
from mindcairn.cli.operator import Data, Stack, connect
from mindcairn.cli.progress import wait_as_operator

app = typer.Typer(help="Make and manage tenants, as the service's operator.", no_args_is_help=True)


@app.command()
def create(name: str, stack: Stack = None, data: Data = None, as_json: Json = False) -> None:
    """Make a tenant, and print its first admin key."""
    from mindcairn.features.admin.tenants import create_tenant

    key = create_tenant(connect(stack, data), name)
    message = f"Made the tenant {name}. Its admin key is shown only this once:\n\n  {key}"
    typer.echo(json.dumps({"tenant": name, "key": key}) if as_json else message)


@app.command("key")
def add_key(name: str, stack: Stack = None, data: Data = None, as_json: Json = False) -> None:
    """Give a tenant a new admin key, if it has lost or revoked its own."""
    from mindcairn.features.admin.tenants import add_admin_key

    key = add_admin_key(connect(stack, data), name)
    message = f"The new admin key of {name} is shown only this once:\n\n  {key}"
    typer.echo(json.dumps({"tenant": name, "key": key}) if as_json else message)


@app.command("list")
def list_(stack: Stack = None, data: Data = None, as_json: Json = False) -> None:
    """List the tenants."""
    from mindcairn.features.admin.tenants import list_tenants

    tenants = list_tenants(connect(stack, data))
    rows = [{"tenant": each.id, "disabled": each.is_disabled} for each in tenants]
    lines = [each.id + (" (disabled)" if each.is_disabled else "") for each in tenants]
    typer.echo(json.dumps({"tenants": rows}) if as_json else "\n".join(lines))


@app.command()
def disable(name: str, stack: Stack = None, data: Data = None, as_json: Json = False) -> None:
    """Refuse all of a tenant's keys and tokens, within 30 seconds. Its data stays."""
    _switch(name, stack, data, as_json, is_disabled=True)


@app.command()
def enable(name: str, stack: Stack = None, data: Data = None, as_json: Json = False) -> None:
    """Let a disabled tenant in again."""
    _switch(name, stack, data, as_json, is_disabled=False)


@app.command()
def delete(
    name: str, stack: Stack = None, data: Data = None, yes: Yes = False, as_json: Json = False
) -> None:
    """Erase all of a tenant's spaces and keys, for good."""
    from mindcairn.engine.tenants import read_tenant
    from mindcairn.features.erasure.tenant import start_deletion

    service = connect(stack, data)
    read_tenant(service, name)
    if not yes:
        typer.confirm(
            f"Erase the tenant {name} and all its spaces, for good?", abort=True, err=True
        )
    wait_as_operator(service, start_deletion(service, name), f"Deleting {name}")
    message = f"The tenant {name} is deleted."
    typer.echo(json.dumps({"tenant": name, "deleted": True}) if as_json else message)


def _switch(name: str, stack: Stack, data: Data, as_json: bool, *, is_disabled: bool) -> None:
    from mindcairn.features.admin.tenants import set_tenant_disabled

    set_tenant_disabled(connect(stack, data), name, is_disabled=is_disabled)
    message = f"The tenant {name} is {'disabled' if is_disabled else 'enabled'}."
    typer.echo(json.dumps({"tenant": name, "disabled": is_disabled}) if as_json else message)
