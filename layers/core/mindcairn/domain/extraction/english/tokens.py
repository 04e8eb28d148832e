"""A sentence as tokens. A link, a quotation and a date are one token each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mindcairn.domain.extraction import dates
from mindcairn.domain.extraction.dates import DatePhrase
from mindcairn.domain.extraction.lexicon import word_list
from mindcairn.domain.patterns import on_first_use

_TOKEN = on_first_use(
    r"""(?x)
      \[\[ (?<marked>[^\[\]|\#]++) [^\[\]]*+ \]\] | \[ (?<marked>[^\[\]]++) \] \([^()]*+\)
    | ` (?<marked>[^`]++) ` | (?<!\w) @ (?<marked>\w++(?:[.-]\w++)*+)
    | ["“] (?<quoted>[^"“”]++) ["”] | (?<!\w) ['‘] (?<quoted>(?:[^'‘’]|['’](?=\w))++) ['’]
    | (?:Dr|Mr|Mrs|Ms|Prof|St)\. | \w+(?=n['’]t\b) | n['’]t\b | ['’](?i:s|m|re|ve|ll|d)\b
    | (?:[$€£\#/]|(?<!\S)[.+])? \w++
      (?: (?:[-./@&+]|://|[:,](?=\d)|['’](?=\w{3})) \w++ )*+ (?:\+\+|[\#%])?
    | [^\s*]
    """
)
_EXPANSIONS = {
    "n't": "not", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would",
    "ca": "can", "wo": "will", "im": "i am", "ive": "i have", "dont": "do not",
    "doesnt": "does not", "isnt": "is not", "cant": "can not", "cannot": "can not",
    "wanna": "want to", "gonna": "going to", "gotta": "got to", "&": "and",
}  # fmt: skip
_MAX_TITLE_WORDS = 6


@dataclass(frozen=True, slots=True)
class Token:
    text: str
    key: str
    """Lower case, with contractions spelled out; matches no word list if it is not a plain word."""
    follows_space: bool = True
    is_marked: bool = False
    """Whether the writer marked it as a name, by a link, backticks or quotation marks."""
    date: DatePhrase | None = None

    @property
    def is_word(self) -> bool:
        return any(map(str.isalnum, self.text))

    @property
    def is_adverb(self) -> bool:
        has_suffix = self.key.endswith("ly") and self.text.islower()
        return self.is_in("adverbs") or (has_suffix and not self.is_in("not_adverbs"))

    def is_in(self, list_name: str) -> bool:
        return self.key in word_list("en", list_name)


Tokens = Sequence[Token]


def tokenize(sentence: str) -> list[Token]:
    return list(_tokens(sentence))


def _tokens(sentence: str) -> Iterator[Token]:
    phrases = {phrase.start: phrase for phrase in dates.find(sentence)}
    at = 0
    while match := _TOKEN.search(sentence, at):
        spaced = any(map(str.isspace, sentence[at : match.start()]))
        at = match.end()
        if phrase := phrases.get(match.start()):
            at = phrase.end
            yield Token(phrase.text, "<date>", spaced, date=phrase)
        elif match["marked"]:
            yield Token(match["marked"].strip(), "<name>", spaced, is_marked=True)
        elif quoted := match["quoted"]:
            is_title = len(quoted.split()) <= _MAX_TITLE_WORDS
            yield Token(quoted.strip(" .,!"), "<quote>", spaced, is_marked=is_title)
        else:
            yield from _word(match[0], spaced)


def _word(text: str, spaced: bool) -> Iterator[Token]:
    key = text.casefold().replace("’", "'")
    if text in ("US", "IT", "CA", "IM", "WHO"):
        key = text
    first, _, second = _EXPANSIONS.get(key, key).partition(" ")
    yield Token(text, first, spaced)
    if second:
        yield Token("", second, follows_space=False)


def keys(tokens: Tokens) -> tuple[str, ...]:
    return tuple(token.key for token in tokens)


def spell(tokens: Tokens) -> str:
    return "".join(" " * token.follows_space + token.text for token in tokens).strip()


def split(tokens: Tokens, *separators: str) -> list[Tokens]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.key in separators:
            parts.append([])
        else:
            parts[-1].append(token)
    return [part for part in parts if part]


def before(tokens: Tokens, stops: frozenset[str] | set[str]) -> Tokens:
    """The tokens up to the first stop."""
    return tokens[: next((at for at, token in enumerate(tokens) if token.key in stops), None)]


def after(tokens: Tokens, *phrases: str) -> Tokens:
    """What follows the first of these phrases that the tokens begin with; nothing if none."""
    for words in map(str.split, phrases):
        if keys(tokens[: len(words)]) == tuple(words):
            return tokens[len(words) :]
    return []


def without_denial(tokens: Tokens) -> tuple[Tokens, bool]:
    """What follows "really not quite", and whether there was a "not"."""
    tokens = without_leading(tokens, "adverbs")
    denied = after(tokens, "not", "no longer", "never")
    return without_leading(denied or tokens, "adverbs"), bool(denied)


def begins_with(tokens: Tokens, list_name: str) -> bool:
    phrases = word_list("en", list_name)
    return any(" ".join(keys(tokens[:size])) in phrases for size in range(1, 5))


def without_leading(tokens: Tokens, list_name: str) -> Tokens:
    """Drops punctuation and a list's phrases from the front."""
    while tokens and (size := _listed(tokens, list_name, from_end=False)):
        tokens = tokens[size:]
    return tokens


def without_trailing(tokens: Tokens, list_name: str) -> Tokens:
    while tokens and (size := _listed(tokens, list_name, from_end=True)):
        tokens = tokens[:-size]
    return tokens


def _listed(tokens: Tokens, list_name: str, *, from_end: bool) -> int:
    phrases = word_list("en", list_name)
    for size in range(min(len(tokens), 5), 0, -1):
        if " ".join(keys(tokens[-size:] if from_end else tokens[:size])) in phrases:
            return size
    edge = tokens[-1 if from_end else 0]
    return int(bool(edge.text) and not edge.is_word)
