"""Arguments and replies of `profile` and `persona_check`, and the persona card."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from mindcairn.domain.injected import CAUTION
from mindcairn.engine.arguments import Content, Instant, RecordId, Scoped
from mindcairn.engine.markdown import fenced, inline
from mindcairn.engine.views import FactView, NodeView, OutdatedView, Reply

Section = Literal["identity", "preferences", "goals", "emotions", "relationships", "other"]
SECTIONS: tuple[Section, ...] = (
    "identity",
    "preferences",
    "goals",
    "emotions",
    "relationships",
    "other",
)
_CARD_LINES = 25
_CARD_WIDTH = 300


class ProfileArguments(Scoped):
    entity: RecordId
    at: Instant | None = None
    timeline: bool = False
    format: Literal["json", "markdown"] = "json"


class PersonaCheckArguments(Scoped):
    entity: RecordId
    draft: Content


class QuoteView(TypedDict):
    note: str
    quote: NotRequired[str]
    forgotten: NotRequired[bool]


class TraitView(TypedDict):
    id: str
    text: str
    p: str
    o: str
    evidence: list[QuoteView]
    since: NotRequired[str]
    until: NotRequired[str]
    outdated: NotRequired[OutdatedView]
    party: NotRequired[str]
    state: NotRequired[str]
    stateEvidence: NotRequired[QuoteView]


class EventView(TypedDict):
    at: str
    change: str
    text: str
    id: str
    importance: float
    """From 0 to 1."""


class SaidView(TypedDict):
    id: str
    text: str
    at: str
    question: NotRequired[str]
    """What a short answer answers."""
    outdated: NotRequired[OutdatedView]


class ProfileReply(Reply):
    entity: NodeView
    at: str
    identity: list[TraitView]
    preferences: list[TraitView]
    goals: list[TraitView]
    emotions: list[TraitView]
    relationships: list[TraitView]
    other: list[TraitView]
    said: list[SaidView]
    """Their own statements that nobody has reviewed, newest first."""
    truncated: bool
    degraded: NotRequired[list[str]]
    timeline: NotRequired[list[EventView]]
    markdown: NotRequired[str]


class ClashView(TypedDict):
    fact: FactView
    text: str
    quote: str
    cause: str


class PersonaCheckReply(Reply):
    conflicts: list[ClashView]
    statements: int
    """How many the rules could read in the draft. With 0, nothing was checked."""
    truncated: bool


def persona_card(reply: ProfileReply) -> str:
    parts = [
        f"## Profile of {inline(reply['entity']['name'])}, as of {reply['at'][:10]}\n{CAUTION}"
    ]
    for section in SECTIONS:
        parts += _block(section, [_line(section, trait) for trait in reply[section]])
    parts += _block("said, not reviewed", [*map(_said_line, reply["said"])])
    parts += _timeline_block(reply.get("timeline", []))
    if reply["truncated"]:
        parts.append("There are more facts than were read, so this is incomplete.")
    return "\n\n".join(parts if len(parts) > 1 else [*parts, "Nothing is known."])


def _timeline_block(events: list[EventView]) -> list[str]:
    """The most important events, latest first."""
    ranked = sorted(range(len(events)), key=lambda at: (events[at]["importance"], at), reverse=True)
    ordered = [*sorted(ranked[:_CARD_LINES], reverse=True), *ranked[_CARD_LINES:]]
    shown = (events[at] for at in ordered)
    lines = [f"{each['at'][:10]} {each['change']}: {_short(each['text'])}" for each in shown]
    return _block("timeline", lines, rest="less important")


def _block(title: str, lines: list[str], rest: str = "older") -> list[str]:
    more = f"\n{len(lines) - _CARD_LINES} {rest} are left out." * (len(lines) > _CARD_LINES)
    body = fenced("\n".join(lines[:_CARD_LINES]))
    return [f"### {title.capitalize()}\n{body}{more}"] if lines else []


def _line(section: Section, trait: TraitView) -> str:
    # A feeling passes, so a reader needs its date.
    remark = trait.get("since", "")[:10] if section == "emotions" else trait.get("state")
    line = _short(trait["text"]) + (f" ({remark})" if remark else "")
    return f"outdated: {line}" if "outdated" in trait else line


def _said_line(said: SaidView) -> str:
    asked = f"(asked: {_short(said['question'])}) " if "question" in said else ""
    return f"{said['at'][:10]}{' outdated' * ('outdated' in said)}: {asked}{_short(said['text'])}"


def _short(text: str) -> str:
    line = " ".join(text.split())
    return line[:_CARD_WIDTH] + "…" * (len(line) > _CARD_WIDTH)
