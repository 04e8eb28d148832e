"""What was said in a chat message of OpenAI's, Anthropic's, Bedrock's or LangChain's shape."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from mindcairn.domain.injected import without_injected
from mindcairn.domain.notes import TurnRole

_ROLES: Mapping[str, TurnRole] = {
    **dict.fromkeys(("user", "human", "humanmessagechunk"), "user"),
    **dict.fromkeys(("assistant", "ai", "aimessagechunk", "model"), "assistant"),
}
_SKIPPED_ROLES = (
    *("system", "developer", "tool", "function", "reasoning", "ipython"),
    *("critic", "discriminator", "unknown"),  # Of OpenAI's Conversations API.
)
_TEXT_PARTS = (None, "text", "input_text", "output_text")


class Message(NamedTuple):
    role: TurnRole
    text: str
    name: str | None = None


def read_message(sent: Mapping[str, Any]) -> Message | None:
    """None for all but the user's and the assistant's words."""
    wrapped = sent.get("data") or sent.get("kwargs")  # As LangChain serialises one.
    fields = wrapped if isinstance(wrapped, dict) and "content" not in sent else sent
    kind = fields.get("role") or fields.get("type") or sent.get("type")
    if not isinstance(kind, str):
        raise ValueError('a message needs a role, as in {"role": "user", "content": "Hello"}')
    if (role := _ROLES.get(kind.lower())) is None:
        if fields.get("role") and kind.lower() not in _SKIPPED_ROLES:
            raise ValueError("a message's role is user, assistant, system, developer or tool")
        return None
    content = fields.get("content") or fields.get("parts") or ""
    is_missing = role == "user" and fields.keys().isdisjoint(("content", "parts"))
    if is_missing or not isinstance(content, str | list | dict):
        raise ValueError("a message's content is a text or a list of parts")
    text, name = without_injected(_joined(_texts(content))), fields.get("name")
    is_named = isinstance(name, str) and name.strip()
    return Message(role, text, str(name).strip() if is_named else None) if text.strip() else None


def _texts(part: Any) -> Iterator[str]:
    match part:
        case str():
            yield part
        case list():
            yield from (text for each in part for text in _texts(each))
        case {"text": str(text)} if part.get("type") in _TEXT_PARTS and not part.get("thought"):
            yield text
        case {"guardContent": {"text": inner}} | {"citationsContent": {"content": inner}}:
            yield from _texts(inner)


def _joined(texts: Iterator[str]) -> str:
    """A citation cuts a sentence into parts, which then need no break between them."""
    whole = ""
    for text in filter(None, texts):
        runs_on = not whole or whole[-1].isspace() or text[0].isspace() or text[0] in ".,;:!?"
        whole += text if runs_on else f"\n{text}"
    return whole
