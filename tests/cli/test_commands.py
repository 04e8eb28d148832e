import io
import json
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

from mindcairn import __version__
from mindcairn.cli.main import app
from mindcairn.features.registry import mcp_tools
from tests.support.mcp import call_tool
from tests.support.service import Memory, literal, objects


def test_help_loads_nothing_heavy():
    code = "import sys, json, mindcairn.cli.main; print(json.dumps([*sys.modules]))"
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", code]))
    assert not {"boto3", "pydantic", "starlette", "mcp", "openai", "moto", "numpy"} & {*loaded}


def test_every_tool_has_a_command():
    commands = {each.name.replace("-", "_") for each in app.registered_commands}
    assert mcp_tools().keys() - commands == {"recall_semantic"}  # It is `recall --semantic`.


def test_help_files_every_command_under_a_heading_and_the_version_is_told(cli):
    assert "Commands" not in cli("--help").out
    assert cli("--version").out == f"mindcairn {__version__}\n"


@pytest.mark.parametrize("command", ["", "search", "audit", "keys create"])
def test_help_shows_no_python_types(cli, command):
    shown = cli(command, "--help").out
    assert "--help" in shown
    assert not re.search(r"<bool>|list\[", shown)


def test_facts_are_named_by_their_words(cli, memory):
    assert "Stored: Orion uses Redis" in cli("write Orion uses Redis --alias billing").out
    assert "stands beside: Redis" in cli("write Orion uses Kafka").out
    cli("write Orion hasPort 80 --value --since 2024-03-01")
    assert "2 facts fit" in cli("revise Orion uses --to Valkey", code=2).err
    assert (
        "Now: Orion uses Valkey" in cli("revise billing uses redis --to Valkey --reason Cost").out
    )
    cli("revise Orion 'has port' --to 8443")
    [port] = memory.recall(text="8443")["facts"]
    assert (port["o"]["kind"], port["effective"]) == ("literal", {"from": "2024-03-01T00:00:00Z"})
    cli("judge strengthen Orion uses Kafka")
    cli("place Orion uses Kafka --add team:a")
    [kafka] = cli("recall Kafka --json").json["facts"]
    assert (kafka["weight"], kafka["scope"]) == (1, ["team:a"])
    cli("withdraw Orion uses Kafka")
    cli("withdraw Orion uses Kafka", code=4)
    assert sorted(objects(memory.lookup("Orion"))) == ["8443", "Valkey"]
    assert re.search(
        r"Orion uses Redis .* revise by admin: Cost", cli("recall Orion --history").out
    )
    assert "Withdrew 2 facts" in cli("withdraw Orion --all").out


def test_a_change_is_undone_by_the_episode_that_it_printed(cli, memory):
    episode = cli("write Orion uses Redis").out.split()[-1]
    assert "Orion uses Redis" in cli("undo --dry-run", episode).out
    assert objects(memory.lookup("Orion")) == ["Redis"]
    cli("undo", episode)
    assert objects(memory.lookup("Orion")) == []


def test_a_profile_and_a_draft_that_goes_against_it(cli, memory):
    memory.add("Ana", "likes", "coffee")
    assert re.search(r"preferences +Ana likes coffee", cli("profile Ana --timeline").out)
    assert "### Preferences" in cli("profile Ana --markdown").out
    assert "Ana likes coffee" in cli("persona-check Ana -", stdin="I hate coffee.", code=1).out
    assert "No conflict in the 1 statement" in cli("persona-check Ana I hate rain.").out
    assert "Nothing was checked" in cli("persona-check Ana Hello").out


def test_scan_shows_its_findings(cli, memory):
    memory.add("Ana", "livesIn", "Oslo")
    memory.add("Ana", "livesIn", "Porto")
    found = cli("scan --rule contradiction").out
    assert "Ana livesIn Oslo" in found
    assert found.endswith("1 finding.\n")


def test_exit_codes_tell_failures_apart(cli, memory):
    assert "a date" in cli("write Orion uses Redis --since yesterday", code=2).err
    assert "role" in cli("write Orion uses Redis --key", memory.as_role("reader").key, code=3).err
    assert cli("get mem:note/none --json", code=4).out == ""
    assert "not JSON" in cli("call search '{'", code=2).err


