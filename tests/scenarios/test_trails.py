import pytest

from mindcairn.domain.trails import TRAILS
from tests.support.faults import FixedEmbedder
from tests.support.service import fact, literal, objects

EXACT, NEARBY, TOLLS = "depot ships cargo bergen", "freight destination", "canal tolls"
VECTORS = {EXACT: (1.0, 0.0, 0.0), NEARBY: (0.96, 0.28, 0.0), TOLLS: (0.6, 0.8, 0.0)}


@pytest.fixture
def bergen(memory):
    memory.service.app.embedder = FixedEmbedder(VECTORS)
    memory.write(facts=[fact("Depot", "stocks", each) for each in ("Rope", "Tar", "Salt")])
    return memory.add("Depot", "shipsCargoTo", "Bergen")


def taught(memory):
    return [[f"mem:relationship/{id_}" for id_ in each.facts] for each in memory.records(TRAILS)]


@pytest.mark.parametrize("tool", ["recall", "recall_semantic"])
def test_41_a_partial_match_is_found_and_teaches_nothing(memory, tool):
    memory.add("Crane", "rule", literal("halts lifting during strong wind"))
    [found] = memory.call(tool, text="does lifting stop if the wind rises")["facts"]
    assert "keyword" in found["via"]
    assert taught(memory) == []


def test_42_a_full_match_ranks_first_and_is_taught(memory, bergen):
    assert memory.recall_semantic(text=EXACT)["facts"][0]["target"] == bergen
    assert taught(memory) == [[bergen["iri"]]]


def test_43_a_trail_answers_a_query_that_shares_no_word(memory, bergen):
    memory.recall_semantic(text=EXACT)
    reply = memory.recall_semantic(text=NEARBY)
    assert [each["via"] for each in reply["facts"]] == [["trail"]] + [["context"]] * 3
    assert (objects(reply)[0], sorted(objects(reply)[1:])) == ("Bergen", ["Rope", "Salt", "Tar"])
    assert len(taught(memory)) == 1


def test_44_an_unknown_label_finds_and_teaches_nothing(memory, bergen):
    assert memory.recall_semantic(text=EXACT, labels=["Submarine"])["facts"] == []
    assert taught(memory) == []


def test_45_only_a_trail_that_leads_somewhere_is_kept_alive(memory, bergen, clock):
    tolls = memory.add("Canal", "tolls", "Ships")
    memory.recall_semantic(text=EXACT)
    memory.recall_semantic(text=TOLLS)
    memory.withdraw(target=tolls)

    def expiries():
        return {f"mem:relationship/{t.facts[0]}": t.expires_at for t in memory.records(TRAILS)}

    before = expiries()
    clock.advance(days=10)
    for _ in range(2):
        assert memory.recall_semantic(text=EXACT)["facts"][0]["rank"] == 1
    assert expiries()[bergen["iri"]] > before[bergen["iri"]]
    assert expiries()[tolls["iri"]] == before[tolls["iri"]]
    assert len(taught(memory)) == 2
    assert len(memory.recall_semantic(text="depot")["facts"]) == 4
    assert max(map(len, taught(memory))) == 3


def test_46_vectors_of_another_model_are_never_compared(memory, bergen):
    memory.recall_semantic(text=EXACT)
    memory.settle()
    memory.service.app.embedder = FixedEmbedder(VECTORS, model="another")
    reply = memory.recall_semantic(text=NEARBY)
    assert (reply["facts"], reply["degraded"]) == ([], ["embedding_space"])
    assert memory.recall_semantic(text="bergen")["facts"][0]["target"] == bergen
