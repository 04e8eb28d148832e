import json
import uuid

import pytest


@pytest.fixture
def word():
    """A name that nothing else in the shared stack can hold."""
    return "Zq" + "".join(chr(ord("g") + int(digit, 16)) for digit in uuid.uuid4().hex[:10]) + "x"


@pytest.fixture
def in_table(memory):
    return lambda word: [
        key for key, item in memory.items().items() if word.lower() in json.dumps(item).lower()
    ]
