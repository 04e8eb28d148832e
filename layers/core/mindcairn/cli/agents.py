"""`mindcairn connect` and `skill`: what a coding agent needs in order to use the memory."""

import json
import shlex
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import typer

from mindcairn.cli import terminal
from mindcairn.cli.claude_code import Installation
from mindcairn.cli.connection import not_empty
from mindcairn.cli.hook import COMMAND, own_space
from mindcairn.cli.hook import run as run_hook
from mindcairn.cli.session import Session, connected
from mindcairn.domain.errors import InvalidInput, NotFound

SKILL = Path(__file__).with_name("SKILL.md")

skill = typer.Typer(help="The skill that teaches an agent to use Mindcairn.", no_args_is_help=True)


class Client(StrEnum):
    CLAUDE_CODE = "claude-code"
    CLAUDE_DESKTOP = "claude-desktop"
    CURSOR = "cursor"
    VSCODE = "vscode"
    CODEX = "codex"


@dataclass(frozen=True, slots=True)
class Endpoint:
    service: str
    space: str
    key: str

    @property
    def url(self) -> str:
        return f"{self.service}/mcp/{quote(self.space, safe='')}"

    @property
    def bearer(self) -> str:
        return f"Bearer {self.key}"


@dataclass(frozen=True, slots=True)
class ClientSetup:
    """Where a client keeps things."""

    instruction: str
    entry: Callable[[Endpoint], str]
    project_skills: str = ""
    own_skills: str = ""


def _claude_code(to: Endpoint) -> str:
    add = ["claude", "mcp", "add", "--transport", "http", "mindcairn", to.url]
    return shlex.join([*add, "--header", f"Authorization: {to.bearer}"])


def _claude_desktop(to: Endpoint) -> str:
    program, *arguments = (*COMMAND, "mcp", "--space", to.space)
    variables = {"MINDCAIRN_URL": to.service, "MINDCAIRN_KEY": to.key}
    server = {"command": program, "args": arguments, "env": variables}
    return json.dumps({"mcpServers": {"mindcairn": server}}, indent=2)


def _cursor(to: Endpoint) -> str:
    server = {"url": to.url, "headers": {"Authorization": to.bearer}}
    return json.dumps({"mcpServers": {"mindcairn": server}}, indent=2)


def _vscode(to: Endpoint) -> str:
    server = {"type": "http", "url": to.url, "headers": {"Authorization": to.bearer}}
    return json.dumps({"servers": {"mindcairn": server}}, indent=2)


def _codex(to: Endpoint) -> str:
    headers = f"{{ Authorization = {json.dumps(to.bearer)} }}"
    return f"[mcp_servers.mindcairn]\nurl = {json.dumps(to.url)}\nhttp_headers = {headers}"


_SETUPS = {
    Client.CLAUDE_CODE: ClientSetup(
        "Claude Code: run this in your project", _claude_code, ".claude/skills", ".claude/skills"
    ),
    Client.CLAUDE_DESKTOP: ClientSetup(
        "Claude Desktop: add this under Settings, Developer, Edit Config", _claude_desktop
    ),
    Client.CURSOR: ClientSetup(
        "Cursor: add this to ~/.cursor/mcp.json", _cursor, ".cursor/skills", ".cursor/skills"
    ),
    Client.VSCODE: ClientSetup(
        "VS Code: add this under the command MCP: Open User Configuration",
        _vscode,
        ".github/skills",
        ".copilot/skills",
    ),
    Client.CODEX: ClientSetup(
        "Codex: add this to ~/.codex/config.toml", _codex, ".agents/skills", ".agents/skills"
    ),
}


