import pytest

from tests.support.scenarios import node
from tests.support.service import fact, literal, objects


def test_31_lookups_keep_their_order(memory):
    written = memory.write(facts=[fact("Ferry", "docksAt", "Pier"), fact("Ferry", "hull", "Red")])
    iris = ["mem:element/pier", "mem:element/tug", "mem:element/ferry"]
    lookups = memory.recall(iris=iris, limit=1)["lookups"]
    assert [(each["iri"], each["found"], len(each["facts"])) for each in lookups] == [
        (iris[0], True, 1),
        (iris[1], False, 0),
        (iris[2], True, 1),
    ]
    assert lookups[0]["facts"][0]["target"] == written["facts"][0]["target"]
    assert lookups[2]["node"]["target"] == written["handles"]["nodes"][0]


def test_32_hops_only_gathers_the_lookups(memory):
    for numbers in (range(20), range(20, 25)):
        memory.write(facts=[fact("Depot", "stocks", literal(f"part {n}")) for n in numbers])
    plain, hopped = (memory.recall(iris=["Depot"], hops=hops) for hops in (0, 1))
    assert plain["lookups"] == hopped["lookups"]
    assert len(plain["lookups"][0]["facts"]) == 20
    assert plain["truncated"]
    assert (plain["facts"], hopped["facts"]) == ([], plain["lookups"][0]["facts"])


def test_33_concise_replies_are_short_but_keep_the_handle(memory):
    handle = memory.add("Ferry", "docksAt", "Pier")
    concise = memory.recall(iris=["Ferry"], detail="concise")
    assert concise.keys() == {"ok", "detail", "truncated", "facts", "lookups"}
    assert concise["lookups"][0]["facts"] == [
        {
            "target": handle,
            "s": node("ferry") | {"name": "Ferry"},
            "p": "docksAt",
            "o": node("pier") | {"name": "Pier"},
        }
    ]
    [itself] = memory.recall(history=handle["iri"])["facts"]
    assert (itself["target"], itself["current"]) == (handle, True)


@pytest.fixture
def rivers(memory):
    edges = ["A feeds B", "B feeds C", "B skirts D", "D feeds F"]
    memory.write(facts=[fact(*edge.split()) for edge in edges])


def test_34_a_walk_keeps_to_its_predicates_and_direction(memory, rivers):
    def walk(start, direction):
        return memory.recall(around=start, p=["feeds"], depth=3, direction=direction)

    for reply in (walk("A", "outgoing"), walk("C", "incoming")):
        assert sorted(objects(reply)) == ["B", "C"]
        assert [len(path["edges"]) for path in reply["paths"]] == [1, 2]
        assert {e["p"] for path in reply["paths"] for e in path["edges"]} == {"mem:property/feeds"}
    assert walk("C", "outgoing")["facts"] == []


def test_35_a_walk_is_cut_to_its_limit(memory, rivers):
    reply = memory.recall(around="A", p=["feeds"], limit=1, depth=3)
    [path] = reply["paths"]
    assert (path["nodes"], len(path["edges"])) == (["mem:element/a", "mem:element/b"], 1)
    assert reply["truncated"]
    assert memory.recall(around="A", p=["floods"])["facts"] == []


def test_36_the_catalog_shows_weights(memory):
    memory.add("Ferry", "docksAt", "Pier")
    rated = [node("docksAt", "property"), node("ABOUT", "property")]
    memory.judge(ratings=[{"target": each, "mode": "strengthen"} for each in rated])
    nodes = memory.recall(labels=["Property"])["nodes"]
    assert len(nodes) == 12
    assert [each["name"] for each in nodes if each["weight"] == 1] == ["ABOUT", "docksAt"]
    for each in nodes:
        assert (each["target"]["iri"], each["scope"], each["stub"]) == (each["iri"], [], False)


@pytest.mark.parametrize(
    "arguments",
    [
        {"text": "ferry", "iris": ["Ferry"]},
        {"text": "ferry", "hops": 0},
        {"history": "Ferry", "effectiveAt": "2014-01-01"},
        {"text": " "},
    ],
)
def test_37_one_selector_and_only_its_options(memory, arguments):
    assert memory.refusal("recall", **arguments) == "invalid_input"


def test_39_about_is_context_not_a_fact(memory):
    memory.add("Ferry", "docksAt", "Pier", spike="Knowledge")
    link = memory.add("Survey", "ABOUT", "Ferry", spike="Insight")
    reply = memory.recall(text="Ferry")
    assert objects(reply) == objects(memory.lookup("Ferry")) == ["Pier"]
    [about] = reply["about"]
    assert (about["rank"], about["about"]) == ("Insight", "mem:element/ferry")
    assert (about["node"]["name"], about["relationship"]["iri"]) == ("Survey", link["iri"])


@pytest.mark.parametrize("text", ["fuelGrade", "fuelgrade", "fuel grade"])
def test_40_a_predicate_is_found_by_its_name(memory, text):
    memory.add("Ferry", "fuelGrade", "Diesel")
    memory.add("Ferry", "hull", "Red")
    assert objects(memory.recall(text=text)) == ["Diesel"]
