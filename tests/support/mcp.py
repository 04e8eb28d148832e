"""MCP requests as the wire has them, for tests that need no client."""

MODERN = "2026-07-28"


def rpc(memory, method, params=None, *, path="/mcp", version=MODERN, headers=None):
    params = dict(params or {})
    sent = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    sent["MCP-Protocol-Version"] = version
    if version == MODERN:
        sent["Mcp-Method"] = method
        sent |= {"Mcp-Name": params["name"]} if "name" in params else {}
        params["_meta"] = {
            "io.modelcontextprotocol/protocolVersion": version,
            "io.modelcontextprotocol/clientCapabilities": {},
        }
    body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return memory.send("POST", path, body, headers=sent | (headers or {}))


def list_tools(memory, **options):
    return {
        each["name"]: each for each in rpc(memory, "tools/list", **options).json["result"]["tools"]
    }


def call_tool(memory, name, arguments, **options):
    return rpc(memory, "tools/call", {"name": name, "arguments": arguments}, **options).json[
        "result"
    ]
