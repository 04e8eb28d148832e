"""All that commands print goes through here, so that stored text can only ever be text."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

# What a terminal obeys rather than shows: controls other than tab and line feed, and the
# characters that reorder or break a line. Lone surrogates cannot be printed at all.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_UNWRAPPED = 10_000

Cell = str | Text


def inert(words: str) -> str:
    """Spells out the characters that a terminal would act on."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], words.replace("\r\n", "\n"))


def text(words: object, style: str = "") -> Text:
    """For a cell of its own: it may run over several lines."""
    return Text(inert(str(words)), style)


def line(words: object, style: str = "") -> Text:
    """For a place among other words: it cannot begin a line and pose as something else."""
    return Text(inert(str(words)).replace("\n", "\\n"), style)


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(*parts: Cell, stderr: bool = False) -> None:
    """One line, left for the terminal to wrap, so that an id or a key can be copied whole."""
    console(stderr=stderr).print(Text.assemble(*map(_safe, parts)), soft_wrap=True)


def warn(words: str) -> None:
    say(line(words, "yellow"), stderr=True)


def show(block: RenderableType) -> None:
    """Into a pipe nothing is wrapped, so that grep finds what is there."""
    out = console()
    if out.is_terminal:
        out.print(block)
        return
    for row in out.render_lines(block, out.options.update_width(_UNWRAPPED), pad=False):
        print("".join(segment.text for segment in row).rstrip())


def table(headings: Iterable[str], rows: Iterable[Iterable[Cell]], *, empty: str = "") -> None:
    grid = Table(box=None, header_style="dim", pad_edge=False)
    for heading in headings:
        grid.add_column(heading.upper(), overflow="fold", no_wrap=heading == "id")
    for row in rows:
        grid.add_row(*map(_safe, row))
    if grid.row_count:
        show(grid)
    elif empty:
        say(empty)


def fields(values: Mapping[str, object]) -> None:
    """A record, a field to a row."""
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim")
    grid.add_column(overflow="fold")
    for name, value in values.items():
        if name not in ("ok", "detail"):
            grid.add_row(line(name), value if isinstance(value, Text) else text(brief(value)))
    show(grid)


def brief(value: object) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{name}={brief(each)}" for name, each in value.items()) or "-"
    if isinstance(value, list):
        return ", ".join(map(brief, value)) or "-"
    return "-" if value is None else json.dumps(value) if isinstance(value, bool) else str(value)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def print_json(value: object) -> None:
    encoded = json.dumps(value, ensure_ascii=(sys.stdout.encoding or "").lower() != "utf-8")
    print(_ACTIVE.sub(lambda found: f"\\u{ord(found[0]):04x}", encoded))


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Gives a function that says what is being done. Only a terminal is told."""
    with console(stderr=True).status("") as status:
        yield lambda doing: status.update(line(doing))


def _safe(cell: Cell) -> Text:
    return cell if isinstance(cell, Text) else line(cell)
