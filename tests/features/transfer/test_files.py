"""`mindcairn import FILE` and `export`, with files as people save them."""

import json

import httpx
import pytest

from mindcairn.cli.formats.detection import READERS, detect
from mindcairn.cli.formats.files import TextFile
from mindcairn.cli.formats.values import instant
from tests.support.mem0 import Mem0
from tests.support.transfer import contents, imported, live_notes, of_type, stated

CSV = 'subject,predicate,object,from\nZoë,likes,"tea, green",2024-03-15\nAna,knows,Zoë,\n'
MCP = (
    '{"type":"entity","name":"Zoë","entityType":"team lead","observations":["Likes tea"]}\n'
    '{"type":"relation","from":"Ana","to":"Zoë","relationType":"knows"}'
)
MEMORY = {"id": "1", "memory": "Likes tea", "user_id": "Zoë", "categories": ["food"]}
MEM0 = json.dumps(
    {
        "results": [MEMORY | {"created_at": "2024-07-26T10:29:11.982509-07:00", "metadata": None}],
        "relations": [{"source": "zoë", "relationship": "likes", "target": "tea"}],
    },
    ensure_ascii=False,
    indent=2,
)
OURS = """{"type":"header","format":"mindcairn","version":1}
{"type":"note","content":"é"}
{"type":"end"}
"""
SAVINGS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be crlf": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-be"),
    "from a chat": lambda text: f"```json\n{text}\n```".encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n \n")).encode(),
}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "saved"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def read(path):
    file = TextFile(path)
    return [entry.line for entry in READERS[detect(file)](file)]


@pytest.mark.parametrize("clean", [CSV, MCP, MEM0, OURS], ids=["csv", "mcp", "mem0", "ours"])
def test_however_a_file_was_saved_it_reads_like_the_clean_one(saved, clean):
    expected = read(saved(clean))
    assert len(expected) > 1
    assert {name: read(saved(save(clean))) for name, save in SAVINGS.items()} == dict.fromkeys(
        SAVINGS, expected
    )


def test_a_spreadsheets_table_reads_like_the_clean_one(saved):
    expected = read(saved(CSV))
    for table in (
        "sep=;\nOur facts;;;\n;;;\nSUBJECT ;Predicate;Object;Valid From;\n"
        "Zoë;likes;tea, green;2024-03-15;\n;;;\n Ana ;knows;Zoë\n",
        "To\tRelation\tFrom\tStart\ntea, green\tlikes\tZoë\t2024-03-15\nZoë\tknows\tAna\t\n",
    ):
        assert read(saved(table)) == expected


def test_a_date_is_read_only_if_it_has_one_meaning():
    for text in ("15/03/2024", "3/15/2024", "15 March 2024", "2024/03/15", "2024-03-15 00:00"):
        assert instant(text) == "2024-03-15T00:00:00+00:00"
    for text in ("01/02/2024", "March 2024", "45366", "2024-03-15 10:00 XYZ"):
        with pytest.raises(ValueError, match="Write it as YYYY-MM-DD"):
            instant(text)


def test_each_format_imports_once(cli, memory, saved):
    for content, format_ in ((CSV, "csv"), (MCP, "mcp-memory"), (MEM0, "mem0")):
        assert cli("import", saved(content))["format"] == format_
        assert not any(cli("import", saved(content))["added"].values())
    assert stated(memory) == [
        ("Ana", "knows", "Zoë"),
        ("Zoë", "likes", "tea, green"),
        ("Zoë", "observation", "Likes tea"),
    ]
    assert ["TeamLead"] in [each.get("labels") for each in of_type(memory, "entity")]
    zoe = memory.in_space("Zo=C3=AB")
    [note] = live_notes(zoe)
    assert (note["content"], note["tags"], len(stated(zoe))) == ("Likes tea", ["food"], 1)
    assert note["occurredAt"] == "2024-07-26T10:29:11.982509-07:00"


