import pytest

from tests.support.faults import FixedEmbedder


@pytest.fixture(autouse=True)
def _no_model(service):
    service.app.embedder = FixedEmbedder()
