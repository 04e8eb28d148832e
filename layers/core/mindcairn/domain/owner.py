"""Whose data a call touches."""

from typing import NamedTuple


class Owner(NamedTuple):
    """A tenant and one of its spaces. It comes from the credential and the path, never a body."""

    tenant: str
    space: str = ""

    def __str__(self) -> str:
        # Neither kind of id may hold "#", so no owner reads as another.
        return f"{self.tenant}#{self.space}"
