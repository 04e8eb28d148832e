import asyncio
from types import SimpleNamespace

import httpx
import pytest

from mindcairn.client import (
    Conflict,
    Forbidden,
    InvalidInput,
    Mindcairn,
    MindcairnError,
    NotFound,
    RateLimited,
    TooLarge,
    Unauthenticated,
    Unavailable,
    clients,
)

LOST = httpx.ReadTimeout("timed out")


def throttled(milliseconds):
    told = {"reason": "rate_limited", "message": "Slow down.", "retryable": True}
    return httpx.Response(429, json=told | {"retryAfterMs": milliseconds})


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(clients, "time", SimpleNamespace(sleep=taken.append))
    return taken


def test_a_change_whose_reply_is_lost_happens_once(sdk, wire, pauses):
    sdk.write("Orion", "uses", "Redis")
    wire.mishaps = [LOST, httpx.Response(504, text="Gateway Timeout")]
    assert sdk.judge("Orion", "strengthen", detail="detailed")["items"][0]["after"] == 1
    assert sdk.judge("Orion", "strengthen", detail="detailed")["items"][0]["after"] == 2
    assert len(pauses) == 2


def test_the_async_client_retries_too(async_sdk, sdk, wire):
    sdk.write("Orion", "uses", "Redis")
    wire.mishaps = [LOST]
    assert (
        asyncio.run(async_sdk.judge("Orion", "weaken", detail="detailed"))["items"][0]["after"]
        == -1
    )
    assert len(wire.requests) == 3


def test_retries_back_off_and_end(sdk, wire, pauses):
    wire.mishaps = [LOST] * 9
    with pytest.raises(Unavailable, match="did not answer"):
        sdk.search("anything")
    assert (len(wire.requests), pauses) == (5, sorted(pauses))


@pytest.mark.parametrize(("host", "is_local"), [("127.0.0.1:8765", True), ("example.com", False)])
def test_only_a_refusal_on_this_machine_points_to_the_local_stack(host, is_local):
    def refuse(_):
        raise httpx.ConnectError("Connection refused")

    sdk = Mindcairn(f"http://{host}", "key", retries=0, transport=httpx.MockTransport(refuse))
    with pytest.raises(Unavailable) as raised:
        sdk.status()
    assert ("mindcairn dev" in raised.value.message) == is_local


def test_a_wait_that_is_asked_for_is_kept_unless_it_is_long(sdk, wire, pauses):
    wire.mishaps = [throttled(3000), throttled(3_600_000)]
    with pytest.raises(RateLimited) as raised:
        sdk.search("anything")
    assert (len(pauses), pauses[0] >= 3, raised.value.retry_after) == (1, True, 3600)


def test_a_key_is_not_made_twice(sdk, wire, pauses):
    wire.mishaps = [LOST]
    with pytest.raises(Unavailable):
        sdk.create_key("bot", {"*": "reader"})
    assert [key["name"] for key in sdk.keys()].count("bot") == 1  # noqa: SIM118


def test_each_refusal_has_its_type_and_is_not_retried(sdk, wire, memory, pauses):
    sdk.write("Orion", "uses", "Redis", request_id="mine")
    reader = wire.client(key=memory.as_role("reader").key)
    refusals = {
        InvalidInput: lambda: sdk.call("write"),
        TooLarge: lambda: sdk.remember("x" * 70_000),
        NotFound: lambda: sdk.get("mem:note/none"),
        Conflict: lambda: sdk.write("Orion", "uses", "Kafka", request_id="mine"),
        Forbidden: lambda: reader.write("Orion", "uses", "Kafka"),
        Unauthenticated: lambda: wire.client(key="wrong").status(),
    }
    for kind, refused in refusals.items():
        with pytest.raises(kind):
            refused()
    assert pauses == []


@pytest.mark.parametrize("status", [200, 302, 404])
def test_something_else_at_the_url_is_named(sdk, wire, status):
    wire.mishaps = [httpx.Response(status, text="<html>")]
    with pytest.raises(MindcairnError, match="check the URL"):
        sdk.search("anything")


def test_what_cannot_be_sent_is_refused_at_once(sdk, wire):
    for value in (float("nan"), {1, 2}, "\ud800"):
        with pytest.raises(InvalidInput, match="JSON"):
            sdk.remember("A note.", metadata={"value": value})
    for url in ("memory.example.com", "http://", "http://host:port"):
        with pytest.raises(InvalidInput, match="URL"):
            Mindcairn(url, "key")
    assert wire.requests == []
