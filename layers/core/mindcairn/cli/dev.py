"""`mindcairn dev`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mindcairn.local.data_folder import DEFAULT_FOLDER, DataFolder

if TYPE_CHECKING:
    from mindcairn.local.dev_server import Ready


def dev(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8765,
    data: Annotated[Path, typer.Option(help="The folder to keep data in.")] = DEFAULT_FOLDER,
    opensearch: Annotated[
        str | None, typer.Option(metavar="URL", help="Use OpenSearch, not the embedded index.")
    ] = None,
) -> None:
    """Run Mindcairn on this machine, with no AWS account."""
    from mindcairn.local.dev_server import serve  # Takes seconds, which other commands are spared.

    serve(
        DataFolder(data.resolve()),
        port,
        opensearch,
        say=typer.echo,
        on_ready=lambda ready: typer.echo(_welcome(ready, data)),
    )


def _welcome(ready: "Ready", data: Path) -> str:
    headers = {"Authorization": f"Bearer {ready.agent_key}"}
    server = {"type": "http", "url": f"{ready.url}/mcp", "headers": headers}
    fact = json.dumps({"facts": [{"s": "Orion", "p": "uses", "o": "Redis"}]})
    return f"""
Mindcairn is running. Ctrl-C stops it.

  URL   {ready.url}
  Key   {ready.admin_key}
  Data  {data}

Store a fact:

  curl {ready.url}/v1/spaces/default/write -H 'Authorization: Bearer {ready.admin_key}' -d '{fact}'

Connect an MCP client, with a key that can write but not administer:

  {json.dumps({"mcpServers": {"mindcairn": server}})}
"""
