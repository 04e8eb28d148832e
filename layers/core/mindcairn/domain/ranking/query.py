"""A query as the words that it looks for. It is always plain text, never syntax."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

from mindcairn.domain import wording
from mindcairn.domain.ranking.calendar import Dates, dates_in, without_relative_dates
from mindcairn.domain.text import Word, number_runs, terms, words

MAX_WORDS = 64
_MAX_TERMS = 128
IDENTIFIER = re.compile(r"[A-Za-z][-_#]?\d|[A-Za-z]_[A-Za-z]|[a-z][A-Z]|\d\.\d+\.\d")
# As speakers' names these are too common to be taken for anyone in particular.
ROLES = frozenset({"user", "assistant", "tool", "system", "agent"})
_THE_USER = re.compile(r"\bthe user(['’]s)?\b(?! (?:table|service|interface|id)\b)", re.IGNORECASE)
# Words that ask for an answer, and are no part of it.
_ASKING = frozenset(
    terms(
        "tell told say said know known remember recall explain describe summarise summarize "
        "mention show find give list please anything everything something information us "
        "myself happen name discuss talk conversation"
    )
)


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    """Without the names of speakers, which say whose turn to prefer and not what it is about."""
    meaning: str
    """What is embedded: in the first person, as the speaker who is asked about would answer."""
    keywords: tuple[Word, ...]
    """Distinct, and without stop words unless there is nothing else."""
    terms: tuple[str, ...]
    phrase: tuple[str, ...]
    speakers: tuple[frozenset[str], ...] = ()
    """The terms of each speaker who is named."""
    identifiers: tuple[frozenset[str], ...] = ()
    """The terms of each word like QX-7741, which is only found if all of it is."""
    dates: Dates = ()
    as_asked: str = ""

    @classmethod
    def of(cls, text: str, speakers: Iterable[str] = ()) -> Self:
        undated = without_relative_dates(text)
        bare, meaning, named = _without(undated if words(undated) else text, speakers)
        written = words(bare)
        runs = [Word(run, (run,)) for run in number_runs(bare)]
        distinct = {word.whole: word for word in (*(_meaningful(written) or written), *runs)}
        keywords = tuple(distinct.values())[:MAX_WORDS]
        marked = [piece for piece in bare.split()[:MAX_WORDS] if IDENTIFIER.search(piece)]
        return cls(
            text=bare,
            meaning=_THE_USER.sub(_first_person, meaning),
            keywords=keywords,
            terms=tuple({term: None for word in keywords for term in word.terms})[:_MAX_TERMS],
            phrase=tuple(part for word in written for part in word.parts),
            speakers=tuple({frozenset(terms(name)): None for name in named}),
            identifiers=tuple(map(_identifier, marked)),
            dates=dates_in(text),
            as_asked=text,
        )

    @property
    def index_terms(self) -> tuple[str, ...]:
        named = sorted(term for speaker in self.speakers for term in speaker)
        return tuple(dict.fromkeys((*self.terms, *named[:_MAX_TERMS])))

    @property
    def is_personal(self) -> bool:
        """Whether it is about the asker, or about a speaker whom it names."""
        return wording.is_first_person(self.meaning)

    @property
    def is_about_asker(self) -> bool:
        return self.is_personal and not self.speakers

    @property
    def has_no_subject(self) -> bool:
        """As in "What do you know about me?"."""
        return not self.dates and all(map(only_asks, words(self.meaning)))


def is_small_talk(text: str) -> bool:
    if not all(word.is_stop_word for word in words(wording.without_pleasantries(text))):
        return False
    return not (wording.asks(text) and Query.of(text).is_personal)


def only_asks(word: Word) -> bool:
    return word.is_stop_word or word.whole in _ASKING


def _meaningful(written: list[Word]) -> list[Word]:
    return [word for word in written if not word.is_stop_word]


def _identifier(piece: str) -> frozenset[str]:
    """A version is the same with or without the letters before it."""
    runs = [run for run in number_runs(piece) if run.count(".") > 1]
    return frozenset(runs or (*(word.whole for word in words(piece)), *number_runs(piece)))


def _first_person(name: re.Match[str]) -> str:
    return "my" if name[1] else "I"


def _without(text: str, speakers: Iterable[str]) -> tuple[str, str, list[str]]:
    """The text without the speakers' names, the text with "I" for them, and those names."""
    bare, voiced, named = text, text, []
    for name, spelling in _spellings(speakers, text):
        pattern = re.compile(rf"(?<![\w-]){spelling}(['’]s)?(?![\w-])", re.IGNORECASE)
        bare, count = pattern.subn(" ", bare)
        voiced = pattern.sub(_first_person, voiced)
        named += [name] if count and name not in named else []
    if named and all(map(only_asks, words(bare))):  # "Tell me about Ana" is about nothing else.
        return " ".join(named), " ".join(named), named
    return " ".join(bare.split()) if named else text, voiced, named


def _spellings(speakers: Iterable[str], text: str) -> Iterator[tuple[str, str]]:
    """Patterns for those whom the text may name: in full, or by a first name that is unique."""
    names = sorted(set(speakers), key=lambda name: (-len(name), name))
    first_names, lowered = Counter(name.partition(" ")[0] for name in names), text.lower()
    for name in names:
        if name.lower() in lowered and name.lower() not in ROLES and _meaningful(words(name)):
            yield name, re.escape(name)
    for name in names:
        first = name.partition(" ")[0]
        is_theirs = first != name and first_names[first] == 1 and first.istitle()
        if is_theirs and first in text and first.lower() not in ROLES and _meaningful(words(first)):
            yield name, rf"(?-i:{re.escape(first)}(?! [A-Z]))"
