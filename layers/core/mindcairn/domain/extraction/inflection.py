"""The regular forms of an English verb."""

import regex

_THIRD_PERSON = {"be": "is", "have": "has", "do": "does", "go": "goes"}
# The usual rule would take a letter too many or too few from these.
_BASE = {third: base for base, third in _THIRD_PERSON.items()} | {
    "aliases": "alias",
    "caches": "cache",
    "focuses": "focus",
}


def third_person(verb: str) -> str:
    if verb in _THIRD_PERSON:
        return _THIRD_PERSON[verb]
    if regex.search(r"[^aeiou]y$", verb):
        return verb[:-1] + "ies"
    return verb + ("es" if verb.endswith(("s", "x", "z", "ch", "sh")) else "s")


def base_of(word: str) -> str | None:
    """`rely` for `relies`; None if the word does not look like a third person."""
    if word in _BASE:
        return _BASE[word]
    if not regex.search(r"\w[^sui]s$", word) or word == "was":
        return None
    if regex.search(r"\w\wies$", word):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "zzes", "ches", "shes")) else word[:-1]


def suffixed(verb: str, suffix: str) -> set[str]:
    """The spellings that `verb` may have with -ed or -ing; a wrong one is no word, so harmless."""
    if verb.endswith("e"):
        return {verb[:-1] + suffix, verb + suffix}
    if suffix == "ed" and regex.search(r"[^aeiou]y$", verb):
        return {verb[:-1] + "ied"}
    return {verb + suffix, verb + verb[-1] + suffix}