@connected
def connect(
    session: Session,
    client: Annotated[Client | None, typer.Argument(help="All of them by default.")] = None,
    name: Annotated[str | None, typer.Option(help="The author that its changes get.")] = None,
    role: Annotated[str, typer.Option(help="proposer sends its changes to review.")] = "writer",
    installs: Annotated[
        bool, typer.Option("--install", help="Claude Code: add the entry, skill and hooks.")
    ] = False,
    project: Annotated[Path, typer.Option(help="With --install: the project's folder.")] = Path(),
    own: Annotated[
        str | None,
        typer.Option(
            "--own-space", help="With --install: where transcripts go.", callback=not_empty
        ),
    ] = None,
    shares: Annotated[
        bool, typer.Option("--share-transcripts", help="With --install: send them to the team.")
    ] = False,
) -> None:
    """Make a key for an agent, and print or install the entry for its MCP client."""
    if (installs and client is not Client.CLAUDE_CODE) or (own and shares):
        raise typer.BadParameter("--install goes with claude-code, and one place for transcripts.")
    if not installs and (own or shares or project != Path()):
        raise typer.BadParameter("--project, --own-space and --share-transcripts need --install.")
    memory, author = session.memory, name or client or "agent"
    if installs:
        own = memory.space if shares else own or own_space(memory.space)
        _install(session, project, author, {own: "writer", memory.space: role}, own)
        return
    key = memory.create_key(author, {memory.space: role}, tools="core")
    endpoint = Endpoint(memory.url, memory.space, key["key"])
    entries = {each: _SETUPS[each].entry(endpoint) for each in ([client] if client else Client)}

    def show(_: object) -> None:
        # Only the entries go to standard output, so that one can be piped into its file.
        terminal.say(f"Made the {role} key {key['id']} for the space {memory.space}.", stderr=True)
        for each, entry in entries.items():
            terminal.say(terminal.text(f"\n{_SETUPS[each].instruction}\n", "bold"), stderr=True)
            terminal.say(terminal.text(entry))
        closing = "\nThe key is not shown again. Keep it out of git."
        if Client.CLAUDE_CODE in entries:
            closing += " For context in every prompt: mindcairn connect claude-code --install"
        terminal.say(terminal.text(closing), stderr=True)

    session.show({**key, "url": endpoint.url, "space": memory.space, "entries": entries}, show)


def _install(
    session: Session, project: Path, author: str, grants: dict[str, str], own: str
) -> None:
    memory = session.memory
    installation = Installation(project, memory.space, own)
    earlier = installation.earlier_key(memory.url)
    key = memory.create_key(author, grants, default_space=memory.space, tools="core")
    skill_file = project / _SETUPS[Client.CLAUDE_CODE].project_skills / "mindcairn" / SKILL.name
    try:
        installation.write(memory.url, key["key"], key["id"])
    except OSError as error:
        raise InvalidInput(f"Cannot write {error.filename}: {error.strerror}.") from None
    if not _write_skill(skill_file, force=False):
        terminal.warn(f"{skill_file} differs from this version, and was kept.")
    if earlier:
        with suppress(NotFound):
            memory.revoke_key(earlier)
    files = [str(each) for each in (*installation.files, skill_file, installation.key_file)]
    said = [f"Wrote {each}" for each in files]
    said.append(f"Claude Code now reads {memory.space}, and your transcripts go to {own}.")
    reply = {"id": key["id"], "space": memory.space, "ownSpace": own, "files": files}
    session.show(reply, lambda _: terminal.say(terminal.text("\n".join(said))))


def hook(context: typer.Context) -> None:
    """Claude Code's hooks: context for each prompt, and capture after each turn."""
    run_hook(context.args)


@skill.command()
def install(
    client: Annotated[Client, typer.Argument()] = Client.CLAUDE_CODE,
    everywhere: Annotated[bool, typer.Option("--global", help="For all your projects.")] = False,
    folder: Annotated[Path | None, typer.Option("--dir", help="Any folder of skills.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a copy that differs.")] = False,
) -> None:
    """Put the skill where a client looks for it, in this project."""
    setup = _SETUPS[client]
    usual = Path.home() / setup.own_skills if everywhere else Path(setup.project_skills)
    if not (folder or setup.project_skills):
        raise typer.BadParameter(f"{client} has no folder of skills. `skill show` prints it.")
    path = (folder or usual) / "mindcairn" / SKILL.name
    if not _write_skill(path, force=force):
        raise typer.BadParameter(f"{path} differs from this version. --force replaces it.")
    terminal.say(f"Installed {path}")


def _write_skill(path: Path, *, force: bool) -> bool:
    """False if someone's own copy is in the way."""
    try:
        if not force and path.exists() and path.read_bytes() != SKILL.read_bytes():
            return False
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(SKILL.read_bytes())
    except OSError as error:
        raise typer.BadParameter(f"Cannot write {path}: {error.strerror}.") from None
    return True


@skill.command()
def show() -> None:
    """Print the skill, to paste into a system prompt or AGENTS.md."""
    print(SKILL.read_text(encoding="utf-8"), end="")
