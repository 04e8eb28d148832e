"""The core scenarios. Each must hold with the indexer paused, and with it settled on each index."""

from dataclasses import replace

import pytest

from tests.support.opensearch import URL, scratch_index
from tests.support.scenarios import EAST


@pytest.fixture(scope="package")
def opensearch_index():
    with scratch_index() as index:
        yield index


@pytest.fixture(params=["paused", "embedded", *(["opensearch"] if URL else [])])
def memory(request, memory):
    if request.param == "opensearch":
        memory.service.app.index = request.getfixturevalue("opensearch_index")
    defaults = {"scope": [EAST], "detail": "detailed"}
    return replace(memory, defaults=defaults, is_eager=request.param != "paused")
