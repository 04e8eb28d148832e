"""Which of a person's statements bear on every turn, so that no query is needed to find them."""

import re
from collections.abc import Iterable, Sequence
from enum import IntEnum

from mindcairn.domain import wording
from mindcairn.domain.extraction.vocabulary import facet
from mindcairn.domain.text import is_stop_term, terms, words

_STATEMENT_CHARACTERS = 240
_CONSTRAINT_CHARACTERS = 400
_CHAT_CHARACTERS = 500  # A longer turn sets a task, and its "I" is mostly about that task.


class Salience(IntEnum):
    NONE = 0
    PERSONAL = 1
    """Any other short remark of theirs."""
    IDENTITY = 2
    """Who they are, whom and what they have, what they like, and changes to those."""
    CONSTRAINT = 3
    """Diet, and instructions."""
    HEALTH = 4


_HEALTH = re.compile(
    r"allerg|intoleran|anaphyla|epi-?pen|c(?:o?e|œ)liac|diabet|asthma|epilep|pregnan|wheelchair"
    r"|colou?r-?blind|dyslexi|screen reader|\b(?:am|['’]m|is) (?:deaf|blind|disabled|sober)\b"
    r"|diagnosed|chronic|blood pressure|(?:heart|kidney|liver) (?:condition|disease|failure)"
    r"|\b(?:cancer|hiv|copd|arthritis|migraines?|adhd|autis[mt]|bipolar|pacemaker|\d+ ?mg)\b"
    r"|medication|insulin|过敏|アレルギー",
    re.IGNORECASE,
)
_DIET = re.compile(
    r"vegan|vegetari|pesc[ae]tari|halal|kosher|(?:gluten|dairy|nut)[ -]free|dietary"
    r"|\b(?:can['’]?t|cannot|don['’]?t|do not|never) (?:eat|drink|have any)\b",
    re.IGNORECASE,
)
_LANGUAGE = (
    "(?:english|german|french|spanish|italian|portuguese|dutch|polish|russian|turkish|arabic|hindi"
    "|chinese|japanese|korean)"
)
_STOP = "stop (?:using|calling|suggesting|recommending|mentioning|answering|replying|responding)"
_INSTRUCTION = re.compile(
    r"(?:^|[.!;:,]\s+)(?:(?:please|pls|and|also|oh|ok)[ ,]+)*"
    r"(?:always|never(?! mind)|call me|address me|remember that"
    rf"|(?:don['’]?t|do not) (?:ever|use|call|suggest|recommend|mention|send|give)|{_STOP}"
    r"|keep (?:it|things|(?:your |the )?(?:answers|replies|responses))|be (?:brief|concise|direct)"
    r"|(?:answer|reply|respond|talk|speak)(?: to)?(?: me)?(?: only)? (?:in|with|using)"
    rf"|(?:(?:go |switch )?back|switch|stick) to {_LANGUAGE}|{_LANGUAGE},? (?:please|only|again)"
    r"|use (?:metric|imperial|celsius|fahrenheit|(?:british|american) (?:english|spelling)))\b"
    r"|\b(?:from now on|going forward|in (?:the )?future,)|(?<!do )\bi(?:['’]d)? prefer\b",
    re.IGNORECASE,
)
# Most questions that begin so ask for one thing, once.
_LASTING_REQUEST = re.compile(
    r"\b(?:can|could|would|will) you (?:please )?"
    rf"(?:{_STOP}|.*\b(?:from now on|going forward)"
    rf"|(?:(?:answer|reply|respond) in|(?:go|switch) back to|switch to) {_LANGUAGE})\b",
    re.IGNORECASE,
)
_SELF_DESCRIPTION = re.compile(
    r"\b(?:my|our) (?:\w+ )?(?:name|wife|husband|partner|(?:girl|boy)friend|fianc[eé]e?|sons?"
    r"|daughters?|kids?|child(?:ren)?|baby|m[ou]m|mother|dad|father|parents|sisters?|brothers?"
    r"|dog|cat|pet|job|boss|address|phone|e-?mail|birthday|favou?rite|doctor|size)\b"
    r"|\b(?:i['’]?m|i am) (?:an?|from|\d+)\b|\bi (?:have|own|drive) (?:an?|two|three|\d+) "
    r"|\bmy number\b|\b(?-i:I['’]m [A-Z][a-z]+)\b"
    r"|(?<!do )\b(?:i|we) (?:live|work|study|speak|love|hate)\b",
    re.IGNORECASE,
)
_OWN_NEED = re.compile(
    r"\b(?:i['’]?m|i am|i have|i['’]ve got|my)(?: \S+){0,3} "
    r"(?:allerg|diabet|asthma|epilep|pregnan|c(?:o?e|œ)liac|intoleran|vegan\b|vegetarian\b)",
    re.IGNORECASE,
)
_NAME = re.compile(r"(?<=[\w,] )[A-ZÀ-Þ]\w+")
_QUESTION = re.compile(r"(?:[^.!?。？]|[.!](?=\S))*[?？]")
_SUPPOSED = re.compile(r"\W*(?:if|what if|suppose|imagine|say)\b", re.IGNORECASE)
_TO_THE_USER = re.compile(r"\b(?:you|your|any)\b", re.IGNORECASE)


