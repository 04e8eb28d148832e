import pytest

from tests.support.scenarios import node
from tests.support.service import at_once, fact, objects

CRANE, CRANES = fact("Harbor Crane", "lifts", "Cargo"), fact("Harbor Cranes", "lifts", "Cargo")


@pytest.mark.parametrize("calls", [[[CRANE], [CRANES]], [[CRANES], [CRANE]], [[CRANES, CRANE]]])
def test_47_near_names_are_offered_for_merging(memory, calls):
    *_, last = [memory.write(facts=facts) for facts in calls]
    [merge] = last["review"]["unify"]
    assert (merge["source"], merge["target"]) == (node("harbor-cranes"), node("harbor-crane"))
    assert merge["similarity"] == pytest.approx(12 / 13)


def test_48_twin_facts_become_one_and_keep_a_concurrent_rating(memory):
    handles = [each["target"] for each in memory.write(facts=[CRANE, CRANES])["facts"]]
    smaller = min(handles, key=lambda handle: handle["iri"])
    memory.is_eager = False
    at_once(
        lambda: memory.unify(source=node("harbor-cranes"), target=node("harbor-crane")),
        lambda: memory.judge(ratings=[{"target": smaller, "mode": "strengthen"}]),
    )
    by_old_name = memory.lookup("Harbor Cranes")
    assert by_old_name["node"]["iri"] == "mem:element/harbor-crane"
    [survivor] = by_old_name["facts"]
    assert (survivor["target"], survivor["current"], survivor["weight"]) == (smaller, True, 1)


def test_49_predicates_can_be_unified(memory):
    memory.write(facts=[fact("Tug", p, "Barge") for p in ("mooredAlongside", "mooredAlongsides")])
    source, target = node("mooredAlongsides", "property"), node("mooredAlongside", "property")
    memory.unify(source=source, target=target)
    assert objects(memory.lookup("Tug")) == ["Barge"]
    assert [each["p"] for each in memory.recall(text="moored")["facts"]] == ["mooredAlongside"]


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (node("tug"), node("tows", "property")),
        (node("tows", "property"), node("ABOUT", "property")),
        (node("tows", "property"), node("CONTRADICTS", "property")),
        (node("ABOUT", "property"), node("tows", "property")),
    ],
)
def test_50_unlike_things_cannot_be_unified(memory, source, target):
    memory.add("Tug", "tows", "Barge")
    assert memory.refusal("unify", source=source, target=target) == "invalid_input"
