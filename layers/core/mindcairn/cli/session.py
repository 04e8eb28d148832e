"""Gives a command the options that every command has, and a client made from them."""

import inspect
import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, Concatenate, TypeVar

from mindcairn.cli import terminal
from mindcairn.cli.connection import Data, Json, Key, Space, Url, open_memory
from mindcairn.client import Mindcairn, NotFound

R = TypeVar("R")


@dataclass
class Session:
    as_json: Json = False
    space: Space = None
    url: Url = None
    key: Key = None
    data: Data = None

    @cached_property
    def memory(self) -> Mindcairn:
        return open_memory(self.url, self.key, self.data, self.space)

    @cached_property
    def admin(self) -> Mindcairn:
        """For routes that have no space, which spares asking for the key's own."""
        return open_memory(self.url, self.key, self.data, self.space or "default")

    def suggestion(self, command: str) -> str:
        """A command line that reaches what this one did. A key is never printed."""
        given = {"--space": self.space, "--url": self.url, "--data": self.data}
        flags = (f"{flag} {shlex.quote(str(value))}" for flag, value in given.items() if value)
        return " ".join(("mindcairn", command, *flags))

    def explain_emptiness(self) -> None:
        """A mistyped space reads as an empty one."""
        try:
            self.memory.status()
        except NotFound:
            terminal.warn(f"There is no space {self.memory.space}. `mindcairn spaces` lists them.")

    def show(self, reply: R, for_people: Callable[[R], object]) -> None:
        (terminal.print_json if self.as_json else for_people)(reply)
        if isinstance(reply, dict) and not self.as_json:
            for name, missing in reply.get("leftOut", {}).items():
                terminal.warn(f"Left out of {name}: {missing:,}.")

    def show_found(
        self, name: str, items: Iterable[R], limit: int, for_people: Callable[[list[R]], object]
    ) -> None:
        """`show_items`, for what was looked for in the space."""
        if not self.show_items(name, items, limit, for_people):
            self.explain_emptiness()

    def show_items(
        self, name: str, items: Iterable[R], limit: int, for_people: Callable[[list[R]], object]
    ) -> list[R]:
        taken = list(islice(items, limit + 1 if limit else None))
        shown, is_cut = taken[: limit or None], 0 < limit < len(taken)
        self.show({name: shown, "truncated": is_cut}, lambda _: for_people(shown))
        if is_cut and not self.as_json:
            terminal.warn(f"These are the first {limit}. For all, pass --limit 0.")
        return shown


def connected(command: Callable[Concatenate[Session, ...], None]) -> Callable[..., None]:
    """Swaps the command's first parameter for the fields of a `Session`, as options."""
    shared = inspect.signature(Session).parameters
    own = list(inspect.signature(command).parameters.values())[1:]

    def run(**given: Any) -> None:
        command(Session(**{name: given.pop(name) for name in shared}), **given)

    options = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in shared.values()]
    run.__signature__ = inspect.Signature([*own, *options])  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in (*own, *options)}
    run.__name__, run.__doc__ = command.__name__, command.__doc__
    return run
