"""Reading an object of the shape that its predicate takes, or nothing if it is unresolved."""

from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile

from mindcairn.domain.extraction.english.names import is_proper, leading_name
from mindcairn.domain.extraction.english.tokens import (
    Token,
    Tokens,
    before,
    begins_with,
    keys,
    spell,
    split,
    without_leading,
    without_trailing,
)
from mindcairn.domain.extraction.inflection import base_of
from mindcairn.domain.extraction.lexicon import word_list
from mindcairn.domain.extraction.vocabulary import Shape
from mindcairn.domain.patterns import on_first_use

_PREPOSITIONS = word_list("en", "prepositions")
_RELATIVES = {"that", "who", "when", "where"}
_CONJUNCTIONS = ("and", "or", "nor")
_OCCUPATION = on_first_use(r"\w{3}(?:ist|ician|grapher|eer|keeper|maker|worker)$")
_ADJECTIVE = on_first_use(r"\w{4}(?:ic|al|ous|ive|ful)$")
_MAX_THING_WORDS, _MAX_TOPIC_WORDS, _MAX_ACTION_WORDS = 5, 8, 24


def objects_of(
    tokens: Tokens, shape: Shape, owner: str | None = None, *, negated: bool = False
) -> list[str]:
    """`owner` is whom "my" means. A denial keeps its qualifier: not using Redis *for sessions*."""
    tokens = trimmed(tokens)
    if shape.is_literal:
        literal = _READERS[shape](tokens)
        return [spell(literal)] if literal else []
    if shape is Shape.THING and negated:
        shape = Shape.TOPIC
    if "or" in keys(before(tokens, {","})) and not negated:
        return []
    entities = [_READERS[shape](trimmed(item)) for item in _items(tokens, shape)]
    # What follows an unreadable item may be a part of it: "how you calm my body and mind".
    names = (_owned(entity, owner) for entity in takewhile(bool, entities))
    return [name for name in names if name]


def trimmed(tokens: Tokens) -> Tokens:
    tokens = without_trailing(tokens, "afterthoughts")
    is_filler = bool(tokens) and tokens[-1].is_adverb and not _ends_with_manner(tokens)
    return trimmed(tokens[:-1]) if is_filler else tokens


def _ends_with_manner(tokens: Tokens) -> bool:
    """The adverb is the point of "work remotely", but no part of the name in "Redis locally"."""
    if len(tokens) < 2 or not tokens[-1].is_in("manners"):
        return False
    return any(
        token.is_in("actions") or _is_gerund(token) for token in tokens if token.text.islower()
    )


def _items(tokens: Tokens, shape: Shape) -> list[Tokens]:
    """The members of "a, b and c"."""
    tokens = _without_remark(tokens)
    items = split(tokens, ",", *_CONJUNCTIONS)
    if len(items) < 2:
        return items
    if shape is Shape.TOPIC and _is_one_topic(items):
        return [tokens]
    if tokens[0].key == "the" and "it" in keys(items[-1]):
        return []  # the freedom and calm it brings
    for at, item in enumerate(items[:-1], 1):
        if shape is Shape.THING and any(map(is_proper, item)) and _may_be_verb(items[at][0]):
            return items[:at]  # uses Redis and crashes often
        # In "with Ana and Bo", Bo belongs to the qualifier, unless he has one of his own.
        qualifiers = _PREPOSITIONS.intersection(keys(item)) - {"of"}
        if qualifiers and shape is not Shape.TOPIC and qualifiers.isdisjoint(keys(items[at])):
            return items[:at]
    return items


def _may_be_verb(token: Token) -> bool:
    is_inflected = bool(base_of(token.key)) or token.key.endswith("ed")
    is_verb = is_inflected or token.is_in("irregular_past") or token.is_in("actions")
    return is_verb and not is_proper(token) and not token.is_in("technologies")


