"""Spotting credentials in text, by shapes that harmless text seldom has."""

import re

from mindcairn.domain.patterns import on_first_use

_URL_SAFE = r"[A-Za-z0-9_-]"

KEY_OPENING = r"-----BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----"
# A quotation, a diff or a log puts anything before each line of a key. Hex alone is an id.
KEY_LINE_AHEAD = (
    r"(?s:(?!-----[A-Z]).){0,800}?(?<![A-Za-z0-9+/])(?![0-9a-f]{60})(?<secret>[A-Za-z0-9+/]{60,}+)"
)

# The group `secret` is the part that a placeholder would stand in for. Particular kinds come first.
_SHAPES = {
    "a private key": (
        rf"{KEY_OPENING}{KEY_LINE_AHEAD}|{KEY_OPENING}"
        r"(?:\s|\\[nr]|[\w-]{1,20}: [^\n\\]{1,80}+){0,40}+(?<secret>[A-Za-z0-9+/]{16,})"
        r"|AGE-SECRET-KEY-1(?<secret>[A-Z0-9]{58})"
    ),
    "a Mindcairn key": r"mck_[A-Za-z2-7]{12}_(?<secret>[A-Za-z0-9]{32,}+)_\w",
    "an AWS access key": r"(?:AKIA|ASIA|ABIA|ACCA)(?<secret>[A-Z0-9]{16})(?![A-Za-z0-9])",
    "an AWS secret key": (
        r"(?i:(?:aws[ _-]?secret(?:[ _-]?access)?|secret[ _-]?access)[ _-]?key(?: is)?)\W{1,6}"
        r"(?<secret>[A-Za-z0-9+/]{40})(?![A-Za-z0-9+/])"
    ),
    "a Google API key": rf"AIza(?<secret>{_URL_SAFE}{{35}})",
    "a Google OAuth credential": rf"(?:ya29\.|GOCSPX-)(?<secret>{_URL_SAFE}{{28,}})",
    "an Azure key": r"(?:AccountKey|SharedAccessKey)=(?<secret>[A-Za-z0-9+/]{40,})",
    "a DigitalOcean token": r"do[opr]_v1_(?<secret>[0-9a-f]{64})",
    "a GitHub token": r"gh[pousr]_(?<secret>[A-Za-z0-9]{36,})|github_pat_(?<secret>\w{50,})",
    "a GitLab token": rf"gl(?:pat|rt|dt)-(?<secret>{_URL_SAFE}{{20,}})",
    "a Slack token": r"(?:xox[abeprs]|xapp)-\d{1,15}-(?<secret>[A-Za-z0-9-]{16,})",
    "a Slack webhook": r"hooks\.slack\.com/services/T\w{1,16}/B\w{1,16}/(?<secret>\w{20,})",
    "a Stripe key": r"(?:[sr]k_(?:live|test)|whsec)_(?<secret>[A-Za-z0-9]{20,})",
    "an Anthropic API key": rf"sk-ant-(?<secret>{_URL_SAFE}{{32,}})",
    "an OpenAI API key": (
        rf"sk-(?:proj|svcacct|admin)-(?<secret>{_URL_SAFE}{{32,}})|sk-(?<secret>[A-Za-z0-9]{{32,}})"
    ),
    "a Hugging Face token": r"hf_(?<secret>[A-Za-z0-9]{34,})",
    "an npm token": r"npm_(?<secret>[A-Za-z0-9]{36,})",
    "a PyPI token": rf"pypi-AgE(?<secret>{_URL_SAFE}{{50,}})",
    "a SendGrid key": rf"SG\.{_URL_SAFE}{{22}}\.(?<secret>{_URL_SAFE}{{43}})",
    "a Vault token": rf"hv[sb]\.(?<secret>{_URL_SAFE}{{24,}})",
    "a JSON Web Token": (
        rf"(?<![_-])eyJ{_URL_SAFE}{{8,}}+\.eyJ{_URL_SAFE}{{4,}}+\.(?<secret>{_URL_SAFE}{{16,}})"
    ),
    "a bearer token": r"(?i:bearer) (?=[\w.~+/-]{0,40}\d)(?<secret>[A-Za-z0-9_.~+/-]{32,})",
    "a password in a URL": (
        r"(?i:[a-z][a-z0-9+]{1,20})://[^\s:/@]{0,128}:(?<secret>[^\s/@]{1,256})@\w"
    ),
}
PATTERNS = {kind: on_first_use(rf"(?<![A-Za-z0-9])(?:{shape})") for kind, shape in _SHAPES.items()}
# Every shape has one or the other. Most text has neither, and need not wait for them to compile.
_SUSPECT = re.compile(r"\S{16}|://")

PLACEHOLDER = on_first_use(
    r"""(?ix)
      example | placeholder | redacted | changeme | x{6} | ^(.)\1*$ | ^(?:your|my)[_-]
    | ^(?:your|my|db|the)?[_-]?(?:pass(?:word|wd)?|pwd?|secret|token)$
    | ^[<{\[].*[>}\]]$ | ^\$(?:[{(].*|(?-i:[A-Z_]+)|[a-z_]+)$ | ^%(?:s|\w+%|\(\w+\)s)$
    """
)


def find_credential(text: str) -> str | None:
    """The kind of a credential that the text holds, worded to fit in a sentence."""
    if not _SUSPECT.search(text):
        return None
    for kind, pattern in PATTERNS.items():
        if any(not PLACEHOLDER.search(match["secret"]) for match in pattern.finditer(text)):
            return kind
    return None
