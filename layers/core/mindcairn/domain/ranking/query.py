"""A query as the words that it looks for. It is always plain text, never syntax."""

from dataclasses import dataclass
from typing import Self

from mindcairn.domain.text import Word, words

MAX_WORDS = 64
_MAX_TERMS = 128


@dataclass(frozen=True, slots=True)
class Query:
    keywords: tuple[Word, ...]
    """Distinct, and without stop words unless there is nothing else."""
    phrase: tuple[str, ...]

    @classmethod
    def of(cls, text: str) -> Self:
        written = words(text)
        meaningful = [word for word in written if not word.is_stop_word] or written
        keywords = tuple({word.whole: word for word in meaningful}.values())
        phrase = tuple(part for word in written for part in word.parts)
        return cls(keywords[:MAX_WORDS], phrase)

    @property
    def terms(self) -> tuple[str, ...]:
        return tuple({term: None for word in self.keywords for term in word.terms})[:_MAX_TERMS]
