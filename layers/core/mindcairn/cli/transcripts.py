"""Reads what was said out of a transcript. Tool calls, their output and thinking are left out."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from mindcairn.domain.injected import without_injected

_ROLES = {
    **dict.fromkeys(("user", "human", "you", "me", "用户"), "user"),
    **dict.fromkeys(("assistant", "ai", "agent", "bot", "model", "gpt", "助手"), "assistant"),
}
_SYSTEM = {"system", "tool"}
_NOT_SPEECH = {*_SYSTEM, "developer", "function", "observation"}
_SYNTHETIC = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage")
_TEXT_BLOCKS = (None, "text", "input_text", "output_text")
# What Claude Code and Codex put into a user's turn on their own account: among the user's words,
_INJECTED = re.compile(
    r"<(system-reminder|(?:local-)?command-\w+|bash-\w+|ide_\w+|task-notification"
    r"|user-prompt-submit-hook|session-start-hook"
    r"|teammate-message|cross-session-message|environment_context|user_instructions|turn_aborted)"
    r"(?:\s[^<>]*)?>.*?</\1>",
    re.DOTALL,
)
# and as a part by itself. Within a sentence, these are someone talking about them.
_INJECTED_PART = re.compile(
    r"<(skill|user_shell_command|subagent_notification|recommended_plugins|goal_context"
    r"|codex_internal_context|agent-message)(?:\s[^<>]*)?>.*</\1>\Z"
    r"|# AGENTS\.md instructions|\[Request interrupted by user|Another language model started"
    r"|Another Claude session sent a message[^:\n]*:\s*[<\n]"
    r"|This session is being continued from a previous conversation",
    re.DOTALL,
)
_LABELLED = re.compile(
    r"\s*(?:\[(?P<at>[^]]{1,40})\]\s*)?\**(?P<who>[^\W\d][\w.'-]*(?: [\w.'-]+){0,2})\**\s?"
    r"(?::\**(?:\s+|$)|：)(?P<words>.*)"
)
_WRAPPED_JSON = re.compile(
    r'(?P<before>(?:\s*+(?:```|//)[^\n]*+\n)++)(?P<json>\s*+(?:\[\s*+)?\{\s*+".*)', re.DOTALL
)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")  # In text copied from a terminal.
_HEADINGS = {"note", "todo", "decision", "action", "action item", "owner", "status", "summary"}
_HEADINGS |= {"date", "title", "subject", "agenda", "attendees", "error", "warning", "example"}
_YEAR_5000_IN_SECONDS = 10**11


@dataclass(slots=True)
class Turn:
    place: str
    content: str
    role: str | None = None
    speaker: str | None = None
    at: datetime | None = None


@dataclass(slots=True)
class Transcript:
    turns: list[Turn] = field(default_factory=list)
    conversation: str | None = None
    problems: list[str] = field(default_factory=list)
    """Each names a place, and none quotes it."""

    def add(self, place: str, who: str | None, words: str, at: object, name: object = None) -> None:
        label = (who or "").strip().casefold()
        if not (words := without_injected(words)).strip():
            return
        role = _ROLES.get(label)
        speaker = name if isinstance(name, str) else None if role else who
        try:
            moment = _moment(at)
        except (ValueError, OverflowError, OSError):
            moment = None
            self.problems.append(f"{place}: its time is not ISO 8601, so it is kept without it.")
        self.turns.append(Turn(place, words.strip(), role, (speaker or "").strip() or None, moment))


def read(text: str) -> Transcript:
    if wrapped := _WRAPPED_JSON.fullmatch(text.rstrip().removesuffix("```")):
        text = "\n" * wrapped["before"].count("\n") + wrapped["json"]  # Lines keep their numbers.
    # Not `splitlines`: a JSON string may hold U+2028 as it is.
    lines = re.split(r"\r\n?|\n", text)
    if isinstance(whole := _json(text), dict | list):
        return _from_records([("the file", whole)])
    records = [(f"line {n}", _json(line)) for n, line in enumerate(lines, 1) if line.strip()]
    objects = sum(isinstance(record, dict) for _, record in records)
    if objects and (isinstance(records[0][1], dict) or 2 * objects > len(records)):
        return _from_records(records)
    if re.match(r'\s*(\[\s*)?\{\s*"', text):
        return Transcript(problems=["the file: it begins as JSON, but is damaged or cut short."])
    return _from_text([_COLOUR.sub("", line).replace("\xa0", " ") for line in lines])


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _from_records(records: list[tuple[str, Any]]) -> Transcript:
    transcript = Transcript()
    for place, record in records:
        if not isinstance(record, dict | list):
            transcript.problems.append(f"{place}: it is not a JSON object, so it is left out.")
        for inner_place, message in _messages(place, record):
            _add_record(transcript, inner_place, message)
    return transcript


def _messages(place: str, record: Any) -> Iterator[tuple[str, Mapping[str, Any]]]:
    if isinstance(record, dict):
        inner = _first(record, list, "messages", "conversations", "turns")
        if inner is None:
            yield place, record
        record = inner
    if isinstance(record, list):
        for number, each in enumerate(record, 1):
            yield from _messages(f"{place}, message {number}", each)


def _add_record(transcript: Transcript, place: str, record: Mapping[str, Any]) -> None:
    message = _queued(record) or _first(record, dict, "message", "payload", "data") or record
    if record.get("type") == "session_meta":
        transcript.conversation = _first(message, str, "id")
    transcript.conversation = transcript.conversation or _first(
        record, str, "sessionId", "session_id"
    )
    fields = {**record, **message}
    who = _first(fields, str, "role", "speaker", "from", "author", "sender")
    if who is None and str(record.get("type")) in _ROLES:
        who = record["type"]
    is_speech = "type" not in record if who is None else not _is_machine(who, fields)
    if is_speech and not _is_synthetic(record):
        content = _first(fields, str | list, "content", "text", "value", "parts", "message")
        parts = text_parts(content)
        if _ROLES.get(str(who).casefold()) != "assistant":
            parts = filter(None, map(without_harness_text, parts))
        at = _first(fields, str | int | float, "timestamp", "occurredAt", "created_at", "time")
        name = _first(fields, str, "name", "speaker") if "role" in fields else None
        transcript.add(place, who, "\n\n".join(parts), at, name)


def without_harness_text(part: str) -> str:
    """What a person typed of one part of a user's turn."""
    return "" if _INJECTED_PART.match(part.strip()) else _INJECTED.sub("", part)


