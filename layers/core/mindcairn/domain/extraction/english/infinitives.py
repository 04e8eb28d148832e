"""Wording a goal or a decision so that it reads after its predicate: "wants to learn Rust".

A denial is worded as its opposite is, since the two conflict only over the same object.
"""

from functools import cache

from mindcairn.domain.extraction.english.names import is_proper
from mindcairn.domain.extraction.english.tokens import tokenize
from mindcairn.domain.extraction.inflection import suffixed
from mindcairn.domain.extraction.lexicon import word_list
from mindcairn.domain.extraction.vocabulary import facet


def of_sentence(action: str, predicate: str, marker_phrase: str) -> str:
    """Keeps the sentence's own "to", and makes one for "dream of opening a café"."""
    if not takes_to(predicate):
        return action
    first = tokenize(action)[0]
    is_noun = is_proper(first) or first.is_in("determiners") or first.is_in("manners")
    if marker_phrase.endswith(" to") and not is_noun:  # "agreed to the terms" has no verb
        return f"to {action}"
    verb = _gerunds().get(first.text)
    return f"to {verb}{action.removeprefix(first.text)}" if verb else action


def of_field(value: str, predicate: str) -> str:
    """A field has no "to" to go by, so it has to begin with a known verb and have no other."""
    first, _, rest = value.partition(" ")
    is_clause = any(token.is_in("finite_verbs") for token in tokenize(rest)[:3])
    is_action = first.casefold() in _verbs() and rest and not is_clause
    return f"to {first.casefold()} {rest}" if is_action and takes_to(predicate) else value


def takes_to(predicate: str) -> bool:
    return facet(predicate) in ("goal", "decision")


@cache
def _verbs() -> frozenset[str]:
    return word_list("en", "actions") | word_list("en", "courses")


@cache
def _gerunds() -> dict[str, str]:
    return {gerund: verb for verb in sorted(_verbs()) for gerund in suffixed(verb, "ing")}
