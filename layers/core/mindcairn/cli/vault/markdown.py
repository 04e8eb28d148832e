"""What a Markdown page says: its entity, its facts and its text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import regex
from markdown_it import MarkdownIt

from mindcairn.cli.formats.files import Json, by_plain_key, plain_key
from mindcairn.cli.formats.values import instant, items, label
from mindcairn.cli.vault.documents import Document
from mindcairn.cli.vault.front_matter import Page, stem
from mindcairn.domain import limits
from mindcairn.domain.names import fold
from mindcairn.domain.notes import chunks
from mindcairn.domain.pages import LINKS_TO, links_in, sections, wiki_target

RELATION = "rel_"
SUMMARY_START, SUMMARY_END = "<!-- mindcairn:summary -->", "<!-- /mindcairn:summary -->"

_SUMMARY = re.compile(f"^{SUMMARY_START}$.*?^{SUMMARY_END}$", re.DOTALL | re.MULTILINE)
_LINK = re.compile(r"\[\[([^\[\]\n]+)\]\]")
# To `regex`, unlike `re`, the vowel signs of Hindi or Thai are part of a word.
_TAG = regex.compile(r"(?<!\S)#([\w/-]*[^\W\d][\w/-]*)")
_ATTACHMENT = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|avif|bmp|pdf|mp[34]|wav|mov|canvas)$", re.I)
# These say how to store a page, and not what it is about.
_STORAGE_FIELDS = {"private", "date", "scope", "layers", "lane", "iri", "mindcairn"}
_NOT_PROPERTIES = _STORAGE_FIELDS | {"title", "tag", "tags"}
_ENTITY_FIELDS = {"alias", "aliases", "labels"}
_PROPERTY_BYTES = limits.METADATA_BYTES // 4
_TEMPLATE = re.compile(r"<%|\{\{")  # It has no value yet.
_NOTE_FIELDS = ("speaker", "role", "conversation")
# Without joining, an escaped bracket stays a token apart and so makes no link.
_MARKDOWN = MarkdownIt("commonmark").disable(["text_join", "emphasis", "reference"])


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
        target = wiki_target(link)
        if not target or _ATTACHMENT.search(target):
            return None
        name = target.rpartition("/")[2]
        return self._titles.get(fold(target)) or self._titles.get(fold(name)) or name or None


def recognised_by(page: Page) -> str:
    """What the page is recognised by: its body or, with none, its properties."""
    properties = {name: value for name, value in page.fields.items() if name != "private"}
    body = _quoted_note(page) or _SUMMARY.sub("", page.body).strip()
    return body or (repr(properties) if properties else "")


def _quoted_note(page: Page) -> str | None:
    return _fenced(page.body) if page.fields.get("mindcairn") == "note" else None


def document_of(page: Page, titles: Titles) -> Document:
    fields = page.fields
    layers = fields.get("scope", fields.get("layers"))
    scope = {} if layers is None else {"scope": items(layers, r",\s")}
    if (quoted := _quoted_note(page)) is not None:
        notes = [scope | note for note in _notes(quoted, fields, _strings(fields.get("tags")))]
        return Document(None, [], notes, recognised_by(page), is_export=True)

    body, is_export = _SUMMARY.sub("", page.body).strip(), SUMMARY_START in page.body
    prose = list(_prose(body))
    properties = {} if is_export else _properties(page)
    tags = [tag.lstrip("#") for tag in items(fields.get("tags", fields.get("tag")), r",\s")]
    tags += [tag for text in prose for tag in _TAG.findall(text)]
    # Properties are searched through a note, so a page with nothing else gets one of its title.
    is_bare = not body and any(plain_key(name) not in _ENTITY_FIELDS for name in properties)
    notes = _notes(page.title if is_bare else body, fields, tags)

    subject = {"name": page.title} | ({"iri": fields["iri"]} if fields.get("iri") else {})
    fact = {"type": "fact", "s": subject, **scope}
    in_prose = _link_facts(page, titles, _wiki_links(prose))
    elsewhere = _link_facts(page, titles, [*_wiki_links(properties.values()), *_file_links(body)])
    described = _description(fields, titles)
    listed = "\n".join(f"{name}: {value}" for name, value in properties.items())
    about = {
        "aliases": [] if is_export else described["aliases"],
        "properties": next(iter(chunks(listed, _PROPERTY_BYTES)), ""),
        "isBare": is_bare,
    }
    return Document(
        {"type": "entity", **subject, **scope, **described},
        [fact | each for each in (*_relations(page, titles), *in_prose.values())],
        [scope | note for note in notes],
        recognised_by(page),
        is_export=is_export,
        links=[fact | each for name, each in elsewhere.items() if name not in in_prose],
        about={name: value for name, value in about.items() if value},
    )


def _wiki_links(texts: Iterable[str]) -> list[str]:
    return [link for text in texts for link in _LINK.findall(text)]


def _link_facts(page: Page, titles: Titles, links: list[str]) -> dict[str, Json]:
    """One for each other page, by its folded name."""
    names = (name for name in map(titles.of, links) if name and fold(name) != fold(page.title))
    return {fold(name): {"p": LINKS_TO, "o": name} for name in names}


def _properties(page: Page) -> dict[str, str]:
    """Those to search, each on one line. A relation is a fact already."""
    return {
        name: spelled
        for name, value in page.properties.items()
        if plain_key(name) not in _NOT_PROPERTIES and not name.casefold().startswith(RELATION)
        if (spelled := _spelled(value))
    }


def _spelled(value: Any, depth: int = 0) -> str:
    if isinstance(value, dict):
        return ", ".join(
            f"{name}: {text}" for name, each in value.items() if (text := _spelled(each))
        )
    if isinstance(value, list):
        return ", ".join(filter(None, (_spelled(each, depth + 1) for each in value)))
    text = " ".join(value.split())
    # To YAML, a link without quotes is a list within a list.
    return "" if _TEMPLATE.match(text) else f"[[{text}]]" if depth > 1 and text else text


def _file_links(body: str) -> Iterator[str]:
    for block in _MARKDOWN.parse(body) if ".md" in body else ():
        targets = (
            str(token.attrs["href"]) for token in block.children or () if token.type == "link_open"
        )
        yield from (link.target for target in targets for link in links_in(f"[]({target})"))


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
    if fields.get("mindcairn"):
        note |= {name: fields[name] for name in _NOTE_FIELDS if name in fields}
    if lane := fields.get("lane"):
        note["lane"] = str(lane).strip().casefold()
    date = fields.get("date") or fields.get("created")
    if isinstance(date, str) and (date := date.strip("[] ")) and not _TEMPLATE.match(date):
        note["occurredAt"] = instant(date)
    return [note | part for part in split(text)]


def split(text: str, **about: Any) -> Iterator[Json]:
    """A text as notes. One that starts within a section is told its heading."""
    runs = sections(text) if len(text.encode()) > limits.NOTE_BYTES else []
    at = 0
    for part in chunks(text, limits.NOTE_BYTES):
        at = text.index(part, at)
        above = [run.heading for run in runs if run.start < at]
        place = about | ({"heading": above[-1]} if above else {})
        metadata = {name: value for name, value in place.items() if value}
        yield {"content": part, **({"metadata": metadata} if metadata else {})}
        at += len(part)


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