def _queued(record: Mapping[str, Any]) -> dict[str, Any] | None:
    """Words typed while Claude Code was at work. Its own notices take the same shape."""
    attached = _first(record, dict, "attachment") or {}
    is_typed = attached.get("commandMode") in (None, "prompt") and not _is_synthetic(attached)
    if attached.get("type") == "queued_command" and is_typed:
        return {"role": "user", "content": attached.get("prompt")}
    return None


def _is_synthetic(record: Mapping[str, Any]) -> bool:
    origin = _first(record, dict, "origin") or {}
    return origin.get("kind") not in (None, "human") or any(map(record.get, _SYNTHETIC))


def _is_machine(who: str, fields: Mapping[str, Any]) -> bool:
    """A role says so. A speaker called Developer is a person."""
    return who.strip().casefold() in (_SYSTEM if fields.get("speaker") == who else _NOT_SPEECH)


def _first(record: Mapping[str, Any], kind: Any, *names: str) -> Any:
    return next((record[name] for name in names if isinstance(record.get(name), kind)), None)


def text_parts(content: Any) -> Iterator[str]:
    if isinstance(content, list):
        for block in content:
            yield from text_parts(block)
    elif isinstance(content, dict) and content.get("type") in _TEXT_BLOCKS:
        yield from text_parts(content.get("text"))
    elif isinstance(content, str) and content:
        yield content


def _moment(at: object) -> datetime | None:
    """A time with no offset is this machine's. A number is Unix seconds or milliseconds."""
    if at is None or at == "":
        return None
    if isinstance(at, int | float) or re.fullmatch(r"\d{9,}(\.\d+)?", str(at)):
        seconds = float(str(at))
        return datetime.fromtimestamp(
            seconds / (1000 if seconds > _YEAR_5000_IN_SECONDS else 1), UTC
        )
    moment = datetime.fromisoformat(str(at).strip().upper().replace(" UTC", "Z"))
    return moment if moment.tzinfo else moment.astimezone()


def _from_text(lines: list[str]) -> Transcript:
    """A speaker's label begins a turn. Before the first, each paragraph is a note."""
    speakers = _speakers([line for line in lines if line.strip()])
    # Only in a chat with an assistant do these name a machine. Elsewhere they are people's words.
    machines = _NOT_SPEECH if "assistant" in map(_ROLES.get, speakers) else set()
    blocks: list[tuple[int, re.Match[str] | None, list[str]]] = []
    for number, line in enumerate(lines, 1):
        label = _LABELLED.fullmatch(line)
        if label and label["who"].casefold() in speakers | machines:
            blocks.append((number, label, [label["words"]]))
        elif blocks and (blocks[-1][1] or blocks[-1][2][-1].strip()):
            blocks[-1][2].append(line)
        else:
            blocks.append((number, None, [line]))
    transcript = Transcript()
    for number, label, words in blocks:
        who, at = label.group("who", "at") if label else (None, None)
        if who is None or who.casefold() not in machines:
            transcript.add(f"line {number}", who, "\n".join(words), at)
        elif transcript.turns or who.casefold() != "system":
            transcript.problems.append(f"line {number}: it is labelled {who}, so it is left out.")
    return transcript


def _speakers(lines: list[str]) -> set[str]:
    """`Ana:` may be a speaker or a heading. A speaker recurs, or is among mostly labelled lines."""
    labels = [match["who"] for line in lines if (match := _LABELLED.fullmatch(line))]
    is_dialogue = 2 * len(labels) > len(lines)
    counts = Counter(label.casefold() for label in labels)
    names = {each.casefold() for each in labels if " " not in each or each.istitle()} - _HEADINGS
    return (counts.keys() & _ROLES) | {name for name in names if is_dialogue or counts[name] > 1}
