"""How a relationship stands: a small state machine, moved by what the notes say of the two."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

import regex

from mindcairn.domain.entities import Entity
from mindcairn.domain.extraction import layout, stance
from mindcairn.domain.extraction.rules import MAX_SENTENCE_LENGTH
from mindcairn.domain.names import fold
from mindcairn.domain.notes import DEFAULT_USER, Note
from mindcairn.domain.patterns import on_first_use

State = Literal["neutral", "close", "strained", "reconciled", "ended"]
_Event = Literal["warmth", "quarrel", "repair", "parting"]

_CUES: dict[_Event, str] = {
    "warmth": r"\b(?:loves? (?:me|him|her)|trusts?|grateful|thankful|proud of|close to|closer"
    r"|best friends?|(?:great|good|lovely|wonderful) time|(?:helped|supported) me"
    r"|get(?:s|ting)? along)\b|信任|感谢|感激|很开心|很亲近|关系很好|最好的朋友|帮了我",
    "quarrel": r"\b(?:argu(?:ed|ing|ment)|fought|(?:a|big|huge|bad) fight|fighting with|fell out"
    r"|quarrell?ed|(?:angry|upset|annoyed|furious|mad) (?:with|at)|betrayed|lied to|yelled at"
    r"|not (?:speaking|talking) to)\b|吵架|吵了|争吵|冷战|闹翻|闹矛盾|生.{1,6}的气|背叛|骗了我",
    "repair": r"\b(?:made up(?= with|\W*$| after| again| today| yesterday)|reconciled|apologi[sz]ed"
    r"|forg[ai]ven?|patched things up|back together|friends again)\b"
    r"|和好(?!朋友)|和解|道歉|道了歉|原谅|复合",
    "parting": r"\b(?:broke(?:n)? up|split up|divorced|cut ties|no longer friends)\b"
    r"|分手|离婚|绝交|断绝",
}
_PATTERNS = {event: on_first_use(cues) for event, cues in _CUES.items()}
# What stands just before a cue, in its clause, and means that it has not happened.
_UNDOING = on_first_use(
    r"(?:\b(?:not|never|no|without|will|would|should|nearly|almost"
    r"|(?:want|need|going|refuse)\w* to)|n['’]t)(?: \w+){0,2} $|(?:没|不|未|别|想|差点)[^，,]{0,6}$"
)
_FIRST_PERSON = on_first_use(r"\b(?:i|me|we|us)\b|我")
_CLAUSE_BREAK = on_first_use(r"[;；]|\bbut\b|\bwhile\b|但是|不过|可是")
_REFERS_BACK = on_first_use(r"\b(?:we|he|she|him|her|they)\b|我们|他|她")


@dataclass(frozen=True, slots=True)
class Turn:
    """A change of state, and the words that brought it."""

    state: State
    note: Note
    quote: str


def turns(one: Entity, others: Iterable[Entity], notes: Iterable[Note]) -> dict[Entity, list[Turn]]:
    """`notes` are in the order that they occurred."""
    found: dict[Entity, list[Turn]] = {other: [] for other in others}
    for note in notes:
        # Few sentences hold a cue, so they are picked out once for all the others.
        telling = _telling_sentences(note.content)
        for other, changes in found.items() if telling else ():
            for event, quote in _events(one, other, note, telling):
                state = changes[-1].state if changes else "neutral"
                if (after := _after(state, event)) != state:
                    changes.append(Turn(after, note, quote))
    return found


def _telling_sentences(text: str) -> list[str]:
    if not _has_cue(text):
        return []
    paragraphs = (layout.sentences(line.text) for line in layout.lines(text))
    asserted = (sentence for each in paragraphs for sentence in stance.asserted(each))
    return [each for each in asserted if len(each) <= MAX_SENTENCE_LENGTH and _has_cue(each)]


def _has_cue(text: str) -> bool:
    folded = fold(text)
    return any(pattern.search(folded) for pattern in _PATTERNS.values())


def _after(state: State, event: _Event) -> State:
    match event, state:
        case "parting", _:
            return "ended"
        case "repair", "strained" | "ended":
            return "reconciled"
        case "quarrel", "neutral" | "close" | "reconciled":
            return "strained"
        case "warmth", "strained":
            return "reconciled"
        case "warmth", "neutral" | "reconciled":
            return "close"
    return state


def _events(
    one: Entity, other: Entity, note: Note, sentences: Iterable[str]
) -> Iterator[tuple[_Event, str]]:
    speaker = fold(note.speaker or DEFAULT_USER) if note.role in (None, "user") else ""
    # Whichever of the two is speaking need only say "I". The rest must be named.
    named = [each for each in (one, other) if speaker not in map(fold, each.all_names)]
    for sentence in sentences if named else ():
        is_about_both = False
        for clause in _CLAUSE_BREAK.split(fold(sentence)):
            has_speaker = len(named) == 2 or _FIRST_PERSON.search(clause)
            is_about_both = bool(
                (has_speaker and all(_mentions(clause, each) for each in named))
                or (is_about_both and _REFERS_BACK.search(clause))
            )
            if is_about_both:
                yield from ((event, sentence) for event in _cues_in(clause))


def _cues_in(clause: str) -> list[_Event]:
    found = [
        (match.start(), event)
        for event, pattern in _PATTERNS.items()
        for match in pattern.finditer(clause)
        if not _UNDOING.search(clause[: match.start()])
    ]
    events = [event for _, event in sorted(found)]
    # "We made up after our fight" names the quarrel last, and ends it.
    return sorted(events, key=lambda event: event == "repair")


def _mentions(folded: str, entity: Entity) -> bool:
    """By a name that stands whole, and is not the owner of something else: "Bo's dog"."""
    names = "|".join(regex.escape(fold(name)) for name in entity.all_names)
    pattern = rf"(?<![\p{{Latin}}\d])(?:{names})(?![\p{{Latin}}\d]|['’]s\b|的(?!气))"
    return regex.search(pattern, folded) is not None