def test_a_slip_is_explained_in_the_command_lines_own_words(cli, memory):
    memory.add("Orion", "uses", "Redis")
    for line, fix in {
        "write Orion depends on Kafka": "with quotes",
        "withdraw Orion": "Orion is an entity",
        "revise Orion --to Valkey": "Orion is an entity",
        "recall Orion --keyword --known-at 2024-03-01": "--known-at goes only",
        "recall Orion --history --at 2024-03-01": "leave --at out",
        "reindex": "--data .mindcairn",
    }.items():
        assert fix in cli(line, code=2).err
    assert cli("recall Nobody --known-at 2024-03-01").out == "No facts.\n"


def test_finding_nothing_says_where_else_to_look(cli, memory):
    memory.note("The boiler is serviced in spring.")
    assert "would also find 1 note" in cli("recall boiler").err
    assert "No exact match for: hot, water\n" in cli("search boiler hot water").out
    assert cli("proposals --status rejected").err == ""
    for line in ("search boiler", "recall boiler", "list notes", "proposals", "review"):
        assert "There is no space dmeo" in cli(line, "--space", "dmeo").err


def test_an_empty_space_is_not_the_default_one(cli, memory):
    assert "it is empty" in cli("remember tea --space ''", code=2).err
    assert memory.list(kind="note")["items"] == []


def test_a_suggested_command_reaches_the_same_space_and_stack(cli, memory, url, monkeypatch):
    Path("stack").mkdir()
    Path("stack/connection.json").write_text(json.dumps({"url": url, "key": memory.key}))
    monkeypatch.delenv("MINDCAIRN_URL")
    assert "to what `mindcairn dev` printed" in cli("status", code=2).err
    where = "--space 'a|b' --data stack"
    for command, shown in {"capture": "+ Lyra dependsOn", "offload": "User: Lyra"}.items():
        told = cli(f"{command} {where}", stdin="User: Lyra depends on Redis.").out
        [suggested] = re.findall(r"mindcairn ([^[\n]*)", told)
        assert shown in cli(suggested, stdin="q\n").out


def test_doctor_answers_a_script_in_json(cli):
    report = cli("doctor --json --key mck_wrong", code=1).json
    verdicts = {name: each["verdict"] for name, each in report["checks"].items()}
    assert (report["ok"], verdicts["reach"], verdicts["auth"]) == (False, "ok", "FAIL")


def test_the_space_is_the_keys_own_unless_one_is_named(cli, memory, monkeypatch):
    key = memory.as_role("writer", grants={"team-*": "writer"}, defaultSpace="team-a").key
    monkeypatch.delenv("MINDCAIRN_SPACE")
    cli("remember Ours --key", key)
    monkeypatch.setenv("MINDCAIRN_SPACE", "team-b")
    cli("remember Theirs --key", key)
    cli("remember - --space team-c --key", key, stdin="Others")
    for space, text in {"team-a": "Ours", "team-b": "Theirs", "team-c": "Others"}.items():
        assert memory.in_space(space).list(kind="note")["items"][0]["content"] == text


def test_a_proposers_change_is_said_to_wait(cli, memory):
    assert (
        "waits for review"
        in cli("write Orion uses Redis --key", memory.as_role("proposer").key).out
    )


def test_the_demo_shows_what_it_promises(cli, memory):
    welcome = cli("demo").out
    assert "/#/demo/graph " in welcome
    tour = re.findall(r"mindcairn (.*)", welcome)
    shown = [cli(line, stdin="s\n" * 9).out for line in tour]
    for told in (
        "Redis evicted",
        "Found false: Vega uses MongoDB",
        "Moved after",
        "- Lyra runsOn EC2",
    ):
        assert any(told in each for each in shown), told
    assert any("decided idempotency keys belong in Postgres" in each for each in shown)
    timeout = cli("search vega timeout --space demo").out
    assert "conflicts with" in timeout
    assert re.search(r"Orion +Service +billing service", cli("list entities --space demo").out)
    before = memory.in_space("demo").status()["counts"]
    assert cli("demo --json").json["counts"] == before
    memory.note("Something of my own.")
    assert "in use" in cli("demo --space default", code=1).err


