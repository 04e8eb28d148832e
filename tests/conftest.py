import uuid
from dataclasses import replace

import pytest

from mindcairn.domain.index_state import IndexState
from mindcairn.engine.jobs import OPERATOR
from mindcairn.indexing.freshness import signature
from mindcairn.local.embedding_model import EmbeddingModel
from mindcairn.local.stack import LocalStack
from tests.support.dev import dev, start_dev  # noqa: F401  (fixtures)
from tests.support.faults import Faults
from tests.support.service import Clock, Memory, Service

pytest_plugins = ["tests.support.frame_stack", "tests.support.permissions"]


@pytest.fixture(scope="session")
def model():
    found = EmbeddingModel.cached() or EmbeddingModel.download()
    assert found, "The tests need the embedding model, and it could not be downloaded."
    return found


@pytest.fixture(scope="session")
def stack(tmp_path_factory, model):
    """The real handlers on emulated AWS. Nothing runs in the background unless a test polls it."""
    stack = LocalStack(tmp_path_factory.mktemp("stack"), model=model)
    stack.emulator.attach(stack.app.queue._client())
    yield stack
    stack.close()


@pytest.fixture
def service(stack):
    """The stack, with whatever a test swaps or leaves undone put right afterwards."""
    as_built = vars(replace(stack.app))
    yield Service(stack)
    vars(stack.app).update(as_built)
    stack.app.principals.clear()
    stack.app.store.put_all(OPERATOR, [IndexState(signature=signature(stack.app))])
    Service(stack).drop_background_work()


@pytest.fixture
def memory(service) -> Memory:
    """An admin of a new tenant, in its default space. The indexer waits for `memory.settle()`."""
    return service.tenant(f"t{uuid.uuid4().hex[:12]}")


@pytest.fixture
def clock(service):
    service.app.clock = Clock()
    return service.app.clock


@pytest.fixture
def faults(service):
    with Faults(service.app.store._client) as faults:
        yield faults
