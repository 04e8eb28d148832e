import json

import pytest

from mindcairn.domain.errors import Unavailable
from mindcairn.domain.limits import MB
from mindcairn.domain.pages import sections
from tests.support.documents import pdf, word

FILM = '---\naliases: [The Harbour]\ndirector: "[[Mira Holt]]"\nyear: 1998\n---\n'


def first(memory, text):
    return memory.search(text=text, abstain=False)["results"][0]


def notes(memory):
    return sorted(note["content"] for note in memory.list(kind="note", limit=100)["items"])


def paragraphs(count):
    return [
        f"Paragraph {n} is about item{n}. " + "It goes on and on. " * (5 + n % 23)
        for n in range(count)
    ]


@pytest.fixture
def put(vault):
    def put(name, content):
        vault(name, "")
        (vault.folder / name).write_bytes(content)
        return vault.folder / name

    return put


@pytest.mark.parametrize("body", ["", "A slow film about a ferry. " * 20])
def test_a_page_is_found_by_its_title_aliases_and_properties(memory, vault, sync, body):
    vault("Salt Harbour.md", FILM + body)
    for number in range(12):
        vault(f"Day {number}.md", f"Watched [[Salt Harbour]] again, time {number}.")
    sync()
    memory.settle()
    for asked in ("Salt Harbour", "The Harbour", "Mira Holt", "Salt Harbour's director"):
        assert first(memory, asked)["title"] == "Salt Harbour"
    assert "director: [[Mira Holt]]" in first(memory, "Mira Holt")["text"]
    assert {each["kind"] for each in memory.search(text="Salt Harbour")["results"]} == {"note"}
    assert memory.search(text="Salt Harbour", kinds=["fact"])["results"]


def test_a_property_changes_in_place(memory, vault, sync):
    vault("Salt Harbour.md", FILM + "A ferry.")
    sync()
    id_ = first(memory, "Mira Holt")["id"]
    vault("Salt Harbour.md", FILM.replace("Mira Holt", "Jon Vale") + "A ferry.")
    assert (sync(), sync()) == ({"changed": 1}, {"unchanged": 1})
    assert first(memory, "Jon Vale")["id"] == id_
    assert "Mira" not in str(memory.search(text="Mira Holt", kinds=["note"])["results"])
    vault("Salt Harbour.md", "---\nprivate: true\n---\nA ferry.")
    sync()
    assert "Mira" not in str(memory.items())


@pytest.mark.parametrize("count", [8, 300], ids=["one note", "several"])
def test_the_passage_that_matched_is_shown_with_its_heading(memory, vault, sync, count):
    body = "\n\n".join(["# Manual", "## Start", *paragraphs(count), "```\n# No heading\n```"])
    vault("Pump.md", f"{body}\n\nStorage\n-------\nDrain it before frost.")
    sync()
    found = first(memory, "frost")
    assert found["text"].endswith("Drain it before frost.")
    assert (found["title"], found["heading"].rpartition(" > ")[2]) == ("Pump", "Storage")
    assert first(memory, f"item{count - 1}")["heading"] == "Manual > Start"
    assert "Pump.md § Storage: " in memory.search(text="frost", format="markdown")["markdown"]


@pytest.mark.usefixtures("own_index")
def test_an_edit_embeds_only_what_changed(memory, vault, sync):
    class Vectors:
        def get(self, text, other):
            return (1.0, 0.0, 0.0) if "item250" in text or text == "meaning" else other

    embedder = memory.service.app.embedder
    text, seen, embedder.vectors = paragraphs(300), embedder.seen, Vectors()
    vault("Long.md", "\n\n".join(text))
    sync()
    memory.settle()
    assert len(seen) > 100
    seen.clear()
    text[20] = "A longer one about the quokka. " * 25
    vault("Long.md", "\n\n".join(text))
    assert (sync(), sync()) == ({"changed": 1}, {"unchanged": 1})
    memory.settle()
    assert ("quokka" in str(seen), len(seen) <= 6) == (True, True)
    assert "item250" in first(memory, "meaning")["text"]  # The rest kept their vectors.