def _without_remark(tokens: Tokens) -> Tokens:
    """Cuts at the first comma that is not a list's."""
    first, *others = split(tokens, ",") or [[]]
    end = len(first)
    for part in others:
        end += 1 + len(part)
        lead = without_leading(part[part[0].key in _CONJUNCTIONS :], "determiners")
        if not lead or lead[0].is_in("function_words") or lead[0].is_adverb:
            break
        if not set(_CONJUNCTIONS).isdisjoint(keys(part)):
            return tokens[:end]
        if len(part) > 3:
            break
    if others and keys(first[-2:-1]) in (("a",), ("an",)) and others[0][0].text.islower():
        # "A safe, quiet place" goes on after its comma.
        return first if others[0][0].is_in("function_words") else []
    return first


def _is_one_topic(items: list[Tokens]) -> bool:
    first, last = items[0], items[-1]
    if all(_is_gerund(item[0]) for item in items) or all(is_proper(item[0]) for item in items):
        return False
    return (
        f"{first[-1].key} and {last[0].key}" in word_list("en", "pairs")
        or any(_PREPOSITIONS.intersection(keys(item)) for item in items[:-1])
        or (_is_gerund(first[0]) and len(first) > 1)  # baking bread and cakes
        or (bool(_ADJECTIVE.search(first[-1].key)) and len(last) > 1)  # classical and folk music
    )


def _is_gerund(token: Token) -> bool:
    return token.key.endswith("ing")


def _name(tokens: Tokens) -> Tokens:
    tokens = without_leading(tokens, "name_modifiers")
    name = leading_name(tokens)
    rest = tokens[len(name) :]
    if any(token.is_in("technologies") for token in name):
        return []  # "works with Python" names no colleague, nor "moved to Linux" a place
    return name if not rest or rest[0].key in _PREPOSITIONS | {"when", "instead"} else []


def _thing(tokens: Tokens) -> Tokens:
    stops = (_PREPOSITIONS - {"of"}) | _RELATIVES | {"every", "instead", "rather", "using"}
    phrase = _entity(trimmed(before(tokens, stops)))
    inner = [token for token in phrase[1:] if token.key not in ("of", "the", "'s")]
    is_clause = any(token.is_in("function_words") for token in inner)
    is_thing = len(phrase) <= _MAX_THING_WORDS and not spell(phrase).isdigit()
    return phrase if is_thing and not is_clause else []


def _topic(tokens: Tokens) -> Tokens:
    if "than" in keys(tokens):  # Rust more than Go
        tokens = without_trailing(before(tokens, {"than"}), "comparatives")
    to = tokens[: keys(tokens[:1]) == ("to",)]
    phrase = _entity(tokens[len(to) :])
    is_topic = 0 < len(phrase) <= _MAX_TOPIC_WORDS and not begins_with(phrase, "small_talk")
    return [*to, *phrase] if is_topic else []


def _entity(tokens: Tokens) -> Tokens:
    tokens = without_leading(tokens, "determiners")
    if not _is_resolved(tokens) or any(token.is_in("finite_verbs") for token in tokens):
        return []
    opens_badly = tokens[0].is_in("function_words") and tokens[0].key not in ("my", "our")
    head = _head(tokens)
    return [] if opens_badly or tokens[0].is_adverb or not head or _is_vague(head[-1]) else tokens


def _is_vague(token: Token) -> bool:
    return (token.is_in("vague_nouns") or token.is_in("vague_adjectives")) and not is_proper(token)


def _head(tokens: Tokens) -> Tokens:
    """A noun phrase up to its noun."""
    return before(tokens, _PREPOSITIONS | _RELATIVES | {",", "and", "named", "called"})