def of_passage(
    text: str, *, note_length: int, is_turn: bool, question: str, claimed: Iterable[str]
) -> Salience:
    """`question` is what it answers, if it is a short answer. `claimed` are its predicates."""
    if len(text) > _CONSTRAINT_CHARACTERS or "```" in text or _SUPPOSED.match(text):
        return Salience.NONE
    is_own = wording.is_first_person(text) or bool(_TO_THE_USER.search(question))
    is_chat = note_length <= _CHAT_CHARACTERS
    stated = text if not wording.asks(text) else _QUESTION.sub("", text).strip()
    if (need := _need(f"{question} {text}")) and (is_own or (is_chat and stated)):
        # A question may only touch on it, and must not crowd out a plain statement.
        is_plain = _OWN_NEED.search(text) or (is_chat and _need(f"{question} {stated}"))
        return need if is_plain else Salience.IDENTITY
    if len(text) > _STATEMENT_CHARACTERS:
        return Salience.NONE
    if is_chat and (_INSTRUCTION.search(stated) or _LASTING_REQUEST.search(text)):
        return Salience.CONSTRAINT
    found = max(map(of_predicate, claimed), default=Salience.NONE)
    is_remark = is_chat and (is_own or is_turn) and _says_something(stated, question)
    is_news = is_remark and note_length <= _STATEMENT_CHARACTERS and wording.tells_of_change(stated)
    if is_news or _SELF_DESCRIPTION.search(text):
        found = max(found, Salience.IDENTITY)
    if not is_chat:
        return Salience.PERSONAL if found >= Salience.IDENTITY else Salience.NONE
    return max(found, Salience.PERSONAL if is_remark else Salience.NONE)


def _says_something(text: str, question: str) -> bool:
    said = [word for word in words(wording.without_pleasantries(text)) if not word.is_stop_word]
    return len(said) >= (1 if question or wording.is_about_oneself(text) else 2)


def of_predicate(name: str) -> Salience:
    is_lasting = facet(name) in ("identity", "preference", "relationship")
    return _need(name) or (Salience.IDENTITY if is_lasting else Salience.PERSONAL)


def of_fact(predicate: str, value: str) -> Salience:
    return max(_need(value), of_predicate(predicate))


def topics(salience: Salience, text: str, objects: Iterable[str]) -> Sequence[str]:
    """The names by which a later remark may refer to a lasting statement: "Rex is gone"."""
    if salience < Salience.IDENTITY:
        return ()
    names = [*_NAME.findall(text), *(each for each in objects if " " not in each)]
    return sorted({term for term in terms(" ".join(names)) if not is_stop_term(term)}) or ()


def _need(text: str) -> Salience:
    if _HEALTH.search(text):
        return Salience.HEALTH
    return Salience.CONSTRAINT if _DIET.search(text) else Salience.NONE
