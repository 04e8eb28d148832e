"""Work grows in step with the input. It is counted, and timed only by benchmarks/scaling.py."""

import sys
from contextlib import contextmanager
from datetime import UTC, datetime
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from benchmarks.meter import Meter
from mindcairn.domain.entities import Entity
from mindcairn.domain.extraction import fields, rules, stance
from mindcairn.domain.extraction.claims import Utterance
from mindcairn.domain.names import Node
from mindcairn.domain.persona import relationships
from mindcairn.domain.scan import contradictions
from mindcairn.engine import fact_loading
from mindcairn.features.integrity import scan
from tests.support.service import fact


@contextmanager
def calls_made():
    """Those of every Python function, on this thread."""
    counted = SimpleNamespace(count=0)

    def on_event(_frame, event, _argument):
        counted.count += event == "call"

    sys.setprofile(on_event)
    try:
        yield counted
    finally:
        sys.setprofile(None)


def spy(monkeypatch, module, name):
    monkeypatch.setattr(module, name, watched := Mock(wraps=getattr(module, name)))
    return watched


def write(memory, facts):
    for start in range(0, len(facts), 20):
        memory.write(facts=facts[start : start + 20])


def test_relationships_take_work_for_each_friend_and_note_and_not_for_each_pair():
    def work(count):
        names = [f"Friend {n}" for n in range(count)]
        ana, *friends = (Entity.new(name, Node.of(name)) for name in ("Ana", *names))
        said = (f"I argued with {name}." for name in names)
        notes = [SimpleNamespace(content=text, speaker="Ana", role="user") for text in said]
        with calls_made() as calls:
            turns = relationships.turns(ana, friends, notes)
        assert [[turn.note for turn in turns[each]] for each in friends] == [[n] for n in notes]
        return calls.count

    work(1)  # Compiles the patterns.
    assert work(200) < 12 * work(20)


def test_a_title_is_read_once_however_many_lines_stand_under_it(monkeypatch):
    readers = [spy(monkeypatch, stance, "frames_what_follows")]
    readers += [spy(monkeypatch, fields, name) for name in ("subject_of", "is_section")]

    def readings(count):
        bullets = "".join(f"- Owner: Team {n}\n" for n in range(count))
        text = f"# Orion\n## {'Long ' * 200}details\n{bullets}"
        for reader in readers:
            reader.reset_mock()
        claims = rules.extract(Utterance(text, "Ana", "user", datetime.now(UTC), "Ana"))
        assert [claim.object for claim in claims] == ["Orion"] * count
        return [reader.call_count for reader in readers]

    assert readings(50) == readings(5)


def test_a_scan_compares_a_fact_with_a_few_others(memory, monkeypatch):
    memory.configure(governance="detect")
    write(memory, [fact("Ana", p, f"Town {n}") for n in range(20) for p in ("likes", "dislikes")])
    write(memory, [fact("Ana", "livesIn", f"City {n}") for n in range(20)])
    comparisons = spy(monkeypatch, contradictions, "conflict")
    assert memory.scan(rules=["contradiction"])["counts"] == {"contradiction": 20 + 19}
    assert comparisons.call_count <= 3 * 40


@pytest.mark.parametrize("label", ["Person", "Task"])
def test_a_scan_does_not_wait_for_each_entity_in_turn(memory, monkeypatch, label):
    subjects = [{"name": f"Thing {n}", "labels": [label]} for n in range(40)]
    write(memory, [fact(each, "hasStatus", "Open") for each in subjects])
    queries = spy(monkeypatch, memory.service.app.store, "query")
    with Meter(memory.service.app).installed() as meter:
        assert memory.scan()["status"] == "processed"
    assert meter.round_trips <= 25
    assert queries.call_count <= 40 * (4 if label == "Task" else 2) + 15


def test_a_scan_finds_a_denial_among_more_values_than_it_reads(memory, monkeypatch):
    monkeypatch.setattr(fact_loading, "_SIBLINGS_READ", 2)
    monkeypatch.setattr(fact_loading, "_MOST_SIBLINGS_READ", 3)
    monkeypatch.setattr(scan, "RECORDS_PER_STEP", 8)
    write(memory, [fact("Ana", p, f"Town {n}") for n in range(10) for p in ("likes", "dislikes")])
    started = memory.scan(rules=["contradiction"])
    memory.settle()
    assert memory.scan(id=started["id"])["counts"] == {"contradiction": 10}