def _role(tokens: Tokens) -> Tokens:
    phrase = trimmed(_head(without_leading(tokens, "determiners")))
    phrase = [token for token in phrase if not token.key.endswith("-year-old")]
    if len(phrase) > 1 and phrase[-2].is_in("roles") and phrase[-1].key.endswith(("ed", "ing")):
        phrase = phrase[:-1]  # a nurse based in Oslo
    if not _is_resolved(phrase) or len(phrase) > _MAX_THING_WORDS:
        return []
    if any(token.is_in("function_words") or token.is_in("vague_adjectives") for token in phrase):
        return []
    noun = phrase[-1]
    is_kind = noun.is_in("roles") or noun.is_in("traits") or noun.is_in("systems")
    return phrase if is_kind or _OCCUPATION.search(noun.key) else []


def _feeling(tokens: Tokens) -> Tokens:
    tokens = trimmed(before(without_leading(tokens, "degrees"), {","}))
    if not tokens or not tokens[0].is_in("feelings"):
        return []
    is_courtesy = tokens[0].is_in("courtesies")
    size = 1 + (keys(tokens[1:2]) == ("out",))
    if len(tokens) == size:
        return [] if is_courtesy else tokens
    link, cause = tokens[size].key, tokens[size + 1 :]
    if link == "and":
        return tokens if _feeling(cause) else _feeling(tokens[:size])
    if link == "to":
        is_offer = is_courtesy or begins_with(cause, "offers")
        return tokens if _action(cause) and not is_offer else []
    has_cause = link in _PREPOSITIONS or link == "when" or (link == "that" and not is_courtesy)
    return tokens if has_cause and _is_concrete(cause) and len(tokens) <= _MAX_ACTION_WORDS else []


def _action(tokens: Tokens) -> Tokens:
    tokens = trimmed(_without_remark(without_leading(tokens, "adverbs")))
    if not tokens or len(tokens) > _MAX_ACTION_WORDS or begins_with(tokens, "small_talk"):
        return []
    # "Send" alone wants an object; "retire" and "Postgres" do not.
    has_verb = tokens[0].is_in("actions") or tokens[0].is_in("irregular_past")
    head = _head(tokens[1:])
    if tokens[0].is_in("light_verbs") and head and head[-1].is_in("empty_objects"):
        return []  # had a blast at the fair
    return tokens if _is_concrete(tokens[has_verb:]) else []


def _value(tokens: Tokens) -> Tokens:
    tokens = trimmed(before(tokens, {",", "and"}))
    is_remark = any(token.is_in("function_words") or token.is_in("degrees") for token in tokens)
    return (
        tokens if _is_resolved(tokens) and len(tokens) <= _MAX_THING_WORDS and not is_remark else []
    )


def _is_resolved(tokens: Tokens) -> bool:
    """Whether the words stand on their own, with no "it" or "your" that points outside them."""
    if not tokens or tokens[-1].is_in("dangling_words"):
        return False
    return not any(
        token.is_in("pronouns") or (token.key == "<quote>" and not token.is_marked)
        for token in tokens
    )


def _is_concrete(tokens: Tokens) -> bool:
    """Whether a phrase has a word that says something in particular."""
    empty = ("function_words", "vague_nouns", "vague_adjectives", "adverbs", "light_verbs")
    return _is_resolved(tokens) and any(
        token.is_word and not token.date and not any(map(token.is_in, empty)) for token in tokens
    )


def _owned(tokens: Tokens, owner: str | None) -> str | None:
    """An entity is shared by all speakers, so "my dog" has to say whose."""
    if owner is None and not {"my", "our"}.isdisjoint(keys(tokens)):
        return None
    named = [replace(token, text=f"{owner}'s") if token.key == "my" else token for token in tokens]
    return spell(named[tokens[0].key == "our" :])


_READERS: dict[Shape, Callable[[Tokens], Tokens]] = {
    Shape.NAME: _name,
    Shape.THING: _thing,
    Shape.TOPIC: _topic,
    Shape.ROLE: _role,
    Shape.FEELING: _feeling,
    Shape.ACTION: _action,
    Shape.VALUE: _value,
}
