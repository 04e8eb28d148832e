"""One workload, with faults at its calls: nothing is lost or doubled, and all work ends."""

import math
import os
import random
import uuid
from dataclasses import replace
from itertools import product

import pytest

from mindcairn.domain.outbox import OUTBOX
from mindcairn.domain.records import Touch
from mindcairn.engine import transaction
from mindcairn.engine.ports import Slice
from tests.reliability import workloads
from tests.reliability.injection import FAULTS, LOST_COMMIT
from tests.reliability.witness import Call, Witness
from tests.support.service import fact

SHARE = float(os.environ.get("MINDCAIRN_TEST_FAULTS", "0"))
SEED = os.environ.get("MINDCAIRN_TEST_SEED", "0")
SERVICES = list(dict.fromkeys(fault.service for fault in FAULTS))
WORKLOADS = [workloads.facts, workloads.chat, workloads.page, workloads.erasure, workloads.upgrade]


def cases(values, service_of):
    """On OpenSearch an erasure waits half a minute, so the adapter's own tests cover that."""
    return [
        pytest.param(work, service_of(each), each, id=f"{work.__name__}-{each}")
        for work, each in product(WORKLOADS, values)
        if (work, service_of(each)) != (workloads.erasure, "opensearch")
    ]


def new_witness(service):
    return Witness(service.tenant(f"t{uuid.uuid4().hex[:12]}"))


@pytest.fixture
def survive(request, long_run, service, switch, clock, work, dependency):
    """Runs the workload with a plan's faults. Gives the calls that each fault fitted."""

    def run(plan):
        witness = new_witness(service)
        switch.arm(plan)
        try:
            work(witness, clock)
            return switch.seen, switch.injected
        except AssertionError as error:
            error.add_note(f"Injected at: {plan}")
            raise
        finally:
            switch.arm({})

    if dependency in ("opensearch", "bedrock"):
        request.getfixturevalue(f"switched_{dependency}")
    run({})  # The first makes the index, and measures the model.
    return run


@pytest.mark.parametrize(("work", "dependency", "name"), cases(SERVICES, str))
def test_many_faults_in_one_run(survive, name):
    dice = random.Random(SEED)
    fitting, _ = survive({})
    plan = {
        fault: dice.sample(range(fitting[fault]), min(1 + fitting[fault] // 3, 3))
        for fault in FAULTS
        if fault.service == name and fitting[fault]
    }
    _, injected = survive(plan)
    assert injected


@pytest.mark.skipif(not SHARE, reason="`make test-faults` runs it.")
@pytest.mark.parametrize(("work", "dependency", "fault"), cases(FAULTS, lambda each: each.service))
def test_a_fault_at_each_call_in_turn(survive, fault, work):
    calls = survive({})[0][fault]
    dice = random.Random(f"{SEED} {work.__name__} {fault}")
    positions = dice.sample(range(calls), math.ceil(calls * SHARE))
    injected = sum(bool(survive({fault: [position]})[1]) for position in positions)
    print(f"\n{work.__name__}, {fault}: survived at {injected} of {calls} calls")
    assert injected or not calls


def test_the_checks_notice_if_receipts_are_not_kept(service, switch, clock, monkeypatch):
    monkeypatch.setattr(transaction.Intent, "of", _without_request_id(transaction.Intent.of))
    witness = new_witness(service)
    witness.do("write", facts=[fact("Orion", "feeds", "Kafka")])
    switch.arm({LOST_COMMIT: [0]})
    witness.do("judge", ratings=[{"target": "Orion", "mode": "strengthen"}])
    with pytest.raises(AssertionError, match="A lookup differs"):
        witness.check_lookups()


def _without_request_id(of):
    return lambda *arguments: replace(of(*arguments), request_id=None)


def test_the_checks_notice_if_reads_ignore_the_outbox(service, switch, clock, monkeypatch):
    query = service.app.store.query

    def blind(owner, range_, **options):
        is_outbox = range_.partition == OUTBOX.partition
        return Slice([], None) if is_outbox else query(owner, range_, **options)

    monkeypatch.setattr(service.app.store, "query", blind)
    with pytest.raises(AssertionError, match="Text recall differs"):
        workloads.facts(new_witness(service), clock)


@pytest.mark.parametrize("is_guarded", [True, False])
def test_the_checks_notice_if_commits_are_unguarded(service, faults, monkeypatch, is_guarded):
    witness = new_witness(service)
    witness.do("write", facts=[fact("Orion", "feeds", "Kafka")])
    [handle] = witness.handles
    slow, fast = (Call("revise", {"target": handle, "replacement": o}) for o in ("Vega", "Lyra"))
    if is_guarded:
        witness.race(slow, fast, faults)
        return
    commit = service.app.store.commit

    def unguarded(owner, writes):
        kept = [write for write in writes if not isinstance(write, Touch)]
        commit(owner, [replace(write, guard=None) for write in kept])

    monkeypatch.setattr(service.app.store, "commit", unguarded)
    with pytest.raises(AssertionError, match="No order explains"):
        witness.race(slow, fast, faults)
