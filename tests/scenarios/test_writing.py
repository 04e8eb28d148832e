import pytest

from tests.support.faults import aws_error
from tests.support.mcp import list_tools
from tests.support.scenarios import EAST, WEST, episodes, years
from tests.support.service import at_once, fact, objects

CORE = {"recall", "recall_semantic", "write", "revise", "withdraw", "judge", "place", "unify"}


def test_01_tools_are_listed_without_storage(memory, faults):
    list_tools(memory)  # Only checking the key reads the table, and that is remembered.
    faults.on("*", lambda _: aws_error("InternalServerError"))
    assert list_tools(memory).keys() >= CORE


def test_02_an_empty_catalog_has_the_built_ins(memory):
    nodes = memory.recall(labels=["Class", "Property"])["nodes"]
    assert [each["labels"] for each in nodes] == [["Class"]] * 3 + [["Property"]] * 11
    assert [each["name"] for each in nodes[:4]] == ["Class", "Element", "Property", "ABOUT"]


def test_03_the_first_name_stays_and_labels_accumulate(memory):
    memory.add("Ferry", "docksAt", "Pier")
    cited = {
        "kind": "node",
        "iri": "mindreader:element/ferry",
        "name": "Boat",
        "labels": ["Vessel"],
    }
    memory.add(cited, "hull", "Red")
    ferry = memory.lookup("mem:element/ferry")["node"]
    assert (ferry["name"], ferry["labels"]) == ("Ferry", ["Element", "Vessel"])


def test_04_concurrent_writes_make_one_entity(memory):
    facts = [fact("Tug", "tows", "Barge"), fact("Pilot", "boards", "Tug")]
    memory.is_eager = False
    replies = at_once(lambda: memory.write(facts=facts), lambda: memory.write(facts=facts[::-1]))
    assert sorted(reply["noop"] for reply in replies) == [False, True]
    assert len(memory.lookup("Tug")["facts"]) == 2


def test_05_a_predicate_is_made_on_first_use(memory):
    reply = memory.write(facts=[fact("Ferry", "docksAt", "Pier")])
    made = memory.lookup("mem:property/docksAt", scope=[])["node"]
    assert (made["scope"], made["stub"], made["weight"]) == ([], False, 0)
    assert [episode.iri for episode in episodes(memory)] == [reply["episode"]["iri"]]
    assert memory.lookup(reply["episode"]["iri"])["node"]["tool"] == "write"


def test_06_layers_filter(memory):
    for colour, scope in [("Red", []), ("Green", [EAST]), ("Blue", [WEST])]:
        memory.add(f"{colour} buoy", "colour", colour, scope)

    def seen(scope):
        return sorted(objects(memory.recall(text="buoy", scope=scope)))

    assert seen([]) == ["Red"]
    assert seen([EAST]) == ["Green", "Red"]
    assert seen([WEST]) == ["Blue", "Red"]
    assert seen([EAST, WEST]) == ["Blue", "Green", "Red"]


def test_07_a_batch_is_one_episode_and_its_repeat_is_none(memory):
    first = memory.write(facts=[fact("Ferry", "calls", port) for port in ("Oslo", "Kiel", "Riga")])
    assert [each["noop"] for each in first["facts"]] == [False] * 3
    by_iri = [fact({"iri": f["s"]["iri"]}, "calls", {"iri": f["o"]["iri"]}) for f in first["facts"]]
    again = memory.write(facts=by_iri)
    assert (again["noop"], again["episode"]) == (True, None)
    assert [each["noop"] for each in again["facts"]] == [True] * 3
    assert len(episodes(memory)) == 1


def test_08_writing_in_another_layer_widens(memory):
    handle = memory.add("Ferry", "docksAt", "Pier")
    [again] = memory.write(facts=[fact("Ferry", "docksAt", "Pier")], scope=[WEST])["facts"]
    assert (again["target"], again["scope"]) == (handle, [EAST, WEST])


def test_09_a_layer_cannot_change_a_global_fact(memory):
    handle = memory.add("Ferry", "docksAt", "Pier", [])
    assert memory.write(facts=[fact("Ferry", "docksAt", "Pier")])["noop"]
    assert memory.refusal("revise", target=handle, replacement="Quay") == "precondition_failed"
    assert memory.refusal("withdraw", target=handle) == "precondition_failed"
    assert memory.refusal("withdraw", subject="Ferry") == "precondition_failed"


GOOD = fact("Ferry", "docksAt", "Pier")


@pytest.mark.parametrize(
    "arguments",
    [
        {"facts": [fact("Ferry", "calls", f"Port {n}") for n in range(21)]},
        {"facts": [GOOD, fact("New", "SUPERSEDES", "Old")]},
        {"facts": [GOOD, GOOD | {"effective": {"from": "2014-01-01T00:00:00"}}]},
        {"facts": [GOOD, GOOD | {"effective": years(2014, 2014)}]},
        {"facts": [GOOD, fact("Ferry", "ABOUT", "Pier", effective={})]},
        {"facts": [GOOD], "scope": ["global"]},
    ],
    ids=["21 facts", "system predicate", "no offset", "empty interval", "structural", "global"],
)
def test_10_a_bad_batch_stores_nothing(memory, arguments):
    before = memory.items()
    assert memory.refusal("write", **arguments) == "invalid_input"
    assert memory.items() == before


def test_10_but_a_bare_date_and_a_lower_case_reserved_word_are_fine(memory):
    [written] = memory.write(
        facts=[fact("V2", "supersedes", "V1", effective={"from": "2014-01-01"})]
    )["facts"]
    assert written["effective"] == years(2014)
    assert objects(memory.recall(text="supersedes")) == ["V1"]


def test_17_values_coexist(memory):
    memory.add("Ferry", "hull", "Red")
    reply = memory.write(facts=[fact("Ferry", "hull", "Blue")])
    [advice] = reply["review"]["alternatives"]
    assert advice["target"] == reply["facts"][0]["target"]
    assert [each["o"]["name"] for each in advice["conflicts"]] == ["Red"]
    assert reply["facts"][0]["conflicts"] == []
    assert sorted(objects(memory.lookup("Ferry"))) == ["Blue", "Red"]


def test_18_a_contradiction_joins_facts(memory):
    red = {ship: memory.add(ship, "hull", "Red") for ship in ("Ferry", "Tug")}
    memory.is_eager = False
    at_once(*(lambda ship=ship: memory.add(ship, "hull", "Blue", contradicts=True) for ship in red))
    blue = memory.lookup("Blue")["facts"]
    assert {each["s"]["name"]: each["contradicts"] for each in blue} == {
        ship: [handle] for ship, handle in red.items()
    }
    again = memory.write(facts=[fact("Tug", "hull", "Blue", contradicts=True)])
    assert again["noop"]
    assert [each["o"]["name"] for each in again["facts"][0]["conflicts"]] == ["Red"]


def test_38_a_spike_belongs_to_its_fact(memory):
    memory.add("Ferry", "hull", "Red")
    memory.add("Ferry", "docksAt", "Pier", spike="Knowledge")
    reply = memory.recall(text="Ferry")
    assert [(f["s"]["iri"], f["spike"]) for f in reply["facts"]] == [
        ("mem:element/ferry", "Knowledge"),
        ("mem:element/ferry", None),
    ]
    assert reply["about"] == []
