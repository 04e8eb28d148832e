"""The marker lists of `markers/`, and a space's additions to them."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, Literal

import regex

Language = Literal["en", "zh"]


@dataclass(frozen=True)
class Marker:
    predicate: str
    is_inverse: bool = False  # "is owned by" names the object first
    is_change: bool = False  # "moved to" says when something began, not how long it held


@dataclass(frozen=True, eq=False)
class Lexicon:
    """Phrases that signal a predicate, by where they stand."""

    verbs: Mapping[str, Marker]  # Orion DEPENDS ON Kafka
    nouns: Mapping[str, Marker]  # Orion's OWNER is Ines; OWNER: Ines
    openings: Mapping[str, Marker]  # REMIND ME TO call Bo
    added: Mapping[str, Marker]  # a space's own, which may stand in any of these places

    def noun(self, phrase: str) -> Marker | None:
        return self.nouns.get(phrase) or self.nouns.get(phrase.removesuffix("s"))


def language_of(text: str) -> Language:
    """Chinese if it has a Chinese word that is more than a name in an English sentence."""
    han = len(regex.findall(r"\p{Han}", text))
    return "zh" if han and han >= len(regex.findall(r"\b[a-z]+ ", text)) * 3 else "en"


def lexicon(language: Language, extra_markers: Mapping[str, Sequence[str]]) -> Lexicon:
    added = [
        (phrase, predicate)
        for predicate, phrases in extra_markers.items()
        for phrase in (" ".join(raw.casefold().split()).strip(":： ") for raw in phrases)
        if phrase and language_of(phrase) == language
    ]
    return _lexicon(language, tuple(added))


@cache
def word_list(language: Language, name: str) -> frozenset[str]:
    """A list is an array of phrases, or one string of words."""
    entry = _file(language)["words"][name]
    return frozenset(entry.split() if isinstance(entry, str) else entry)


def any_of(phrases: frozenset[str] | Mapping[str, object]) -> str:
    """A pattern for the longest of these phrases that fits."""
    longest_first = sorted(phrases, key=lambda phrase: (-len(phrase), phrase))
    return f"(?:{'|'.join(map(regex.escape, longest_first))})"


@lru_cache(maxsize=64)
def _lexicon(language: Language, added: tuple[tuple[str, str], ...]) -> Lexicon:
    def table(name: str, **traits: bool) -> dict[str, Marker]:
        rows = _file(language)[name].items()
        return {phrase: Marker(row, **traits) for row, phrases in rows for phrase in phrases}

    return Lexicon(
        verbs=table("verbs")
        | table("inverse_verbs", is_inverse=True)
        | table("changes", is_change=True)
        | table("inverse_changes", is_change=True, is_inverse=True),
        nouns=table("nouns") | table("inverse_nouns", is_inverse=True),
        openings=table("openings"),
        added={phrase: Marker(predicate) for phrase, predicate in added},
    )


@cache
def _file(language: Language) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "markers" / f"{language}.toml").read_text("utf-8"))
