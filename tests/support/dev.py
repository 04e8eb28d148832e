"""Fixtures for tests that need a real `mindcairn dev`, in its own process and on a free port."""

import os
from contextlib import ExitStack, closing

import pytest

from benchmarks.scratch_stack import DevProcess

# Without cached bytecode, each start would compile every library again.
_LEFT_OUT = ("MINDCAIRN_", "AWS_", "PYTHONDONTWRITEBYTECODE")


def user_environment(**variables):
    """This process's environment, without what its own local stack has put there."""
    inherited = os.environ.items()
    return {k: v for k, v in inherited if not k.startswith(_LEFT_OUT)} | variables


@pytest.fixture(scope="session")
def dev(tmp_path_factory, model):
    """Shared, since starting takes seconds: keep to a space or a tenant of your own."""
    data = tmp_path_factory.mktemp("dev") / "data"
    with closing(DevProcess(data, environment=user_environment())) as running:
        yield running


@pytest.fixture
def start_dev(tmp_path, model):
    """Starts one for this test alone. Each start in a test uses the same data folder."""
    with ExitStack() as started:

        def start(*flags, variables=None, **options):
            environment = user_environment(**(variables or {}))
            running = DevProcess(tmp_path / "data", *flags, environment=environment, **options)
            return started.enter_context(closing(running))

        yield start
