"""A space's MCP resources. Each is an ordinary read, with its arguments fixed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote, unquote

from mindcairn.domain import limits
from mindcairn.domain.errors import NotFound
from mindcairn.engine.tool import Tool
from mindcairn.features.registry import all_tools

_URI = re.compile(r"mindcairn://spaces/(?P<space>[^/]+)/(?P<name>\w+)")


@dataclass(frozen=True, slots=True)
class Resource:
    name: str
    description: str
    tool_name: str
    arguments: Mapping[str, object]

    @property
    def tool(self) -> Tool:
        return next(tool for tool in all_tools() if tool.name == self.tool_name)

    @property
    def template(self) -> str:
        return f"mindcairn://spaces/{{space}}/{self.name}"

    def uri(self, space: str) -> str:
        return self.template.format(space=quote(space, safe=""))


RESOURCES = [
    Resource(
        "overview",
        "How much the space holds, its settings, and your role in it.",
        "get_space",
        {},
    ),
    Resource(
        "vocabulary",
        "The predicates and classes in use. Prefer these to new ones.",
        "recall",
        {"labels": ["Property", "Class"], "limit": limits.PAGE},
    ),
    Resource(
        "proposals",
        "The first of the changes that wait for review. They are not facts yet.",
        "proposals",
        {},
    ),
]


def locate(uri: str) -> tuple[Resource, str]:
    """The resource that a URI names, and its space."""
    if match := _URI.fullmatch(uri):
        for resource in RESOURCES:
            if resource.name == match["name"]:
                return resource, unquote(match["space"])
    raise NotFound(
        f"There is no such resource. There are {', '.join(r.template for r in RESOURCES)}."
    )
