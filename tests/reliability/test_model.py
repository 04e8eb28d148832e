"""Random histories of every mutation agree with the model, whatever the indexer is doing."""

import json
import os
import time
from collections import Counter
from itertools import count
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from mindcairn.features.notes import repeats
from mindcairn.retrieval.outdated import UpdateFinder
from tests.reliability.history import KINDS, History
from tests.reliability.sandbox import Sandbox

STEPS = int(os.environ.get("MINDCAIRN_TEST_STEPS", "200"))
SEED = int(os.environ.get("MINDCAIRN_TEST_SEED", "0"))
LOG = os.environ.get("MINDCAIRN_TEST_LOG")
SHRINKS = "MINDCAIRN_TEST_SHRINK" in os.environ


@pytest.fixture
def sandbox(long_run, service, clock, faults, monkeypatch):
    return Sandbox(service, clock, faults, monkeypatch)


def run_piece(sandbox, number, histories):
    """The steps that one seed gave, by kind."""
    options = settings(
        max_examples=histories,
        stateful_step_count=70,
        phases=[Phase.generate, *([Phase.shrink] if SHRINKS else [])],
        deadline=None,
        database=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    tally = Counter()
    history = seed(number)(lambda: History(sandbox, tally))
    run_state_machine_as_test(history, settings=options)
    return tally


def test_every_history_agrees_with_the_model(sandbox, tmp_path):
    """Each piece that passes is a line of the log, and a later run goes on from there."""
    log = Path(LOG or tmp_path / "pieces.jsonl")
    log.touch()
    for number in count(SEED):
        pieces = [*map(json.loads, log.read_text().splitlines())]
        tally = sum((Counter(each["steps"]) for each in pieces), Counter())
        if tally.total() >= STEPS and tally.keys() == set(KINDS):
            break
        if all(each["seed"] != number for each in pieces):
            print(f"Seed {number}")
            began = time.monotonic()
            steps = run_piece(sandbox, number, histories=20 if LOG else 4)
            piece = {"seed": number, "seconds": round(time.monotonic() - began, 1), "steps": steps}
            with log.open("a") as lines:
                print(json.dumps(piece), file=lines)
    pace = tally.total() / sum(each["seconds"] for each in pieces) * 3600
    print(f"\n{tally.total():,} steps, {pace:,.0f} an hour: {dict(tally)}")


def serve_former_homes(patch):
    patch(UpdateFinder, "_replacements", lambda *_: ())


def serve_the_source_of_a_retired_fact(patch):
    patch(UpdateFinder, "_retirements", lambda *_: ())


def fold_whatever_is_alike(patch):
    def alike(reader, notes):
        return reader.get_all(repeats.slot_keys(reader.hasher, notes[-1]))[:1]

    patch(repeats, "earlier_call", alike)


@pytest.mark.parametrize(
    ("sabotage", "promise"),
    [
        (serve_former_homes, 9),
        (serve_the_source_of_a_retired_fact, 9),
        (fold_whatever_is_alike, 10),
    ],
)
def test_it_fails_if_a_promise_is_broken(sandbox, monkeypatch, sabotage, promise):
    sabotage(monkeypatch.setattr)
    with pytest.raises(AssertionError, match=f"Promise {promise}:"):
        run_piece(sandbox, SEED, histories=40)
