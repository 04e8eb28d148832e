"""The rules against the model-labelled sets of `labelled/`."""

from pathlib import Path

import pytest

from benchmarks.extraction import LABELLED_SETS, outcomes, precision_and_recall


@pytest.mark.parametrize("labelled_set", LABELLED_SETS, ids=lambda path: path.stem)
def test_precision_and_recall(labelled_set: Path) -> None:
    precision, recall = precision_and_recall(outcomes(labelled_set))
    assert precision >= 0.95
    assert recall >= 0.70


def test_a_third_of_the_texts_should_yield_nothing_and_do() -> None:
    results = [result for path in LABELLED_SETS for result in outcomes(path)]
    silent = [result for result in results if not result.expected]
    assert len(results) >= 200
    assert len(silent) >= len(results) / 3
    assert [result.text for result in silent if result.found] == []
