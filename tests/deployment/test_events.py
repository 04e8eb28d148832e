import pytest

from tests.support.samples import CHECKS, EVENTS, check_sample


def test_every_function_has_a_sample_and_every_sample_a_check(stack):
    assert (
        {path.stem for path in EVENTS.iterdir()} == set(stack.template.functions()) == set(CHECKS)
    )


@pytest.mark.parametrize("function", CHECKS)
def test_a_function_does_the_work_of_its_sample(function, memory, stack):
    check_sample(function, memory, stack.functions.invoke)
