"""Reads a folder's files. One that cannot be read is skipped, and the rest go in."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from mindcairn.cli.formats.files import TextFile
from mindcairn.cli.vault import converters, markdown
from mindcairn.cli.vault.attachments import linked_files
from mindcairn.cli.vault.converters import CONVERTERS, Converted, Part
from mindcairn.cli.vault.documents import Contents, Document
from mindcairn.cli.vault.folder import Folder
from mindcairn.cli.vault.front_matter import Page, glimpse, read_page, stem
from mindcairn.domain.errors import InvalidInput

_MARKDOWN = (".md", ".markdown")
SUFFIXES = (*_MARKDOWN, ".txt", *CONVERTERS)
_IN_DOUBT = (
    "it may belong to a private page. Fix the page that links to it, or give that link a path."
)


def read_folder(
    folder: Folder, files: Mapping[str, Path], encoding: str | None, advance: Callable[[int], None]
) -> Contents:
    contents, pages, hidden, unread, others = Contents(), [], [], [], {}
    for path, file in files.items():
        try:
            read = _read(path, file, encoding)
        except (ValueError, OSError, InvalidInput) as error:
            read = _glimpse(path, file)
            if not (read.is_private or folder.excludes(path)):
                cause = error.strerror if isinstance(error, OSError) else error
                contents.skipped[path] = str(cause).removeprefix(f"{file}: ")
                unread.append(read)
                continue
        finally:
            advance(1)
        if isinstance(read, Converted):
            others[path] = read
        elif read.is_private or folder.excludes(path):
            contents.hidden[path] = markdown.recognised_by(read)
            hidden.append(read)
        elif file.suffix.lower() in _MARKDOWN:
            pages.append(read)
        else:
            others[path] = Converted([Part(read.body.strip())], read.title)
    _add_pages(contents, pages)

    shared = linked_files(pages if hidden or unread else (), others).surely
    private, doubted = linked_files(hidden, others), linked_files(unread, others)
    for path, converted in others.items():
        document = _document(path, converted)
        if folder.excludes(path) or (path in private.surely and path not in shared):
            contents.hidden[path] = document.text
        elif path not in shared and any(path in each for each in (private.perhaps, *doubted)):
            contents.skipped[path] = _IN_DOUBT
        else:
            contents.documents[path] = document
            contents.warnings += [f"{path}: {converted.warning}"] if converted.warning else []
    return contents


def _glimpse(path: str, file: Path) -> Page:
    if file.suffix.lower() not in CONVERTERS:
        with suppress(OSError), file.open("rb") as raw:
            return glimpse(path, raw.read(converters.TEXT_BYTES))
    return Page(path, {}, "")


def _read(path: str, file: Path, encoding: str | None) -> Page | Converted:
    if file.suffix.lower() in CONVERTERS:
        return converters.convert(file)
    if file.stat().st_size > converters.TEXT_BYTES:
        raise converters.too_large(converters.TEXT_BYTES)
    return read_page(path, "".join(TextFile(file, encoding).lines()))


def _add_pages(contents: Contents, pages: list[Page]) -> None:
    titles = markdown.Titles(pages)
    for page in pages:
        try:
            contents.documents[page.path] = markdown.document_of(page, titles)
        except ValueError as error:
            contents.skipped[page.path] = str(error)


def _document(path: str, converted: Converted) -> Document:
    """It is called by its file's name, as a title within one is often a tool's or a template's."""
    name = stem(path)
    notes = [
        {"type": "note", **note}
        for part in converted.parts
        for note in markdown.split(part.text, heading=part.heading, page=part.page)
    ]
    title = converted.title[:200]
    return Document(
        {"type": "entity", "name": name, "kind": "Element", "labels": [], "aliases": []},
        [],
        notes,
        "\n\n".join(part.text for part in converted.parts),
        about={"aliases": [title]} if title not in ("", name) else {},
    )