def test_mem0s_users_each_get_the_space_that_its_api_reads(cli, memory, saved):
    """These are the fields that mem0ai 2.2 gives."""
    times = dict.fromkeys(("created_at", "updated_at"), "2025-01-02T03:04:05.678901+00:00")
    common = {"hash": "0" * 32, "metadata": {"plan": "pro"}, "agent_id": "bot", **times}
    users = ["ana", "a/b", "x" * 300, None]
    said = [{"user_id": user, "expiration_date": "2999-01-01"} for user in users]
    said += [{"user_id": "ana", "expiration_date": "2020-01-01"}] * 16
    dump = [
        {"id": str(n), "memory": f"Is allergic to nut {n}", **common, **s}
        for n, s in enumerate(said)
    ]

    report = cli("import", saved(json.dumps({"results": dump})))

    assert (report["added"]["notes"], len(report["spaces"])) == (4, 4)
    assert "top_k" in cli.result.stderr
    for number, user in enumerate(users[:3]):
        [found] = Mem0(memory).page(user, {"agent_id": "bot"})["results"]
        kept = [found[name] for name in ("memory", "metadata", "created_at", "expiration_date")]
        assert kept == [
            dump[number]["memory"],
            {"plan": "pro"},
            "2025-01-02T03:04:05.678901Z",
            "2999-01-01",
        ]
    assert [note["content"] for note in live_notes(memory)] == [dump[3]["memory"]]
    assert "nut 0" in memory.in_space("ana").context()["markdown"]


def test_a_relation_of_one_of_several_users_is_not_guessed_at(cli, saved):
    dump = json.loads(MEM0)
    dump["results"].append(MEMORY | {"user_id": "bo"})
    assert "relation 1: this relation names no user_id" in cli.refusal(
        "import", saved(json.dumps(dump))
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CSV + "\nAna,,tea,\n", "line 5: the predicate is empty"),
        (CSV + "Ana,likes,tea,,black\n", "line 4: this has more cells"),
        (CSV + 'Ana,likes,"tea\nBo,likes,tea\n', "line 4: a quote is stray"),
        (CSV + "Ana,likes,tea,01/02/2024\n", "line 4: '01/02/2024' can be read in more"),
        (CSV + f"Ana,uses,ghp_{'a1B2c3D4e5' * 4},\n", "line 4: this holds a GitHub token"),
        (CSV.encode("cp1252"), "line 2 is not UTF-8"),
        (MCP.encode("ascii", "ignore").decode().encode("utf-16-be"), "UTF-16 with no byte order"),
        (CSV.encode("utf-32"), "UTF-32"),
        (MCP + '\n{"type":"entity",', "line 3: this is not JSON"),
        (MEM0.replace('"memory"', '"text"'), "memory 1: memory is missing"),
        (OURS.replace('"é"', "7"), "line 2: content"),
        (OURS.replace('{"type":"end"}', ""), "line 2: the export was cut short"),
        ("Dear diary", "is not a Mindcairn or Mem0 export"),
    ],
    ids=range(13),
)
def test_a_bad_line_is_named_and_nothing_is_sent(cli, saved, content, message):
    assert message in cli.refusal("import", saved(content))
    assert cli.sent("import") == ""


def test_flags_name_an_encoding_and_a_layer_and_a_dry_run_stores_nothing(cli, memory, saved):
    arguments = ("import", saved(CSV.encode("cp1252")), "--encoding", "cp1252", "--scope", "a")
    assert cli(*arguments, "--dry-run")["added"]["facts"] == 2
    assert memory.refusal("export") == "not_found"
    cli(*arguments)
    assert {(f["s"]["name"], *f["scope"]) for f in of_type(memory, "fact")} == {
        ("Zoë", "a"),
        ("Ana", "a"),
    }


def test_an_export_streams_to_disk_and_resumes(cli, memory, copy, tmp_path):
    notes = [{"type": "note", "content": f"{n}\u2028" + "x" * 60_000} for n in range(20)]
    imported(memory, notes)
    path, partial = tmp_path / "out.jsonl", tmp_path / "out.jsonl.partial"
    on_disk = []

    def fail_second_page(_):
        if cli.requests:
            on_disk.append(partial.read_bytes().count(b"\n"))
            raise httpx.ConnectError("down")

    cli.before_request = fail_second_page
    assert "did not answer" in cli.refusal("export", path)
    assert on_disk == [19], "the first page is written before the second is asked for"
    assert not path.exists()

    cli.before_request = lambda _: None
    assert cli("export", path, "--resume")["lines"] == 3
    assert list(tmp_path.iterdir()) == [path]
    assert cli("import", path, "--space", "copy")["added"]["notes"] == 20
    assert contents(copy) == contents(memory)
