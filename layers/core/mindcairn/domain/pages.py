"""A page of a document or a vault: its title and properties, its passages and their headings."""

import json
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import PurePosixPath
from typing import Any, NamedTuple, Self
from urllib.parse import unquote

from mindcairn.domain.notes import Note

ORIGIN = "vault:"  # Begins the source of what a folder's sync stores.
LINKS_TO = "links_to"

_PASSAGE_BYTES = 1000
_LEAST_BYTES = 250
_HEADING_CHARACTERS = 200
_BLOCK = re.compile(
    r"^ {0,3}(?P<fence>`{3,}+|~{3,}+)(?s:.*?)(?:^ {0,3}(?P=fence)[`~]*[ \t]*$|\Z)"
    r"|^(?P<level>#{1,6})[ \t]+(?P<heading>.+)"
    r"|(?:\A|(?<=\n\n))(?P<underlined>\S.{0,200})\n(?P<line>={3,}|-{3,})[ \t]*$"
    r"|(?<=\n)(?P<gap>)(?=[ \t]*\n)",
    re.MULTILINE,
)
_LINK = re.compile(
    r"\[\[(?P<wiki>[^\[\]\n]+)\]\]"
    r"|\[[^\[\]\n]*\]\(<?(?P<file>[^():#\n]+\.md)(?:#[^()\n]*)?>?\)"
)


@dataclass(frozen=True, slots=True)
class Page:
    """What the importer says of a note's page, in the note's metadata."""

    title: str
    file_name: str
    aliases: tuple[str, ...] = ()
    properties: str = ""
    heading: str = ""
    """The one that stands over the note's first words."""
    number: int | None = None

    @classmethod
    def of(cls, note: Note) -> Self | None:
        if not (note.metadata and note.source and note.source.startswith(ORIGIN)):
            return None
        given = json.loads(note.metadata)

        def field(name: str, kind: type) -> Any:
            return given[name] if type(given.get(name)) is kind else kind()

        if not (title := field("title", str)):
            return None
        aliases = tuple(map(str, field("aliases", list)))
        own = (field("properties", str), field("heading", str), field("page", int) or None)
        return cls(title, PurePosixPath(note.source).stem, aliases, *own)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((self.title, *self.aliases, self.file_name)))


def text_of(note: Note) -> str:
    """All that is searched and shown of a note. A page's properties follow its words."""
    page = Page.of(note)
    return f"{note.content}\n\n{page.properties}" if page and page.properties else note.content


class Section(NamedTuple):
    start: int
    end: int
    heading: str


def sections(text: str, under: str = "") -> list[Section]:
    """Runs of paragraphs under one heading. Their own words decide where most runs end, so an edit
    leaves the others as they were."""
    runs: list[Section] = []
    is_open = has_prose = False
    for block, is_heading in _blocks(text, under):
        words = text[block.start : block.end].strip().encode()
        held = len(text[runs[-1].start : block.start].encode()) if runs else 0
        ends_run = is_heading or not is_open or held + len(words) > _PASSAGE_BYTES
        if not runs or (has_prose and ends_run):
            runs.append(block)
            held, has_prose = 0, False
        runs[-1] = block._replace(start=runs[-1].start)
        has_prose |= bool(words) and not is_heading
        is_open = (
            held + len(words) < _LEAST_BYTES or zlib.crc32(words) % 3 > 0 or words.endswith(b":")
        )
    return runs


def _blocks(text: str, under: str) -> Iterator[tuple[Section, bool]]:
    """Each paragraph, block of code and heading, with whether it is a heading."""
    headings = {0: under} if under else {}
    found = {match.start(): match for match in _BLOCK.finditer(text)}
    cuts = {0, len(text), *found, *(match.end() for match in found.values())}
    for start, end in pairwise(sorted(cuts)):
        match = found.get(start)
        if name := match and (match["heading"] or match["underlined"]):
            level = len(match["level"] or "") or 1 + match["line"].startswith("-")
            above = {at: each for at, each in headings.items() if 0 < at < level}
            headings = above | {level: name.strip(" \t#*`")[:_HEADING_CHARACTERS]}
        if text[start:end].strip():
            yield Section(start, end, " > ".join(headings.values())), bool(name)


@lru_cache(maxsize=32)  # A page is asked again for its ids, its passages and each citation.
def note_sections(content: str, under: str) -> Sequence[Section]:
    """`sections`, of a text no longer than a note."""
    return tuple(sections(content, under))


def heading_at(note: Note, page: Page, offset: int) -> str:
    """Properties have none."""
    before = [each for each in note_sections(note.content, page.heading) if each.start <= offset]
    return before[-1].heading if before and offset < len(note.content) else ""


class Link(NamedTuple):
    start: int
    end: int
    target: str
    """A page's name or path, without a heading or a suffix. Empty within the same page."""

    @property
    def name(self) -> str:
        return self.target.rpartition("/")[2]


def wiki_target(link: str) -> str:
    """Of what stands between a wiki link's brackets."""
    return re.split(r"\\?\||#", link)[0].strip().removesuffix(".md")


def links_in(text: str) -> Iterator[Link]:
    for match in _LINK.finditer(text):
        if match["wiki"]:
            yield Link(*match.span(), wiki_target(match["wiki"]))
        else:
            yield Link(*match.span(), unquote(match["file"]).strip().removesuffix(".md"))
