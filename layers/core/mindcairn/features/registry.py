"""Everything that the service can be asked to do.

Importing all of it would slow every cold start, so a feature waits until it is called for.
"""

from functools import cache
from importlib import import_module

from mindcairn.engine.tool import Tool, tool_path
from mindcairn.engine.transaction import GOVERNED

# Each feature's tools by name, in the order that clients list them. One with a `route` is listed
# by its path instead, and a pattern such as `/v2/{rest:path}` covers many.
_FEATURES = {
    "context": ("context",),
    "search": ("search", "relate"),
    "notes": ("remember", "update_note", "forget"),
    "links": ("links",),
    "browse": ("get", "list"),
    "review": ("proposals", "review", "/v1/proposals"),
    "recall": ("recall", "recall_semantic"),
    "facts": ("write", "revise", "withdraw", "judge", "place", "unify"),
    "profiles": ("profile", "persona_check"),
    "outputs": ("offload", "read_output"),
    "integrity": ("scan", "undo"),
    "audit": ("audit", "verify"),
    "erasure": ("erase",),
    "transfer": ("export", "import", "manifest", "prune"),
    "jobs": ("retry", "reindex"),
    "admin": ("/v1/keys", "/v1/keys/{id}", "/v1/spaces", "/v1/spaces/{space}", "/v1/tenant"),
    "mem0": (
        *(f"/v1/{name}/{{rest:path}}" for name in ("ping", "memories", "entities", "batch")),
        *(f"/v1/{name}/{{rest:path}}" for name in ("exports", "summary", "feedback", "event")),
        *(f"/{name}/{{rest:path}}" for name in ("v2", "v3", "api")),
    ),
}


def paths() -> dict[str, list[str]]:
    """The paths that each feature serves. It imports none of them."""
    return {
        feature: [each if each.startswith("/") else tool_path(each) for each in entries]
        for feature, entries in _FEATURES.items()
    }


@cache
def tools_of(feature: str) -> list[Tool]:
    declared: list[Tool] = import_module(f"mindcairn.features.{feature}.tools").TOOLS
    if not any(tool.name in GOVERNED for tool in declared):
        return declared
    from mindcairn.features.review.governance import governed

    return [governed(tool) if tool.name in GOVERNED else tool for tool in declared]


def fallbacks_of(feature: str) -> list[Tool]:
    """What answers on the feature's paths where it has no tool. No document lists them."""
    return getattr(import_module(f"mindcairn.features.{feature}.tools"), "FALLBACKS", [])


def all_tools() -> list[Tool]:
    return [tool for feature in _FEATURES for tool in tools_of(feature)]


def mcp_tools() -> dict[str, Tool]:
    return {tool.name: tool for tool in all_tools() if tool.is_on_mcp and not tool.route}


def mcp_tool(name: str) -> Tool | None:
    """It imports only that tool's feature."""
    features = (feature for feature, entries in _FEATURES.items() if name in entries)
    tools = (tool for feature in features for tool in tools_of(feature))
    return next((tool for tool in tools if tool.name == name and tool.is_on_mcp), None)
