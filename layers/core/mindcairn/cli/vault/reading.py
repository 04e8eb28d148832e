"""What a page says: its entity, its facts and its text."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import regex
from markdown_it import MarkdownIt

from mindcairn.cli.formats.checking import check
from mindcairn.cli.formats.files import Entry, Json, Problem, by_plain_key
from mindcairn.cli.formats.values import instant, items, label
from mindcairn.cli.vault.pages import Page, Vault, stem
from mindcairn.domain import limits
from mindcairn.domain.names import fold
from mindcairn.domain.notes import chunks

LINKS_TO = "links_to"
RELATION = "rel_"
SUMMARY_START, SUMMARY_END = "<!-- mindcairn:summary -->", "<!-- /mindcairn:summary -->"

_SUMMARY = re.compile(f"^{SUMMARY_START}$.*?^{SUMMARY_END}$", re.DOTALL | re.MULTILINE)
_LINK = re.compile(r"\[\[([^\[\]\n]+)\]\]")
# To `regex`, unlike `re`, the vowel signs of Hindi or Thai are part of a word.
_TAG = regex.compile(r"(?<!\S)#([\w/-]*[^\W\d][\w/-]*)")
_ATTACHMENT = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|avif|bmp|pdf|mp[34]|wav|mov|canvas)$", re.I)
_NOTE_FIELDS = ("speaker", "role", "conversation")
# Without joining, an escaped bracket stays a token apart and so makes no link.
_MARKDOWN = MarkdownIt("commonmark").disable(["text_join", "emphasis", "reference"])


@dataclass(frozen=True)
class Said:
    entity: Json | None
    facts: list[Json]
    notes: list[Json]

    @property
    def lines(self) -> list[Json]:
        return [*filter(None, [self.entity]), *self.facts, *self.notes]

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.lines, sort_keys=True).encode()).hexdigest()[:32]


class Titles:
    """Where wiki links lead. Only pages that may leave the machine lend their titles."""

    def __init__(self, pages: Sequence[Page]) -> None:
        by_name = {fold(stem(page.path)): page.title for page in reversed(pages)}
        self._titles = by_name | {fold(page.path.rpartition(".")[0]): page.title for page in pages}
        self._taken = {fold(page.title) for page in pages}

    def __contains__(self, name: str) -> bool:
        return fold(name) in self._taken

    def of(self, link: str) -> str | None:
        """None for an attachment, or a heading of the same page."""
        target = re.split(r"\\?\||#", link)[0].strip().removesuffix(".md")
        if not target or _ATTACHMENT.search(target):
            return None
        name = target.rpartition("/")[2]
        return self._titles.get(fold(target)) or self._titles.get(fold(name)) or name or None


def understand(
    vault: Vault, space: Json | None, defaults: Callable[[Json], Json]
) -> dict[str, Said]:
    """What each page says, if all of it is sound."""
    titles, problems, pages = Titles(vault.pages), list(vault.problems), {}
    for page in vault.pages:
        try:
            said = said_by(page, titles)
        except ValueError as error:
            problems.append(Problem(page.path, str(error)))
            continue
        entity = said.entity and defaults(said.entity)
        pages[page.path] = Said(entity, [*map(defaults, said.facts)], [*map(defaults, said.notes)])
    entries = (Entry(path, line) for path, said in pages.items() for line in said.lines)
    check(chain(problems, entries), space)
    return pages


def said_by(page: Page, titles: Titles) -> Said:
    fields = page.fields
    layers = fields.get("scope", fields.get("layers"))
    scope = {} if layers is None else {"scope": items(layers, r",\s")}
    if fields.get("mindcairn") == "note" and (quoted := _fenced(page.body)) is not None:
        notes = _notes(quoted, fields, _strings(fields.get("tags")))
        return Said(None, [], [scope | note for note in notes])
    body = _SUMMARY.sub("", page.body).strip()
    prose = list(_prose(body))
    tags = [tag.lstrip("#") for tag in items(fields.get("tags", fields.get("tag")), r",\s")]
    tags += [tag for text in prose for tag in _TAG.findall(text)]
    subject = {"name": page.title} | ({"iri": fields["iri"]} if fields.get("iri") else {})
    links = filter(None, (titles.of(link) for text in prose for link in _LINK.findall(text)))
    others = {fold(name): name for name in links if fold(name) != fold(page.title)}
    facts = [*_relations(page, titles), *({"p": LINKS_TO, "o": name} for name in others.values())]
    return Said(
        {"type": "entity", **subject, **scope, **_description(fields, titles)},
        [{"type": "fact", "s": subject, **scope, **fact} for fact in facts],
        [scope | note for note in _notes(body, fields, tags)],
    )


def _description(fields: Json, titles: Titles) -> Json:
    """A page keeps its name, whichever other page claims that as an alias."""
    aliases = items(fields.get("aliases", fields.get("alias")))
    types = filter(None, map(label, items(fields.get("type"))))
    return {
        "kind": "Element" if not fields.get("iri") else None,
        "labels": list(dict.fromkeys([*items(fields.get("labels")), *types])),
        "aliases": [alias for alias in aliases if alias not in titles],
    }


def _relations(page: Page, titles: Titles) -> Iterator[Json]:
    for name, value in page.properties.items():
        if name.casefold().startswith(RELATION):
            for object_ in _objects(value, titles):
                yield {"p": name[len(RELATION) :], **object_}


def _objects(value: Any, titles: Titles, depth: int = 0) -> Iterator[Json]:
    if isinstance(value, list):
        for item in value:
            yield from _objects(item, titles, depth + 1)
    elif isinstance(value, dict):
        yield _qualified(by_plain_key(value), titles)
    else:
        # To YAML, a link without quotes is a list within a list.
        links = _LINK.findall(value) or ([value] if depth > 1 else [])
        names = map(titles.of, links) if links else [value.strip()]
        yield from ({"o": name} for name in names if name)


def _qualified(fields: Json, titles: Titles) -> Json:
    if "value" in fields:
        fact: Json = {"o": {"value": fields["value"], "datatype": fields.get("datatype")}}
    elif "iri" in fields:
        fact = {"o": {"iri": fields["iri"], "name": fields.get("name")}}
    elif (linked := next(_objects(fields.get("link", ""), titles), None)) is not None:
        fact = linked
    else:
        raise ValueError("a relationship that is spelled out needs a link or a value.")
    if bounds := {name: instant(fields[name]) for name in ("from", "to") if fields.get(name)}:
        fact["effective"] = bounds
    if fields.get("predicate"):
        fact["p"] = {"iri": fields["predicate"]}
    if "scope" in fields:
        fact["scope"] = items(fields["scope"], r",\s")
    return fact | ({"spike": fields["spike"]} if fields.get("spike") else {})


def _notes(text: str, fields: Json, tags: list[str]) -> list[Json]:
    note: Json = {"type": "note", "tags": list(dict.fromkeys(filter(None, tags)))}
    note |= {
        name: fields[name] for name in _NOTE_FIELDS if fields.get("mindcairn") and name in fields
    }
    if lane := fields.get("lane"):
        note["lane"] = str(lane).strip().casefold()
    date = fields.get("date") or fields.get("created")
    if isinstance(date, str) and not re.match(r"<%|\{\{", date):  # A template's has no value yet.
        note["occurredAt"] = instant(date)
    return [note | {"content": part} for part in chunks(text, limits.NOTE_BYTES)]


def _strings(value: Any) -> list[str]:
    return value if isinstance(value, list) else items(value)


def _prose(body: str) -> Iterator[str]:
    """The text outside code and HTML, where links and tags count."""
    for block in _MARKDOWN.parse(body):
        yield from (token.content for token in block.children or () if token.type == "text")


def _fenced(body: str) -> str | None:
    """The text of an exported note, unless someone has written around it."""
    match = re.fullmatch(r"\s*(`{3,})text\n(.*)\n\1\s*", body, re.DOTALL)
    return match[2] if match else None
