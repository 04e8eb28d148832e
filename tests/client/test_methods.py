import asyncio
import json
import subprocess
import sys
from datetime import date
from typing import get_type_hints

import httpx
import pytest

from mindcairn.client import InvalidInput, Unauthenticated, base, entity, literal, options
from tests.support.faults import DownEmbedder
from tests.support.service import TOOLS, objects


def test_importing_the_sdk_loads_no_server_code():
    code = "import sys, json, mindcairn.client; print(json.dumps([*sys.modules]))"
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", code]))
    ours = {name for name in loaded if name.startswith("mindcairn.") and ".client" not in name}
    assert ours == {"mindcairn.domain", "mindcairn.domain.errors"}
    assert not {"boto3", "pydantic", "starlette", "mcp", "openai", "moto"} & {*loaded}


@pytest.mark.parametrize(
    ("typed", "tool"),
    [
        (options.Change, "write"),
        (options.Revise, "revise"),
        (options.Recall, "recall"),
        (options.Lookup, "recall"),
        (options.Ranked, "recall_semantic"),
        (options.Remember, "remember"),
        (options.Reasoned, "forget"),
        (options.Browse, "list"),
        (options.Profile, "profile"),
        (options.Search, "search"),
        (options.Audit, "audit"),
        (options.Erase, "erase"),
    ],
)
def test_every_typed_option_is_an_argument_of_its_tool(typed, tool):
    assert (
        options.camel_cased(get_type_hints(typed)).keys() <= TOOLS[tool].schema["properties"].keys()
    )


def test_one_alias_is_not_taken_for_its_letters(sdk):
    sdk.write(entity("Orion", aliases="billing"), "uses", "Redis")
    assert [len(list(sdk.facts(name))) for name in ("billing", "b")] == [1, 0]


def test_a_note_is_its_words_or_a_mapping_alone_or_in_a_list(sdk):
    sdk.remember(["One", {"content": "Two", "speaker": "Bo"}], speaker="Ana")
    sdk.remember({"content": "Three", "speaker": "Cy"})
    said = {each["content"]: each["speaker"] for each in sdk.list("note")}
    assert said == {"One": "Ana", "Two": "Bo", "Three": "Cy"}


@pytest.mark.parametrize("space", ["acme/payments", "", ".."])
def test_a_space_that_would_change_the_route_is_named_as_the_fault(sdk, space):
    with pytest.raises(InvalidInput, match="space's id"):
        sdk.in_space(space).search("Orion")


def test_the_life_of_a_fact(sdk):
    orion = entity("Orion", "Service", aliases=["billing"])
    written = sdk.write(orion, "uses", "Redis", effective={"from": date(2024, 3, 1)})
    revised = sdk.revise(written["facts"][0]["target"], "Valkey", reason="Licence.")
    sdk.write_all([("Orion", "hasPort", literal(8443)), {"s": "Ana", "p": "owns", "o": "Orion"}])
    assert objects(sdk.recall(iris=["billing"], effective_at=date(2024, 4, 1))["lookups"][0]) == [
        "Valkey"
    ]
    assert len(sdk.relate("Ana", "Valkey")["paths"][0]["facts"]) == 2
    assert objects(sdk.recall_semantic("port"))[0] == "8443"
    assert sdk.place(revised["target"], add=["team:a"])["summary"]["changed"] == 1
    assert sdk.unify("Redis", "Valkey")["node"]["name"] == "Valkey"
    assert sdk.withdraw(subject="Orion")["withdrawn"] == 2
    assert [fact["current"] for fact in sdk.history("Orion")].count(False) >= 2


def test_the_life_of_a_note(sdk, memory):
    notes = [{"content": "Orion depends on Kafka.", "occurred_at": date(2024, 3, 1)}]
    [note] = sdk.remember(notes, speaker="Ana")["notes"]
    memory.settle()
    [proposal] = sdk.proposals()
    assert sdk.review(proposal["id"], "accept")["decisions"][0]["applied"]
    assert [each["id"] for each in sdk.list("note", from_="2024-02-01", to="2024-04-01")] == [
        note["id"]
    ]
    sdk.forget(note["id"])
    assert [each["kind"] for each in sdk.search("Kafka")["results"]] == ["fact"]
    stored = sdk.offload("one\ntwo\n")
    assert sdk.read_output(stored["id"], lines="2")["text"].strip() == "two"


def test_pages_are_fetched_as_they_are_needed(sdk, async_sdk, wire, memory, monkeypatch):
    monkeypatch.setattr(base, "_PAGE", 2)
    sdk.write_all([("Hub", "has", f"Spoke {n}") for n in range(5)])
    facts = sdk.facts("Hub")
    seen = [next(facts)]
    assert len(wire.requests) == 2
    assert sorted(objects({"facts": [*seen, *facts]})) == [f"Spoke {n}" for n in range(5)]

    async def names():
        async with async_sdk as client:
            return [each["name"] async for each in client.list("entity")]

    assert len(set(asyncio.run(names()))) == 6


def test_a_space_may_have_any_legal_id(sdk):
    ana = sdk.in_space("auth0|ana+1@example.com")
    ana.write("Ana", "likes", "Tea")
    assert [space["id"] for space in sdk.spaces()] == [ana.status()["id"]] == [ana.space]
    assert sdk.space == "default"


def test_prefetch_gives_nothing_unless_it_is_sure(sdk, async_sdk, wire, memory):
    sdk.write("Orion", "uses", "Redis")
    sdk.remember("Load tests went well this week.")
    memory.settle()
    assert "Orion uses Redis" in sdk.prefetch("Before I change anything, what does Orion use?")
    assert "Orion uses Redis" in asyncio.run(
        async_sdk.prefetch("what does orion use", time_zone="UTC")
    )
    for turn in ("", "thanks!", "What does Zeus use?", "please rename this variable"):
        assert sdk.prefetch(turn) == "", turn

    memory.service.app.embedder = DownEmbedder()
    assert sdk.prefetch("redis")
    assert sdk.prefetch("this week's weather") == ""


def test_prefetch_does_not_hold_up_a_turn_but_does_not_hide_a_bad_key(sdk, wire):
    wire.mishaps = [httpx.ReadTimeout("timed out")]
    assert sdk.prefetch("What does Orion use?", timeout=0.5) == ""
    assert [request.extensions["timeout"]["read"] for request in wire.requests] == [0.5]
    with pytest.raises(Unauthenticated):
        wire.client(key="wrong").prefetch("What does Orion use?")


def test_none_is_not_remembered_as_a_word(memory):
    fact = {"s": "Orion", "p": "hasPort", "o": literal(None)}
    assert "a literal takes value" in memory.failure("write", facts=[fact])["message"]


@pytest.mark.parametrize("space", ["", 42])
def test_a_missing_user_id_is_not_the_default_space(wire, space):
    with pytest.raises(InvalidInput, match="cannot be a space's id"):
        wire.client(space=space).remember("I like tea.")
    assert wire.requests == []


def test_messages_must_be_a_list(sdk):
    with pytest.raises(InvalidInput, match="messages is a list"):
        sdk.remember(messages="hi")
