"""The predicates that the rules emit, and what follows from a predicate's name."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal

import regex

from mindcairn.domain.extraction.inflection import base_of, third_person
from mindcairn.domain.patterns import on_first_use

Facet = Literal["identity", "preference", "goal", "emotion", "relationship", "decision", "task"]


class Shape(Enum):
    """What may stand as a predicate's object."""

    NAME = auto()  # Ana, Berlin
    THING = auto()  # Kafka, the billing database
    TOPIC = auto()  # jazz, hiking in the rain
    ROLE = auto()  # a nurse
    FEELING = auto()  # anxious about the launch
    ACTION = auto()  # renew the certificate
    VALUE = auto()  # 5432

    @property
    def is_literal(self) -> bool:
        return self not in (Shape.NAME, Shape.THING, Shape.TOPIC)


@dataclass(frozen=True)
class Meaning:
    shape: Shape
    facet: Facet | None = None
    object_labels: tuple[str, ...] = ()


def _each(names: str, meaning: Meaning) -> dict[str, Meaning]:
    return dict.fromkeys(names.split(), meaning)


PREDICATES = {
    **_each("dependsOn uses owns maintains leads worksOn created partOf", Meaning(Shape.THING)),
    **_each("runsOn writtenIn calls readsFrom writesTo connectsTo", Meaning(Shape.THING)),
    **_each("replaces blocks monitors supports onCallFor locatedIn", Meaning(Shape.THING)),
    **_each("hasStatus hasPriority hasVersion hasPort hasUrl hasDeadline", Meaning(Shape.VALUE)),
    **_each("hasBudget hasEnvironment hasChannel hasSla", Meaning(Shape.VALUE)),
    **_each("relatedTo hasContact reviews sponsors", Meaning(Shape.THING)),
    "did": Meaning(Shape.ACTION),
    "isA": Meaning(Shape.ROLE, "identity"),
    **_each("hasName hasAge hasBirthday hasPronouns has", Meaning(Shape.VALUE, "identity")),
    **_each("hasEmail hasPhone hasAddress hasTimeZone", Meaning(Shape.VALUE, "identity")),
    **_each("livesIn comesFrom bornIn", Meaning(Shape.NAME, "identity", ("Place",))),
    **_each("movedTo speaks", Meaning(Shape.NAME, "identity")),
    "worksAt": Meaning(Shape.THING, "identity", ("Organization",)),
    **_each("studiedAt studiesAt", Meaning(Shape.NAME, "identity", ("Organization",))),
    **_each("memberOf studies teaches plays drives allergicTo", Meaning(Shape.THING, "identity")),
    **_each("likes prefers", Meaning(Shape.TOPIC, "preference")),
    **_each("eats drinks", Meaning(Shape.TOPIC, "preference")),
    **_each("wants plans", Meaning(Shape.ACTION, "goal")),
    **_each("learns preparesFor", Meaning(Shape.TOPIC, "goal")),
    "feels": Meaning(Shape.FEELING, "emotion"),
    **_each("fears misses", Meaning(Shape.TOPIC, "emotion")),
    **_each(
        "worksWith reportsTo mentors marriedTo partnerOf friendOf siblingOf parentOf relativeOf"
        " livesWith neighborOf hasDoctor trusts",
        Meaning(Shape.NAME, "relationship", ("Person",)),
    ),
    "manages": Meaning(Shape.THING, "relationship"),
    "hasPet": Meaning(Shape.NAME, "relationship"),
    "decided": Meaning(Shape.ACTION, "decision"),
    "hasTask": Meaning(Shape.ACTION, "task"),
}

_PAIRS = {"likes": "dislikes", "decided": "decidedAgainst", "did": "didNot"}
_OPPOSITES = _PAIRS | {no: yes for yes, no in _PAIRS.items()}
_CAMEL_CASE = on_first_use(r"(?:(doesNot|isNot|not)(?=\p{Lu}|$))?(\p{L}\p{Ll}*)?(.*)", regex.S)


def opposite(predicate: str) -> str | None:
    """The predicate that denies this one, for any camelCase name: `uses` and `doesNotUse`."""
    if predicate in _OPPOSITES:
        return _OPPOSITES[predicate]
    match = _CAMEL_CASE.fullmatch(predicate)
    if not match or not predicate[:1].islower():
        return None
    prefix, head, rest = match.groups("")
    if prefix == "isNot":
        return f"is{head}{rest}"
    if not head:
        return None
    if prefix:
        return (third_person(head.lower()) if prefix == "doesNot" else head.lower()) + rest
    if head == "is":
        return f"isNot{rest}"
    base = base_of(head)
    return f"doesNot{base.capitalize()}{rest}" if base else f"not{head.capitalize()}{rest}"


def is_negative(predicate: str) -> bool:
    """Whether this is the denying one of a pair of opposites."""
    return predicate in _PAIRS.values() or bool(
        regex.match(r"(?:doesNot|isNot|not)(?:\p{Lu}|$)", predicate)
    )


def meaning(predicate: str) -> Meaning:
    """A denial means what its opposite does; a predicate of a space's own joins two things."""
    positive = opposite(predicate) if is_negative(predicate) else predicate
    return PREDICATES.get(positive or predicate, Meaning(Shape.THING))


def facet(predicate: str) -> Facet | None:
    return meaning(predicate).facet
