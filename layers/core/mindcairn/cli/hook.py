"""`mindcairn hook`: Claude Code's hooks. It loads only the SDK, and never holds up a prompt."""

import argparse
import getpass
import json
import os
import re
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

from mindcairn.cli.sessions import SessionLog
from mindcairn.client import Forbidden, Mindcairn, MindcairnError, settings

COMMAND = (sys.executable, "-P", "-m", "mindcairn")
# How long each event may take. Claude Code gives SessionEnd 1.5 s in all.
SECONDS = {
    "SessionStart": 5,
    "UserPromptSubmit": 3,
    "Stop": 10,
    "PreCompact": 10,
    "SessionEnd": 0.9,
}

_CAPTURES = ("Stop", "PreCompact", "SessionEnd")
_SECONDS_TO_READ = 1
_SECONDS_DETACHED = 120
_TOKENS = 500
_LONGEST_PROMPT = 4000


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(1, f"{self.prog}: {message}\n")  # With 2, Claude Code would erase the prompt.


def _space(name: str) -> str:
    if not name:  # As from an unset shell variable.
        raise argparse.ArgumentTypeError("it is empty")
    return name


def _parser() -> _Parser:
    parser = _Parser(
        prog="mindcairn hook", description="Claude Code's hooks. Reads an event's JSON."
    )
    parser.add_argument("--data", type=Path, help="a folder with a connection.json")
    parser.add_argument("--space", type=_space, help="the team's space; the key's own by default")
    parser.add_argument("--own-space", type=_space, help="where your transcripts go")
    parser.add_argument("--detached", action="store_true", help=argparse.SUPPRESS)
    return parser


def own_space(team: str) -> str:
    """One for each person in each team. No pattern that begins as the team's id grants it."""
    person = re.sub(r"[^A-Za-z0-9_.@-]", "_", f"{getpass.getuser()}@{socket.gethostname()}")
    return f"person:{person[:80]}:{team}"[:200]


@dataclass
class Hook:
    options: argparse.Namespace
    event: dict[str, Any] = field(default_factory=dict)

    def read(self) -> None:
        event = json.loads(sys.stdin.buffer.read() or "null")
        if not isinstance(event, dict) or not isinstance(event.get("hook_event_name"), str):
            raise ValueError("standard input is not a hook's event")
        self.event = event

    @property
    def name(self) -> str:
        return str(self.event["hook_event_name"])

    def handle(self) -> None:
        connection = settings.resolve(None, None, self.options.data)
        memory = Mindcairn(connection.url, connection.key, retries=0)
        team = self.options.space or settings.variable("SPACE")
        team = team or memory.list_spaces(1)["defaultSpace"] or "default"
        own = memory.in_space(self.options.own_space or own_space(team))
        log, session = SessionLog(connection, own.space), None
        if isinstance(path := self.event.get("transcript_path"), str) and path:
            session = log.note(Path(path).expanduser(), self.event)
        if self.name in _CAPTURES:
            log.capture(own, first=session)
        elif self.name == "SessionStart":
            self._inject(own, team, {})
        elif self.event.get("source") in (None, "user", "sdk"):
            # Until it is compacted, the model has all of this session before it.
            held = session.id if session and not session.is_compacted else None
            asked = {"text": _shortened(str(self.event["prompt"])), "profile": False}
            self._inject(own, team, {**asked, "only": {"exceptConversation": held}})

    def _inject(self, own: Mindcairn, team: str, asked: Mapping[str, Any]) -> None:
        try:
            reply = own.call("context", maxTokens=_TOKENS, spaces=[own.space, team], **asked)
        except Forbidden:  # The key may have been made for the team's space alone.
            reply = own.in_space(team).call("context", maxTokens=_TOKENS, **asked)
        if reply["markdown"]:
            added = {"hookEventName": self.name, "additionalContext": reply["markdown"]}
            print(json.dumps({"hookSpecificOutput": added}), flush=True)


def run(arguments: Sequence[str]) -> NoReturn:
    hook = Hook(_parser().parse_args(arguments))
    if not _within(_SECONDS_TO_READ, hook.read):
        _warn("no event came on standard input")
    elif hook.event and hook.name in SECONDS:
        is_detached = hook.options.detached
        if not _within(_SECONDS_DETACHED if is_detached else SECONDS[hook.name], hook.handle):
            _warn("the service is slow, so this goes on without waiting for it")
            if hook.name in _CAPTURES and not is_detached:
                _go_on_detached(arguments, hook.event)
    os._exit(0)  # A request may still hang on its thread.


def _within(seconds: float, work: Callable[[], None]) -> bool:
    def guarded() -> None:
        try:
            work()
        except Exception as error:
            _warn(error.message if isinstance(error, MindcairnError) else repr(error))

    thread = threading.Thread(target=guarded, daemon=True)
    thread.start()
    thread.join(seconds)
    return not thread.is_alive()


def _go_on_detached(arguments: Sequence[str], event: Mapping[str, Any]) -> None:
    needed = {
        name: event.get(name) for name in ("hook_event_name", "session_id", "transcript_path")
    }
    with suppress(OSError):  # The next event captures what is left.
        child = subprocess.Popen(
            [*COMMAND, "hook", *arguments, "--detached"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            bufsize=0,
        )
        if child.stdin:
            child.stdin.write(json.dumps(needed).encode())


def _shortened(prompt: str) -> str:
    """A request stands before or after what it pastes."""
    half = _LONGEST_PROMPT // 2
    kept = prompt if len(prompt) <= _LONGEST_PROMPT else f"{prompt[:half]}\n{prompt[-half:]}"
    return kept.encode(errors="replace").decode()


def _warn(cause: str) -> None:
    print(f"mindcairn hook: {cause}", file=sys.stderr, flush=True)