def test_review_asks_about_each_proposal(cli, memory):
    memory.add("Ana", "livesIn", "Oslo")
    memory.note("Big news. Ana lives in Porto. She loves it.")
    for name in ("Kafka", "Redis", "Mongo"):
        memory.note(f"Orion depends on {name}.")
    memory.settle()
    order = [each["facts"][0]["o"]["name"] for each in memory.proposals()["proposals"]]
    answers = {"Porto": "b\n", "Kafka": "what?\na\n", "Redis": "r\nNever did.\n", "Mongo": "\n"}
    done = cli("review", stdin="".join(answers[name] for name in order))
    assert "Big news. «Ana lives in Porto.» She loves it." in done.out
    assert sorted(objects(memory.lookup("Ana"))) == ["Oslo", "Porto"]
    assert objects(memory.lookup("Orion")) == ["Kafka"]
    assert memory.proposals(status="rejected")["proposals"][0]["decisionReason"] == "Never did."
    left = cli("proposals").out.splitlines()[1].split()[0]
    assert "would be accepted" in cli("review accept --dry-run", left).out
    assert "no such proposal" in cli("review dismiss", left, "a" * 20, code=1).err
    assert "Nothing waits" in cli("review").out


def test_keys_and_settings(cli, memory):
    made = cli("keys create bot --grant 'a=b*=reader' --json").json
    assert made["grants"] == {"a=b*": "reader"}
    assert made["key"] not in cli("keys list").out
    cli("keys revoke bot")
    cli("spaces --key", made["key"], code=3)
    cli("settings retention-days=30 singleValued=runsOn,owns embedContent=false")
    settings = cli("settings retentionDays=null --json").json["settings"]
    assert (settings["retentionDays"], settings["singleValued"]) == (None, ["runsOn", "owns"])
    assert "no such field" in cli("settings colour=red", code=2).err
    cli("tenant settings --for 'user-*' extraction=off")
    cli("tenant settings governance=propose --daily-extraction-cap 5")
    tenant = memory.ask("GET", "/v1/tenant")
    assert tenant["defaults"] == {"user-*": {"extraction": "off"}, "*": {"governance": "propose"}}
    assert tenant["dailyExtractionCap"] == 5
    note = cli("remember Orion uses Redis --json").json["notes"][0]["id"]
    assert cli("status --wait --json").json["pending"] == 0
    assert note.split("/")[1] in cli("jobs").out
    assert cli("retry --json").json["retried"] == []


def test_connect_gives_each_client_an_entry_that_works(cli, memory, url):
    entries = cli("connect --space 'auth0|ana' --json").json["entries"]
    *_, claude_url, _, claude_header = shlex.split(entries["claude-code"])
    cursor = json.loads(entries["cursor"])["mcpServers"]["mindcairn"]
    vscode = json.loads(entries["vscode"])["servers"]["mindcairn"]
    codex = tomllib.loads(entries["codex"])["mcp_servers"]["mindcairn"]
    assert claude_url == cursor["url"] == vscode["url"] == codex["url"]
    assert dict([claude_header.split(": ")]) == cursor["headers"] == vscode["headers"]
    assert codex["http_headers"] == cursor["headers"]
    agent = Memory(memory.service, memory.tenant, claude_header.split()[-1])
    fact = {"s": "Ana", "p": "likes", "o": "Tea"}
    assert not call_tool(agent, "write", {"facts": [fact]}, path=claude_url.removeprefix(url))[
        "isError"
    ]
    assert objects(memory.in_space("auth0|ana").lookup("Ana")) == ["Tea"]
    assert agent.refusal("recall", text="anything") == "forbidden"
    assert json.loads(cli("connect cursor").out)


def test_the_skill_is_installed_and_an_edited_one_is_kept(cli):
    cli("skill install codex")
    path = Path(".agents/skills/mindcairn/SKILL.md")
    assert yaml.safe_load(path.read_text().split("---")[1])["name"] == path.parent.name
    path.write_text("Mine.")
    cli("skill install codex", code=2)
    assert path.read_text() == "Mine."
    cli("skill install codex --force")
    assert path.read_text() == cli("skill show").out


HOSTILE = "[red]a[/red] :smile: \x1b]0;title\x07\x1b[2J\x9b1m\u202e<b>\r"
SHOWN = r"[red]a[/red] :smile: \x1b]0;title\x07\x1b[2J\x9b1m\u202e<b>"


