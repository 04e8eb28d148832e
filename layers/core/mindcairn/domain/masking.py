"""Making a log fit to keep. It is masked, not refused: nobody edits a log to send it again."""

from mindcairn.domain.credentials import KEY_LINE_AHEAD, KEY_OPENING, PATTERNS, PLACEHOLDER
from mindcairn.domain.patterns import on_first_use

MASK = "[redacted]"

_TERMINAL_CODE = on_first_use(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")
# A key is known by its first line, but all of it has to go, even if its last is cut off.
_KEY_BLOCK = on_first_use(
    rf"(?<={KEY_OPENING})(?:(?s:(?!-----BEGIN).){{1,16000}}?(?=-----END)"
    rf"|(?:(?:\s|\\[nr])*+[A-Za-z0-9+/=]{{16,}}+|{KEY_LINE_AHEAD})++)"
)
_KEY_LINE = on_first_use(  # The last may be short, and is followed by the prefix of the END line.
    r"[A-Za-z0-9+/=]{16,}|[A-Za-z0-9+/=]+(?=(?:\s|\\[nr])*$|(?:\r?\n|\\[nr]).{1,200}$)"
)


def without_terminal_codes(text: str) -> str:
    return _TERMINAL_CODE.sub("", text)


def mask_credentials(text: str) -> tuple[str, int]:
    """The text with its lines where they were, and how many credentials it held."""
    text, count = _KEY_BLOCK.subn(lambda block: _KEY_LINE.sub(MASK, block[0]), text)
    for pattern in PATTERNS.values():
        kept, position = [], 0
        for match in pattern.finditer(text):
            if not PLACEHOLDER.search(match["secret"]):
                kept.append(text[position : match.start("secret")])
                position = match.end("secret")
        text, count = MASK.join([*kept, text[position:]]), count + len(kept)
    return text, count
