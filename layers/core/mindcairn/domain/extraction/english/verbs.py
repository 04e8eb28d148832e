"""Finding a marker behind its auxiliaries, adverbs and negation: "has not really been using"."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache

from mindcairn.domain.extraction.english.tokens import Tokens, before, keys, tokenize
from mindcairn.domain.extraction.inflection import base_of, suffixed, third_person
from mindcairn.domain.extraction.lexicon import Lexicon, Marker, word_list


class Form(Enum):
    BASE = auto()
    THIRD_PERSON = auto()
    GERUND = auto()
    PAST = auto()
    COMPLEMENT = auto()  # what follows "be": married to
    CHANGE = auto()  # moved to


_AUXILIARIES = {
    "am": "be", "is": "be", "are": "be", "'s": "be", "been": "been", "do": "do", "does": "do",
    "have": "have", "has": "have", "started": "start", "began": "start", "begun": "start",
    "stopped": "stop", "quit": "stop",
}  # fmt: skip
_CHAINS = {
    Form.BASE: {"", "do"},
    Form.THIRD_PERSON: {""},
    Form.GERUND: {"be", "have been", "be been", "start", "have start", "stop", "have stop"},
    Form.PAST: {"", "have"},
    Form.COMPLEMENT: {"be", "have been", "be been"},
    Form.CHANGE: {"", "have"},
}
_DENIALS = ("not", "never", "no", "longer")
_MAX_CHAIN, _MAX_GAP = 7, 4

_Words = tuple[str, ...]
_Table = dict[str, list[tuple[_Words, Form, str, Marker]]]


@dataclass(frozen=True)
class Verb:
    marker: Marker
    phrase: str
    """The marker as its list has it."""
    rest: Tokens
    negated: bool = False
    is_change: bool = False
    is_over: bool = False
    """A state in the past tense, which says nothing of the present."""
    is_plural: bool = False


def verbs_at(tokens: Tokens, lexicon: Lexicon) -> list[Verb]:
    """The readings of the verb that `tokens` begin with, longest marker first."""
    found: list[Verb] = []
    for at, token in enumerate(tokens[:_MAX_CHAIN]):
        for words, form, phrase, marker in _table(lexicon).get(token.key, ()):
            rest = _after(tokens[at + 1 :], words[1:])
            if rest is None:
                continue
            if verb := _verb(keys(tokens[:at]), form, Verb(marker, phrase, rest)):
                found.append(verb)
        if not (token.key in _AUXILIARIES or token.key in _DENIALS or token.is_in("adverbs")):
            break
    return sorted(found, key=lambda verb: len(verb.rest))


def _after(tokens: Tokens, words: _Words) -> Tokens | None:
    """What follows a marker's words. Adverbs may come between them, and a short phrase at "…"."""
    if not words:
        return tokens
    if words[0] == "…" and words[1:]:
        gap = before(tokens, {words[1], "not", "no", "nothing", ","})
        return _after(tokens[len(gap) :], words[1:]) if len(gap) <= _MAX_GAP else None
    if tokens and tokens[0].key == words[0]:
        return _after(tokens[1:], words[1:])
    return _after(tokens[1:], words) if tokens and tokens[0].is_adverb else None


def _verb(lead: _Words, form: Form, verb: Verb) -> Verb | None:
    """The verb as the words that lead up to it inflect it, if they fit its form."""
    chain = [_AUXILIARIES[word] for word in lead if word in _AUXILIARIES]
    if " ".join(chain) not in _CHAINS[form] or ("no" in lead) != ("longer" in lead):
        return None
    is_occasion = form is Form.PAST or (form is Form.GERUND and chain == ["be"])
    if is_occasion and verb.phrase in word_list("en", "habit_verbs"):
        return None
    denials = sum(word in ("not", "never", "no") for word in lead) + ("stop" in chain)
    continues = "have" in chain and ("always" in lead or "for" in keys(verb.rest))
    return replace(
        verb,
        negated=denials % 2 == 1,
        is_change=form is Form.CHANGE or "start" in chain or "stop" in chain,
        is_over=form is Form.PAST and not continues and "never" not in lead,
        is_plural=not {"are", "do", "have"}.isdisjoint(lead) or (form is Form.BASE and not chain),
    )


@lru_cache(maxsize=64)
def _table(lexicon: Lexicon) -> _Table:
    """Every form of every marker, by its first word. A space's own come first, and so win ties."""
    table: _Table = defaultdict(list)
    for phrase, marker in lexicon.added.items():
        for words, form in _added_forms(keys(tokenize(phrase))):
            table[words[0]].append((words, form, "", marker))
    for phrase, marker in lexicon.verbs.items():
        words = tuple(phrase.split())
        for inflected, form in [(words, Form.CHANGE)] if marker.is_change else _forms(words):
            table[inflected[0]].append((inflected, form, phrase, marker))
    return dict(table)


def _forms(words: _Words) -> Iterator[tuple[_Words, Form]]:
    verb, rest = words[0], words[1:]
    if verb == "be" and rest:
        yield rest, Form.COMPLEMENT
    elif verb in ("will", "would", "can", "must", "should"):
        yield words, Form.THIRD_PERSON
    else:
        yield words, Form.BASE
        yield (third_person(verb), *rest), Form.THIRD_PERSON
        for suffix, form in (("ing", Form.GERUND), ("ed", Form.PAST)):
            yield from (((spelling, *rest), form) for spelling in suffixed(verb, suffix))


def _added_forms(words: _Words) -> Iterator[tuple[_Words, Form]]:
    """People write a marker as it comes ("I'm mad about", "feeds into"), so take it every way."""
    if words[:1] in (("i",), ("we",)):
        words = words[1:]
    if not words:
        return
    yield from ((words, form) for form in (Form.THIRD_PERSON, Form.COMPLEMENT, Form.CHANGE))
    base = "be" if words[0] in ("am", "are") else base_of(words[0]) or words[0]
    yield from _forms((base, *words[1:]))
