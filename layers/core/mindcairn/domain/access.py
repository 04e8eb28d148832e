"""Who is calling, whose data a call touches, and what they may do in which space."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, NamedTuple

from mindcairn.domain.errors import Forbidden, InvalidInput
from mindcairn.domain.layers import Scope

TENANT_ID = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
SPACE_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_\-.@+|:=]{0,199}")
SPACE_PATTERN = re.compile(rf"\*|{SPACE_ID.pattern}\*?")
SPACE_ID_RULE = "1-200 letters, digits and _ - . @ + | : =, starting with a letter or digit"
EVERY_SPACE = "*"

ToolList = Literal["core", "all"]
"""What MCP lists. It saves tokens and guards nothing: roles do that."""


class Owner(NamedTuple):
    """A tenant and one of its spaces. It comes from the credential and the path, never a body."""

    tenant: str
    space: str = ""

    def __str__(self) -> str:
        # Neither kind of id may hold "#", so no owner reads as another.
        return f"{self.tenant}#{self.space}"


class Role(StrEnum):
    """Each includes those before it."""

    READER = "reader"
    PROPOSER = "proposer"
    WRITER = "writer"
    REVIEWER = "reviewer"
    ADMIN = "admin"

    def includes(self, other: "Role") -> bool:
        return list(Role).index(self) >= list(Role).index(other)


@dataclass(frozen=True, slots=True)
class Author:
    id: str
    name: str


BY_OPERATOR = Author("operator", "operator")


def check_space_id(space: str) -> str:
    if not SPACE_ID.fullmatch(space):
        raise InvalidInput(f"space: an id is {SPACE_ID_RULE}.")
    return space


def best_pattern(patterns: Mapping[str, object], space: str) -> str | None:
    """The space's own id if it is there, else the longest `prefix*` that fits it."""
    if space in patterns:
        return space
    fitting = [each for each in patterns if each.endswith("*") and space.startswith(each[:-1])]
    return max(fitting, key=len, default=None)


@dataclass(frozen=True, slots=True, kw_only=True)
class Principal:
    tenant: str
    author: Author
    grants: Mapping[str, Role]
    default_space: str | None = None
    default_scope: Scope = None
    tools: ToolList = "all"

    def role_in(self, space: str) -> Role | None:
        pattern = best_pattern(self.grants, space)
        return None if pattern is None else self.grants[pattern]

    def may(self, role: Role, space: str) -> bool:
        held = self.role_in(space)
        return held is not None and held.includes(role)

    def require(self, role: Role, space: str) -> None:
        if not self.may(role, space):
            held = self.role_in(space) or "no role"
            raise Forbidden(f"This needs the role {role} on {space!r}, and you have {held} there.")
