"""Keeps Python's types out of `--help`."""

from typing import Any

import typer
from typer.core import TyperArgument, TyperGroup, TyperOption


class PlainHelp(TyperGroup):
    """Typer shows a flag as `<bool>`, as if it took a value, and a repeated one as a list."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        _simplify(self)


def _simplify(command: Any) -> None:
    for parameter in command.get_params(typer.Context(command)):
        if isinstance(parameter, TyperOption) and parameter.metavar is None:
            if parameter.is_flag:
                parameter.metavar = ""
            elif parameter.multiple:
                parameter.metavar = "<str>"
        elif isinstance(parameter, TyperArgument) and parameter.nargs != 1:
            # An argument's metavar is its name, and Typer has no setting for its type.
            parameter.display_type_rich = lambda ctx: "<str>..."  # type: ignore[method-assign]
    if isinstance(command, TyperGroup):
        for inner in command.commands.values():
            _simplify(inner)
