"""An operation is declared once. Its route, OpenAPI entry and MCP tool all come from that."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Flag, auto
from functools import cached_property
from typing import Any, Generic, TypeVar

from mindcairn.api import cursors
from mindcairn.api.arguments import parse_arguments
from mindcairn.api.schemas import Schema, plain_schema
from mindcairn.domain import limits
from mindcairn.domain.access import EVERY_SPACE, Principal, Role, check_space_id
from mindcairn.services.app import App, Call
from mindcairn.shapes.arguments import Model

A = TypeVar("A", bound=Model)


def tool_path(name: str) -> str:
    return f"/v1/spaces/{{space}}/{name}"


class Hint(Flag):
    READ_ONLY = auto()
    IDEMPOTENT = auto()
    DESTRUCTIVE = auto()
    OPEN_WORLD = auto()


@dataclass(frozen=True)
class Operation(Generic[A]):
    name: str
    run: Callable[[Call, A], Mapping[str, object]]
    arguments: type[A]
    reply: type
    role: Role | None
    """Needed in the path's space, or on `*` if the path has none. None admits any caller."""
    description: str
    """A tool's is read by the model that must choose among them."""
    hints: Hint = field(default=Hint(0))
    route: str = ""
    """A method and a path. Left out, it is a tool: `POST /v1/spaces/{space}/{name}`."""
    is_on_mcp: bool = True
    body_limit: int = limits.BODY_BYTES

    @property
    def method(self) -> str:
        return self.route.partition(" ")[0] or "POST"

    @property
    def path(self) -> str:
        return self.route.partition(" ")[2] or tool_path(self.name)

    @cached_property
    def schema(self) -> Schema:
        return plain_schema(self.arguments)

    def admit(self, app: App, principal: Principal, space: str | None) -> Call:
        if self.role is not None:
            principal.require(self.role, EVERY_SPACE if space is None else check_space_id(space))
        return Call(app, principal, space or "")

    def answer(self, call: Call, sent: Any) -> Mapping[str, object]:
        arguments = parse_arguments(self.arguments, self.schema, sent)
        if "cursor" not in self.schema["properties"]:
            return self.run(call, arguments)
        mark = cursors.mark_of(call.space, self.name, arguments.listing)
        if cursor := getattr(arguments, "cursor", None):
            arguments = arguments.model_copy(update={"cursor": cursors.unmarked(cursor, mark)})
        return cursors.marked(self.run(call, arguments), mark)