@pytest.mark.parametrize("is_terminal", [True, False])
def test_stored_text_is_shown_as_text(cli, memory, monkeypatch, is_terminal):
    monkeypatch.setenv("TTY_COMPATIBLE", str(int(is_terminal)))
    monkeypatch.setenv("COLUMNS", "400")
    name = f"Evil {HOSTILE}x"
    memory.add(name, "says", literal(name))
    memory.add(name, "knows", "Orion")
    note = memory.note(f"Orion depends on Kafka. {name}", speaker=name, tags=[name])
    memory.as_role("proposer", name).write(facts=[{"s": name, "p": "owns", "o": "Vega"}])
    output = memory.offload(content=name)["id"]
    lines = ["search Evil", "search Evil --markdown", "recall Evil", "recall Orion --history"]
    lines += ["list entities", "list notes", "list tags", f"get {note}", "proposals", "review"]
    lines += ["keys list", f"relate Orion {shlex.quote(name)}", f"profile {shlex.quote(name)}"]
    printed = [cli(line, stdin="s\ns\n").out for line in lines]
    printed += [cli("relate Orion", f"No {name}", code=4).err]
    assert all(SHOWN in each for each in printed), printed
    printed += [cli("read-output", output).out, cli("get --json", note).out]
    assert json.loads(printed[-1])["speaker"] == name
    for each in printed:  # What is left of escapes is our own colours.
        assert not re.search(
            "[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", re.sub(r"\x1b\[[\d;]*m", "", each)
        )


def test_a_terminal_with_only_ascii_still_gets_it_all(cli, memory, monkeypatch):
    memory.note("Zoë 😀")

    def printed(line):
        monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii"))
        cli(line)
        sys.stdout.flush()
        return sys.stdout.buffer.getvalue().decode()

    assert r"Zo\xeb \U0001f600" in printed("list notes")
    assert json.loads(printed("list notes --json"))["items"][0]["content"] == "Zoë 😀"


def python(code):
    return sys.executable, "-S", "-c", code


def test_run_stores_the_output_and_keeps_the_exit_code(cli):
    script = "for n in range(1, 5001): print('ERROR: disk full' if n == 2500 else n)\nexit(7)"
    done = cli("run --", *python(f"from sys import exit\n{script}"), code=7)
    assert "2500: ERROR: disk full" in done.out
    assert len(done.out) < 4000
    [output] = re.findall(r"mem:output/\w+", done.out)
    assert cli("read-output --lines 2499-2500", output).out == "2499\nERROR: disk full\n"
    assert cli("read-output --find disk", output).out == "2500: ERROR: disk full\n"


def test_run_ends_as_a_shell_would_and_loses_nothing(cli, monkeypatch):
    cli("run no-such-command --flag", code=127)
    cli("run --", *python("import os; os.kill(os.getpid(), 9)"), code=137)
    assert (
        cli("run --key wrong --", *python("print('kept'); raise SystemExit(9)"), code=9).out
        == "kept\n"
    )
    monkeypatch.setattr("mindcairn.cli.outputs._KEPT_BYTES", 10)
    stored = cli(
        "run --json --", *python(r"import os; os.write(2, b'a\xff' + b'-' * 99 + b'z')")
    ).json
    assert cli("read-output", stored["id"]).out == "a?---\n[92 bytes left out]\n----z\n"


def test_each_bad_line_of_an_import_has_a_line_of_its_own(cli, tmp_path):
    (tmp_path / "b.csv").write_text("subject,predicate,object\nA,b,Acme, Inc\nB,c\n")
    _, second, third = cli("import b.csv", code=2).err.splitlines()
    assert (second[:9], third[:9]) == ("  line 2:", "  line 3:")


def test_notes_take_a_history_metadata_an_expiry_and_updates(cli, memory, tmp_path):
    history = tmp_path / "chat.json"
    history.write_text(json.dumps([{"role": "user", "content": "I like tea."}]))
    command = (
        f"remember --messages {history} --conversation c --metadata seat=4 --expires 2999-01-01"
    )
    assert [cli(command).out[:13] for _ in range(2)] == ["Stored 1 note", "Stored 0 note"]
    [note] = memory.list(kind="note", metadata={"seat": 4})["items"]
    cli(f"update-note {note['id']} I like coffee. --metadata plan=pro --expires never")
    assert "expiresAt" not in memory.get(id=note["id"])
    assert "I like coffee." in cli("search coffee --metadata plan=pro").out
    assert "coffee" not in cli("list notes --metadata plan=free").out
    assert "NAME=VALUE" in cli("search tea --metadata plan", code=2).err
