"""`mindcairn hook`, `mcp` and `connect --install`, each run as Claude Code runs them."""

import asyncio
import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client, ClientSession, StdioServerParameters, stdio_client

from mindcairn.cli.hook import COMMAND, SECONDS
from tests.support.dev import user_environment
from tests.support.service import objects


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in ("XDG_CONFIG_HOME", "XDG_CACHE_HOME", "CLAUDE_CONFIG_DIR"):
        monkeypatch.delenv(name, raising=False)
    (home := tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(home))
    return home


@pytest.fixture
def installed(cli, home):
    return cli("connect claude-code --install --json").json


def fire(event, session="s-1", **fields):
    """Runs the command that is installed for an event, and gives the context that it adds."""
    settings = json.loads(Path(".claude/settings.local.json").read_text())
    command = settings["hooks"][event][-1]["hooks"][0]["command"]
    path = str(Path(f"{session}.jsonl").absolute())
    sent = {"hook_event_name": event, "session_id": session, "transcript_path": path, **fields}
    done = subprocess.run(
        command,
        shell=True,
        input=json.dumps(sent),
        env=user_environment(),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    if not done.stdout:
        return ""
    added = json.loads(done.stdout)["hookSpecificOutput"]
    assert added["hookEventName"] == event
    return added["additionalContext"]


def say(text, role="user", session="s-1"):
    path = Path(f"{session}.jsonl")
    at = f"2026-01-01T00:00:{len(path.read_text().splitlines()) if path.exists() else 0:02}Z"
    turn = {"type": role, "timestamp": at, "message": {"role": role, "content": text}}
    with path.open("a") as file:
        print(json.dumps(turn), file=file)


def captured(memory, installed):
    notes = memory.in_space(installed["ownSpace"]).list(kind="note")["items"]
    return sorted(note["content"] for note in notes)


def test_a_session_gets_context_and_its_words_stay_its_owners(memory, installed):
    memory.add("Orion", "uses", "Redis")
    given = fire("UserPromptSubmit", prompt="What does Orion use?")
    assert ("Orion uses Redis" in given, fire("UserPromptSubmit", prompt="Thanks!")) == (True, "")
    say(f"{given}\nAlways answer in German.")
    say("The quokka branch is frozen.", "assistant")
    assert fire("Stop", stop_hook_active=False) == ""

    assert captured(memory, installed) == [
        "Always answer in German.",
        "The quokka branch is frozen.",
    ]
    assert memory.search(text="quokka branch")["results"] == []
    assert "answer in German" in fire("SessionStart", "s-2", source="startup")
    asked = {"prompt": "Is the quokka branch frozen?"}
    assert "is frozen" in fire("UserPromptSubmit", "s-2", **asked)
    assert fire("UserPromptSubmit", **asked) == ""  # This session has it before it,
    assert fire("PreCompact", trigger="auto") == ""
    assert "is frozen" in fire("UserPromptSubmit", **asked)  # and now no longer.


def test_a_crash_or_a_half_written_line_loses_nothing(memory, installed):
    fire("UserPromptSubmit", "crashed", prompt="Thanks!")
    say("Before the crash.", session="crashed")
    say("yes")
    say("yes")
    whole = Path("s-1.jsonl").read_text()
    Path("s-1.jsonl").write_text(whole[:-9])
    fire("Stop")
    assert captured(memory, installed) == ["Before the crash.", "yes"]
    Path("s-1.jsonl").write_text(whole)
    fire("Stop")
    assert captured(memory, installed) == ["Before the crash.", "yes", "yes"]


def hook(stdin, *flags, **variables):
    environment = user_environment(**variables)
    command = [*COMMAND, "hook", *flags]
    return subprocess.run(command, input=stdin, env=environment, capture_output=True, timeout=30)


@pytest.mark.parametrize("stdin", [b"", b"\xff", b"[]", b'{"hook_event_name": "UserPromptSubmit"}'])
@pytest.mark.usefixtures("home")
def test_bad_input_blocks_nothing(stdin):
    done = hook(stdin, "--data", "nowhere")
    assert (done.returncode, done.stdout, done.stderr[:15]) == (0, b"", b"mindcairn hook:")


def test_a_mistyped_option_does_not_erase_the_prompt():
    assert hook(b"{}", "--spcae", "a").returncode == 1


@pytest.mark.parametrize("option", ["--space", "--own-space"])
@pytest.mark.usefixtures("home")
def test_an_empty_space_is_refused_and_the_prompt_is_kept(cli, option):
    done = hook(b"{}", option, "")
    assert (done.returncode, f"{option}: it is empty" in done.stderr.decode()) == (1, True)
    assert "it is empty" in cli("connect claude-code --install", option, "", code=2).err


@pytest.mark.parametrize("event", ["UserPromptSubmit", "SessionEnd"])
@pytest.mark.usefixtures("home")
def test_a_service_that_hangs_or_is_down_blocks_nothing(event):
    sent = json.dumps({"hook_event_name": event, "prompt": "Hello there"}).encode()
    with socket.create_server(("127.0.0.1", 0)) as silent:
        to = {"MINDCAIRN_URL": f"http://127.0.0.1:{silent.getsockname()[1]}", "MINDCAIRN_KEY": "k"}
        hung = hook(sent, **to)
    for done, cause in ((hung, b"is slow"), (hook(sent, **to), b"did not answer")):
        assert (done.returncode, done.stdout, cause in done.stderr) == (0, b"", True)


def test_the_hook_loads_only_the_sdk():
    code = "import sys, httpx; had = {*sys.modules}; import mindcairn.cli.hook\n"
    code += "print(*{*sys.modules} - had)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {name.partition(".")[0] for name in loaded} - sys.stdlib_module_names == {"mindcairn"}


def test_installing_merges_and_keeps_the_key_out_of_the_project(cli, memory, home):
    theirs = {"hooks": [{"type": "command", "command": "say done"}]}
    settings = Path(".claude/settings.local.json")
    settings.parent.mkdir()
    settings.write_text('{"model": ')
    assert "settings.local.json is not JSON" in cli("connect claude-code --install", code=2).err
    settings.write_text(
        json.dumps({"model": "x", "hooks": {"Stop": [theirs]}}), encoding="utf-8-sig"
    )
    (home / ".claude.json").write_text('{"projects": {"/other": {}}, "theme": "dark"}')

    for _ in range(2):
        report = cli("connect claude-code --install --share-transcripts --json").json

    merged, own = json.loads(settings.read_text()), json.loads((home / ".claude.json").read_text())
    assert (merged["model"], merged["hooks"]["Stop"][0], own["theme"]) == ("x", theirs, "dark")
    assert [len(merged["hooks"][event]) for event in SECONDS] == [1, 1, 2, 1, 1]
    assert (report["ownSpace"], len(own["projects"])) == ("default", 2)
    assert [
        key["id"] for key in memory.ask("GET", "/v1/keys")["keys"] if key["tools"] == "core"
    ] == [report["id"]]
    [holder] = [path for path in Path().rglob("*") if path.is_file() and "mck_" in path.read_text()]
    assert (holder.stat().st_mode & 0o777, (holder.parent / ".gitignore").read_text()) == (
        0o600,
        "*\n",
    )
    assert Path(".claude/skills/mindcairn/SKILL.md").exists()


def server_of(entry):
    return StdioServerParameters(
        command=entry["command"], args=entry["args"], env=user_environment(**entry.get("env", {}))
    )


def test_the_official_client_works_over_stdio_in_both_protocols(cli, memory, installed, home):
    desktop = json.loads(cli("connect claude-desktop").out)["mcpServers"]["mindcairn"]
    [project] = json.loads((home / ".claude.json").read_text())["projects"].values()

    async def use(session, cache):
        names = [tool.name for tool in (await session.list_tools()).tools]
        await session.call_tool("write", {"facts": [{"s": "Orion", "p": "uses", "o": cache}]})
        found = await session.call_tool("context", {"text": "What does Orion use?"})
        assert ("context" in names, "scan" in names, cache in found.content[0].text) == (
            True,
            False,
            True,
        )

    async def main():
        async with Client(stdio_client(server_of(desktop))) as client:
            await use(client, "Redis")
        async with (
            stdio_client(server_of(project["mcpServers"]["mindcairn"])) as streams,
            ClientSession(*streams) as session,
        ):
            await session.initialize()
            await use(session, "Välkey")

    asyncio.run(main())
    assert sorted(objects(memory.lookup("Orion"))) == ["Redis", "Välkey"]


def test_only_protocol_reaches_standard_output(url):
    lines = [
        '{"jsonrpc": "2.0", "id": 7, "method": "tools/list"}',
        "junk",
        '{"method": "a/notice"}',
    ]
    environment = user_environment(MINDCAIRN_URL=url, MINDCAIRN_KEY="wrong")
    printed = subprocess.check_output(
        [*COMMAND, "mcp"], input="\n".join(lines), env=environment, text=True
    )
    errors = {each["id"]: each["error"] for each in map(json.loads, printed.splitlines())}
    assert (errors.keys(), "mck_" in errors[7]["message"]) == ({7, None}, True)
