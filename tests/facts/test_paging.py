"""Whatever lists, pages; and entities with many facts crowd nothing out."""

import base64

from mindcairn.api.cursors import mark_of
from tests.support.service import fact, literal, objects


def paged(memory, field, **arguments):
    found, cursor = [], None
    while True:
        reply = memory.recall(cursor=cursor, **arguments)
        found += field(reply)
        cursor = reply.get("nextCursor")
        assert reply["truncated"] == bool(cursor)
        if not cursor:
            return found


def test_pages_give_everything_once(memory):
    shop = {"name": "Shop", "labels": ["Site"]}
    memory.write(facts=[fact(shop, f"sells{n % 3}", f"Item {n}") for n in range(7)])
    memory.write(facts=[fact(f"Buyer {n}", "visits", "Store") for n in range(4)])
    memory.write(facts=[fact("Store", "sells0", "Item 0"), fact("Store", "rivals", "Store")])
    memory.withdraw(subject="Shop", p="sells2")
    memory.unify(source="Shop", target="Store")
    listings = [
        (10, lambda reply: reply["lookups"][0]["facts"], {"iris": ["Shop"]}),
        (12, lambda reply: reply["facts"], {"history": "Shop"}),
        (10, lambda reply: reply["facts"], {"labels": ["Site"]}),
        (16, lambda reply: reply["nodes"], {"labels": ["Property"]}),
    ]
    for size, field, selector in listings:
        whole = sorted(map(str, field(memory.recall(**selector))))
        assert len(set(whole)) == size
        for limit in (1, size - 1):
            assert sorted(map(str, paged(memory, field, limit=limit, **selector))) == whole
        memory.settle()
        mark = memory.recall(limit=1, **selector)["nextCursor"][: len(mark_of())]
        for text in ("nonsense", "-1:", "0:" + "x" * 1100, "²:", ""):
            cursor = mark + base64.urlsafe_b64encode(text.encode()).decode()
            assert memory.refusal("recall", cursor=cursor, **selector) == "invalid_input"


def test_a_cursor_is_refused_by_every_listing_but_its_own(memory):
    for space in (memory, memory.in_space("other")):
        space.remember(notes=[{"content": f"{name} uses Redis."} for name in ("Orion", "Vega")])
        space.write(facts=[fact("Shop", "sells", f"Item {n}") for n in range(2)])
    memory.settle()
    listings = [
        (memory, "list", {"kind": "entity"}),
        (memory.in_space("other"), "list", {"kind": "entity"}),
        (memory, "list", {"kind": "note"}),
        (memory, "recall", {"iris": ["Shop"]}),
        (memory, "recall", {"history": "Shop"}),
        *((memory, tool, {}) for tool in ("proposals", "audit", "export")),
    ]
    for own in listings:
        space, tool, arguments = own
        ask = getattr(space, tool)
        cursor = ask(limit=1, **arguments)["nextCursor"]
        assert ask(cursor=cursor, **arguments)["ok"]
        for space, tool, arguments in (each for each in listings if each is not own):
            assert space.refusal(tool, cursor=cursor, **arguments) == "invalid_input"


def test_a_cursor_outlives_the_fact_that_it_stopped_at(memory):
    memory.write(facts=[fact("Shop", "sells", f"Item {n}") for n in range(4)])
    first = memory.lookup("Shop", limit=2)
    memory.withdraw(target=first["facts"][1]["target"])
    rest = memory.lookup("Shop", cursor=first["nextCursor"])
    assert sorted(objects(first) + objects(rest)) == [f"Item {n}" for n in range(4)]


def test_a_label_lists_all_facts_of_a_busy_entity_among_quiet_ones(memory):
    names = [f"Host {n}" for n in range(50)] + ["Host 0"] * 30
    facts = [
        fact({"name": name, "labels": ["Host"]}, "has", literal(str(n)))
        for n, name in enumerate(names)
    ]
    for start in range(0, 80, 20):
        memory.write(facts=facts[start : start + 20])
    reply = memory.recall(labels=["Host"], limit=100)
    assert (len(reply["facts"]), reply["truncated"]) == (80, False)


def test_a_walk_prefers_the_way_that_avoids_a_hub(memory):
    memory.write(facts=[fact(f"Spoke {n}", "joins", "Hub") for n in range(17)])
    ways = [("Start", "Hub"), ("Hub", "Goal"), ("Start", "Lane"), ("Lane", "Goal"), ("Goal", "End")]
    memory.write(facts=[fact(s, "leadsTo", o) for s, o in ways])
    reply = memory.recall(around="Start", depth=3, limit=4)
    paths = ["/".join(iri.rpartition("/")[2] for iri in each["nodes"]) for each in reply["paths"]]
    assert paths == ["start/lane", "start/lane/goal", "start/hub", "start/lane/goal/end"]
    assert reply["truncated"]
    assert len(memory.recall(around="Start", depth=3, limit=100)["facts"]) == 22


def test_alternatives_stop_at_20_and_are_not_hidden_by_other_layers(memory):
    for batch in range(4):
        facts = [fact("Log", "has", literal(f"{batch}.{n}")) for n in range(20)]
        reply = memory.write(facts=facts, scope=["a"])
    assert len(reply["review"]["alternatives"][-1]["conflicts"]) == 20
    for count in range(6):
        facts = [fact("Log", "has", literal(str(count)), contradicts=True)]
        [written] = memory.write(facts=facts, scope=["b"], detail="detailed")["facts"]
        assert len(written["conflicts"]) == count
