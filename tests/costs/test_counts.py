"""The counts that docs/performance.md publishes: warm, with a settled index and no aliases."""

import os
from types import SimpleNamespace

import pytest

from benchmarks.meter import Meter
from tests.support.service import fact, literal

LARGE_ENTITY = int(os.environ.get("MINDCAIRN_TEST_FACTS", "200"))
CITIES = ("Berlin", "Munich", "Graz")


@pytest.fixture
def meter(memory):
    memory.write(facts=[fact("Orion", "uses", f"Tool {name}") for name in "abcdefghijkl"])
    memory.write(facts=[fact(f"Tool {name}", "ownedBy", f"Team {name}") for name in "abcdefghijkl"])
    said = [{"content": f"Pallet {n} went to the depot.", "speaker": "Ana"} for n in range(15)]
    memory.remember(notes=said, conversation="c")
    memory.remember(notes=[{"content": f"Invoice {n} is overdue."} for n in range(15)])
    memory.remember(notes=[{"content": f"I live in {city}.", "role": "user"} for city in CITIES])
    memory.settle()
    memory.context(text="A container's first call measures the model and checks the index.")
    with Meter(memory.service.app).installed() as meter:
        yield meter


def many(count):
    return [fact(f"Service {n}", "needs", f"Library {n}") for n in range(count)]


def turns(count):
    return [{"role": "user", "content": f"Is crate {n} of {count} here yet?"} for n in range(count)]


# A call, and its most round trips, read units and write units.
CALLS = {
    "write one": ("write", {"facts": [fact("Orion", "uses", "Redis")]}, 3, 40, 25),
    "write twenty": ("write", {"facts": many(20)}, 3, 170, 300),
    "remember": ("remember", {"content": "The standup moved."}, 2, 20, 20),
    "remember a message": ("remember", {"messages": turns(1), "conversation": "c"}, 4, 20, 20),
    "remember twenty": ("remember", {"notes": turns(20), "conversation": "c"}, 2, 140, 200),
    "remember a claim": ("remember", {"content": "Orion depends on Kafka."}, 2, 40, 50),
    "lookup": ("recall", {"iris": ["Orion"], "limit": 10}, 3, 20, 0),
    "recall by text": ("recall", {"text": "tool", "limit": 10}, 3, 40, 0),
    "search notes": ("search", {"text": "which invoice is late"}, 3, 40, 0),
    "search turns": ("search", {"text": "where did the pallets go"}, 4, 40, 0),
    "search facts": ("search", {"text": "which tools does Orion rely on"}, 4, 40, 0),
    "context": ("context", {"text": "where did the pallets go"}, 4, 40, 0),
    "context with a change": ("context", {"text": "where do I live"}, 4, 40, 0),
    "context with facts": ("context", {"text": "which tools does Orion rely on"}, 4, 45, 0),
    "around one hop": ("recall", {"around": "Orion"}, 3, 25, 0),
    "around two hops": ("recall", {"around": "Orion", "depth": 2}, 5, 70, 0),
}


def test_each_call_stays_within_its_counts(memory, meter):
    """Units include the background work that a call causes."""
    exceeded = {}
    for name, (tool, arguments, *most) in CALLS.items():
        meter.reset()
        memory.call(tool, **arguments)
        round_trips = meter.round_trips
        memory.settle()
        counts = round_trips, meter.reads, meter.writes
        print(f"| {name} | {round_trips} | {meter.reads} | {meter.writes} |")
        if any(count > limit for count, limit in zip(counts, most, strict=True)):
            exceeded[name] = counts
    assert exceeded == {}


def test_a_page_costs_the_same_however_many_facts_an_entity_has(memory, meter):
    def cost_of_a_page(entity, facts):
        for start in range(0, facts, 20):
            memory.write(
                facts=[fact(entity, "has", literal(f"{n:04}")) for n in range(start, start + 20)]
            )
        return [cost_of(iris=[entity]), cost_of(around=entity)]

    def cost_of(**selector):
        meter.reset()
        memory.recall(**selector)
        return meter.round_trips, meter.reads

    assert cost_of_a_page("Small", 100) == cost_of_a_page("Large", LARGE_ENTITY)


def test_a_history_costs_what_is_new_in_it(memory, meter):
    def cost_at(turn):
        history = [{"role": "user", "content": f"Turn {n}."} for n in range(turn)]
        memory.remember(messages=history[:-2], conversation="long")
        memory.settle()
        meter.reset()
        memory.remember(messages=history, conversation="long")
        print(f"| turn {turn} | {meter.round_trips} | {meter.reads} | {meter.writes} |")
        return meter.round_trips, meter.reads, meter.writes

    early, late = cost_at(10), cost_at(200)
    assert all(after <= before + 2 for before, after in zip(early, late, strict=True))


def test_a_note_that_a_model_reads_takes_a_job(memory, meter):
    memory.service.app.extractor = SimpleNamespace(extract=lambda *_: [])
    memory.note("The standup moved.")
    memory.settle()
    assert meter.writes <= 28  # The job's ten, and two to count the call against the daily cap.


def test_context_reads_no_more_notes_than_its_budget_can_show(memory, meter):
    text = "went by the northern road to the old depot, as the bridge was shut for the whole week"
    memory.remember(notes=[{"content": f"Crate {n} {text}, and {text}."} for n in range(40)])
    memory.settle()
    meter.reset()
    shown = memory.context(text="Which crates went to the depot?", profile=False)["sources"]
    assert 10 < len(shown) < meter.reads <= len(shown) + 12
