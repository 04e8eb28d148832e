"""Finds a vault's files, and tells those that may leave the machine from those that may not."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from os import walk
from pathlib import Path, PurePosixPath
from typing import Any, NoReturn

import yaml
from pathspec import GitIgnoreSpec

from mindcairn.cli.formats.files import Json, Problem, TextFile, by_plain_key
from mindcairn.domain.errors import InvalidInput

_SUFFIXES = (".md", ".markdown")
_OPENING = re.compile(r"\s*---[ \t]*\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$\n?", re.MULTILINE)
_MARKED_PRIVATE = re.compile(r"""^\s*["']?private["']?\s*:\s*["']?(?:true|yes)\b""", re.I | re.M)
# A template's `date: {{date}}` is not YAML, and has no value yet.
_PLACEHOLDER = re.compile(r"^(?!private)([\w-]+:)[ \t]+\{\{.*", re.I | re.M)
_NULL = ("null", "Null", "NULL", "~")
_NO = ("", "false", "no", "off", "0")


@dataclass(frozen=True)
class Page:
    path: str
    properties: dict[str, Any]
    """As written. Every scalar is text, so that `no` and `1.10` stay as they are."""
    body: str

    @property
    def fields(self) -> Json:
        return by_plain_key(self.properties)

    @property
    def title(self) -> str:
        title = self.fields.get("title")
        return title.strip() if isinstance(title, str) and title.strip() else stem(self.path)


@dataclass
class Vault:
    excluded: GitIgnoreSpec
    pages: list[Page] = field(default_factory=list)
    hidden: set[str] = field(default_factory=set)
    """The paths of private and excluded files."""
    problems: list[Problem] = field(default_factory=list)


def stem(path: str) -> str:
    return PurePosixPath(path).stem


def read_vault(folder: Path, excludes: Sequence[str], encoding: str | None) -> Vault:
    vault = Vault(GitIgnoreSpec.from_lines(_pattern(folder, each) for each in excludes))
    for file in _files(folder):
        path = unicodedata.normalize("NFC", file.relative_to(folder).as_posix())
        if is_excluded(vault, path):
            vault.hidden.add(path)
            continue
        try:
            page = _page(path, "".join(TextFile(file, encoding).lines()))
        except ValueError as error:
            vault.problems.append(Problem(path, str(error)))
            continue
        if page is None:
            vault.hidden.add(path)
        else:
            vault.pages.append(page)
    if not (vault.pages or vault.hidden or vault.problems):
        # A drive that is not mounted must not look like a vault whose files were all deleted.
        raise InvalidInput(f"There are no Markdown files in {folder}.")
    return vault


def is_excluded(vault: Vault, path: str) -> bool:
    return vault.excluded.match_file(path.casefold())


def _pattern(folder: Path, exclude: str) -> str:
    """As in .gitignore but without case; a path to something inside the vault does as well."""
    named, root = Path(exclude).expanduser().resolve(), folder.resolve()
    is_path = exclude.startswith(("./", "../", "/", "~")) or Path.cwd() != root
    if is_path and named.exists() and root in named.parents:
        exclude = "/" + re.sub(r"[*?\[\]]", r"\\\g<0>", named.relative_to(root).as_posix())
    return unicodedata.normalize("NFC", exclude.removeprefix("./")).casefold()


def _files(folder: Path) -> list[Path]:
    """Links are not followed: they could lead out of the vault, or into an excluded folder."""

    def fail(error: OSError) -> NoReturn:
        raise error

    found: list[Path] = []
    for parent, folders, names in walk(folder, onerror=fail):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    is_page = (each for each in found if each.suffix.lower() in _SUFFIXES)
    return sorted(each for each in is_page if each.is_file() and not each.is_symlink())


def _page(path: str, text: str) -> Page | None:
    """None if it is private. Where that cannot be told, the file is refused."""
    if (opening := _OPENING.match(text)) is None:
        return Page(path, {}, text)
    closing = _CLOSING.search(text, opening.end())
    matter = text[opening.end() : closing.start() if closing else None]
    if _MARKED_PRIVATE.search(matter):  # However badly the rest is written.
        return None
    properties = closing and _properties(matter, text.count("\n", 0, opening.end()))
    if closing is None or not isinstance(properties, dict):  # Only a rule across the page.
        return Page(path, {}, text)
    page = Page(path, properties, text[closing.end() :])
    return page if str(page.fields.get("private", "")).strip().casefold() in _NO else None


class _Loader(yaml.BaseLoader):
    def construct_scalar(self, node: yaml.ScalarNode) -> Any:
        return "" if not node.style and node.value in _NULL else super().construct_scalar(node)


def _properties(matter: str, lines_before: int) -> Any:
    matter = _PLACEHOLDER.sub(r"\1", matter)
    try:
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(matter)):
            raise ValueError("front matter may not use YAML's *aliases. Put the value in quotes.")
        return yaml.load(matter, _Loader) or {}
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark or error.problem_mark
        number = lines_before + (mark.line if mark else 0) + 1
        raise ValueError(f"line {number}: the front matter is not YAML: {error.problem}.") from None
    except (yaml.YAMLError, RecursionError):
        raise ValueError("the front matter is not YAML.") from None
