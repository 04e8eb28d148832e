"""What is far over a limit is refused by name, in memory of the order of the request's own size."""

import json
import tracemalloc

import pytest

from tests.support.service import fact, literal

MB = 1024 * 1024
HUGE = "x" * (MB - 1024)
MANY = [f"l{number}" for number in range(5000)]


def writing(s="s", o="o", **arguments):
    return "write", {"facts": [fact(s, "p", o)], **arguments}


def noting(**arguments):
    return "remember", {"content": "A note", **arguments}


EXCESSES = {
    "body": (*noting(content=HUGE * 5), "1,048,576"),
    "offload": ("offload", {"content": HUGE * 5}, "4,194,304"),
    "depth": ("remember", b'{"metadata":' + b"[" * 400_000 + b"]" * 400_000 + b"}", "32"),
    "name": (*writing(s=HUGE), "512"),
    "literal": (*writing(o=literal(HUGE)), "8,192"),
    "note": (*noting(content=HUGE), "65,536"),
    "metadata": (*noting(metadata={"many": MANY}), "16,384"),
    "labels": (*writing(s={"name": "s", "labels": MANY}), "32"),
    "tags": (*noting(tags=MANY), "32"),
    "layer": (*writing(scope=[HUGE]), "128"),
    "layers": (*writing(scope=MANY), "32"),
    "facts": ("write", {"facts": [fact("s", "p", "o")] * 1000}, "20"),
    "empty facts": ("write", {"facts": [{}] * 5000}, "20"),
    "notes": ("remember", {"notes": [{"content": "x"}] * 1000}, "50"),
}


@pytest.mark.parametrize("excess", EXCESSES)
def test_an_excess_is_refused_by_name_in_bounded_memory(memory, excess):
    tool, arguments, limit = EXCESSES[excess]
    body = arguments if isinstance(arguments, bytes) else json.dumps(arguments).encode()
    memory.configure()
    stored = memory.items()
    tracemalloc.start()
    try:
        response = memory.send("POST", f"/v1/spaces/{memory.space}/{tool}", body)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert response.json["reason"] in ("too_large", "invalid_input")
    assert limit in response.json["message"]
    assert len(response.body) < 2048, "The refusal should not repeat the request."
    assert peak < 2 * MB + 10 * len(body)
    assert memory.items() == stored