def test_sections_cover_a_text_and_join_a_heading_to_its_words():
    text = "Lead.\n\n# A\n\n## B\n\nOne:\n\n- two\n\n# C\nThree"
    assert [(text[s.start : s.end].split(), s.heading) for s in sections(text)] == [
        (["Lead."], ""),
        (["#", "A", "##", "B", "One:", "-", "two"], "A > B"),
        (["#", "C", "Three"], "C"),
    ]


def test_links_and_backlinks_come_with_their_sentences(memory, vault, sync):
    vault(
        "films/salt.md",
        f"---\ntitle: Salt Harbour\n{FILM[4:]}It is slow. Like [Tides](Tides.md), it is wet. Yes.",
    )
    vault("Diary.md", "It rained. We saw [[salt|that film]] at home! Then bed.")
    sync()
    reply = memory.links(entity="the harbour")
    assert sorted((each["name"], each["sentence"]) for each in reply["links"]) == [
        ("Mira Holt", "director: [[Mira Holt]]"),
        ("Tides", "Like [Tides](Tides.md), it is wet."),
    ]
    [back] = reply["backlinks"]
    assert (back["sentence"], back["source"]) == (
        "We saw [[salt|that film]] at home!",
        "vault:vault/Diary.md",
    )
    memory.forget(id=back["note"])
    assert "sentence" not in memory.links(entity="Salt Harbour")["backlinks"][0]
    assert memory.refusal("links", entity="Nobody") == "not_found"


PAGE = "<title>Café</title><nav>Menu</nav><script>x()</script><h2>Care</h2>Oil the <b>hinge</b>, é."
PAGE += '<p style="display: none">Not this</p>'
FORMATS = {
    "a.pdf": pdf("Unpack it.", "Oil the hinge."),
    "a.DOCX": word("Care", "Oil the hinge."),
    "a.html": f'<meta charset="windows-1252">{PAGE}'.encode("cp1252"),
    "a.htm": PAGE.encode("utf-16"),
    "a.txt": "# Care\r\n\r\nOil the hinge.".encode("utf-8-sig"),
    "a.md": b"# Care\nOil the hinge.",
}


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_imports_alone_and_once(cli, memory, put, name):
    file = put(name, FORMATS[name])
    put("other.md", b"Not this one.")
    assert [cli("import", file)["files"] for _ in range(2)] == [{"new": 1}, {"unchanged": 1}]
    found = first(memory, "hinge")
    assert (found["title"], found["heading"], found.get("page")) == (
        "a",
        "Care",
        2 if "pdf" in name else None,
    )
    assert not any(junk in str(notes(memory)) for junk in ("Menu", "x()", "Not this", "\ufffd"))
    assert sorted(each.name for each in file.parent.iterdir()) == [name, "other.md"]


def test_what_cannot_be_read_is_named_and_the_rest_goes_in(cli, memory, vault, put):
    bad = {
        "scan.pdf": (pdf(""), "scanned"),
        "locked.pdf": (pdf("Secret", password="x"), "encrypted"),
        "cut.pdf": (pdf("Cut")[:200], "damaged"),
        "bomb.pdf": (pdf("Boom", padding=11 * MB), "10 MB"),
        "bomb.docx": (word("Boom", " " * (31 * MB)), "30 MB"),
        "locked.docx": (b"\xd0\xcf\x11\xe0 and so on", "encrypted"),
        "latin.txt": ("é".encode("cp1252"), "UTF-8"),
        "unsure.md": (b"---\nprivate: [maybe\n---\nSecret", "YAML"),
        "key.md": (b"ghp_" + b"a1B2c3D4e5" * 4, "GitHub token"),
    }
    for name, (content, _) in bad.items():
        put(name, content)
    vault("Trip.md", "---\npeople: [[Ida]], [[Jon]]\ncreated: {{date}}\n---\nWe went.")

    problems = dict(each.split(": ", 1) for each in cli("import", vault.folder)["problems"])

    assert {name: cause in problems[name] for name, (_, cause) in bad.items()} == dict.fromkeys(
        problems, True
    )
    assert (cli.result.exit_code, notes(memory)) == (1, ["We went."])
    assert "people: [[Ida]], [[Jon]]" in first(memory, "Ida")["text"]


def test_a_file_that_breaks_keeps_what_it_had(memory, put, sync):
    put("a.pdf", pdf("Oil the hinge."))
    sync()
    put("a.pdf", b"%PDF-")
    sync()
    assert notes(memory) == ["Oil the hinge."]
    put("a.pdf", pdf("Oil the hinge."))
    assert sync() == {"unchanged": 1}


def test_documents_are_hidden_as_pages_are(cli, memory, vault, put, sync):
    for name in ("payslip", "excluded", "shared"):
        put(f"files/{name}.pdf", pdf(f"The {name} text."))
    sync()
    vault("Pay.md", "---\nprivate: true\n---\n![[payslip.pdf]] [it](files/shared.pdf)")
    vault("Open.md", "[[shared.pdf]]")
    sync("--exclude", "excluded.pdf")
    assert notes(memory) == ["The shared text.", "[[shared.pdf]]"]
    assert "payslip text" not in str(memory.items())


PRIVATE = b"---\nprivate: true\n---\n"


@pytest.mark.parametrize(
    "page",
    [
        PRIVATE + b"[it](med/scan%20(1).txt)",
        PRIVATE + b"[it][1]\n\n[1]: <./med/scan (1).txt>",
        PRIVATE + b'<a href="/med/scan (1).txt">it</a>',
        PRIVATE + b"Caf\xe9 [[med/scan (1).txt]]",
        b"---\nprivate: [maybe\n---\n[[med/scan (1).txt]]",
    ],
)
def test_a_private_pages_attachment_is_told_by_its_path_however_it_is_linked(
    cli, memory, put, sync, page
):
    put("work/scan (1).txt", b"Public.")
    sync()
    put("med/scan (1).txt", b"The zebra.")
    put("Diary.md", page)
    sync()
    assert (notes(memory), "zebra" in cli.sent()) == (["Public."], False)


def test_files_that_a_private_link_may_mean_are_neither_sent_nor_erased(cli, memory, vault, sync):
    vault("a/scan.txt", "Public.")
    sync()
    vault("b/scan.txt", "The zebra.")
    vault("Diary.md", PRIVATE.decode() + "[[scan.txt]]")
    problems = cli("import", vault.folder)["problems"]
    assert [each.partition(":")[0] for each in problems] == ["a/scan.txt", "b/scan.txt"]
    assert notes(memory) == ["Public."]


def test_a_page_marked_private_is_erased_though_unreadable_and_imported_alone_too(
    cli, memory, put, sync
):
    cli("import", put("Pay.md", b"The zebra."))
    sync()
    put("Pay.md", PRIVATE + b"The zebra caf\xe9.")
    sync()
    assert "zebra" not in str(memory.items())


def test_a_tables_dates_are_read_as_their_column_shows(cli, memory, put):
    rows = "subject,predicate,object,from\nA,p,B,01/02/2024\nA,p,C,13/02/2024"
    rows += "\nA,p,D,2024-03-01T09:00+0100"
    cli("import", put("facts.csv", rows.encode()))
    starts = sorted(f["effective"]["from"] for f in memory.lookup("A", detail="detailed")["facts"])
    assert starts == ["2024-02-01T00:00:00Z", "2024-02-13T00:00:00Z", "2024-03-01T08:00:00Z"]
    mixed = put("facts.csv", f"{rows}\nA,p,E,02/13/2024".encode())
    assert "line 2: '01/02/2024' can be read in more" in cli.refusal("import", mixed)


def test_a_bad_line_is_refused_in_the_users_words(cli, put):
    line = json.dumps({"type": "fact", "s": 7, "p": "p", "o": "B"})
    assert "line 1: s: give a name" in cli.refusal("import", put("a.jsonl", line.encode()))
    line = json.dumps({"type": "entity", "name": "A\0", "entityType": "x", "observations": []})
    assert "NUL" in cli.refusal("import", put("a.jsonl", line.encode()))


def test_a_page_is_embedded_if_the_index_cannot_give_vectors_back(memory, vault, sync, monkeypatch):
    app, search = memory.service.app, memory.service.app.index.search

    def no_vectors(owner, queries, *counted):
        if any(query.wants_vectors for query in queries):
            raise Unavailable("All shards failed.")
        return search(owner, queries, *counted)

    monkeypatch.setattr(app.index, "search", no_vectors)
    vault("Short.md", "The quokka naps.")
    sync()
    memory.settle()
    assert not memory.status()["pending"]
    assert "quokka" in str(app.embedder.seen)
