"""Signing, deadlines and retries, against a stand-in on loopback. These need no OpenSearch."""

import json
import logging
import os
import socket
import sys
import threading
import traceback
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from mindcairn.adapters.opensearch.connection import ATTEMPTS
from mindcairn.adapters.opensearch.index import OpenSearchIndex
from mindcairn.domain.errors import Unavailable
from tests.support.indexing import OPS, found, note
from tests.support.opensearch import Reply, Request, serving

SHARDS = {"total": 1, "successful": 1, "failed": 0}
WHOLE = {"timed_out": False, "_shards": SHARDS, "hits": {"hits": []}}


@pytest.fixture(autouse=True)
def no_real_credentials(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, str(tmp_path / name))


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("mindcairn.adapters.opensearch.connection._FIRST_PAUSE_SECONDS", 0.001)


def no_hits(_: Request) -> Reply:
    return 200, {"responses": [WHOLE]}


def hang_up(_: Request) -> Reply:
    raise ConnectionError


def test_requests_carry_a_valid_signature(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "dummy")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "dummy-secret")
    monkeypatch.setenv("AWS_SESSION_TOKEN", "dummy-token")
    with serving(no_hits) as server:
        server.intercept("ignore_unavailable", lambda _: (200, {}), times=2)
        with closing(OpenSearchIndex(server.url, "memory", region="eu-west-1")) as index:
            found(index, "東京")
            index.finish_rebuild()

    verifier = SigV4Auth(Credentials("dummy", "dummy-secret"), "es", "eu-west-1")
    assert [request.method for request in server.requests] == ["POST", "GET", "GET"]
    for request in server.requests:
        scope, names, signature = request.headers["authorization"].split(", ")
        signed = {name: request.headers[name] for name in names.partition("=")[2].split(";")}
        received = AWSRequest(request.method, server.url + request.path, signed, request.body)
        received.context["timestamp"] = signed["x-amz-date"]
        text = verifier.string_to_sign(received, verifier.canonical_request(received))
        assert signature == f"Signature={verifier.signature(text, received)}"
        assert signed["x-amz-content-sha256"] == verifier.payload(received)
        assert signed["x-amz-security-token"] == "dummy-token"
        assert scope.endswith("/eu-west-1/es/aws4_request")


def test_a_login_in_the_url_is_sent() -> None:
    with serving(no_hits) as server:
        url = server.url.replace("//", "//ana:a%40b@")
        with closing(OpenSearchIndex(url, "memory")) as index:
            found(index)
    assert server.requests[0].headers["authorization"] == "Basic YW5hOmFAYg=="


def test_expiring_credentials_are_renewed(tmp_path: Path) -> None:
    issued = tmp_path / "issued.json"
    program = f"import pathlib; print(pathlib.Path({str(issued)!r}).read_text())"
    profile = f'[default]\ncredential_process = "{sys.executable}" -c "{program}"'
    (tmp_path / "AWS_CONFIG_FILE").write_text(profile)
    soon = (datetime.now(UTC) + timedelta(minutes=5)).isoformat()

    with serving(no_hits) as server:
        index = OpenSearchIndex(server.url, "memory", region="eu-west-1")
        for key in ("first", "second"):
            keys = {"AccessKeyId": key, "SecretAccessKey": "dummy", "Expiration": soon}
            issued.write_text(json.dumps({"Version": 1, **keys}))
            found(index)
            assert f"Credential={key}/" in server.requests[-1].headers["authorization"]


def test_nothing_is_sent_at_construction_or_without_credentials() -> None:
    with serving(no_hits) as server:
        index = OpenSearchIndex(server.url, "memory", region="eu-west-1")
        with pytest.raises(Unavailable, match="no AWS credentials"):
            found(index)
        assert server.requests == []


def test_every_method_is_unavailable_when_the_server_is_down() -> None:
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}"
        index = OpenSearchIndex(url, "memory", timeout=0.5)
        for call in (
            lambda: found(index),
            lambda: index.apply(OPS, [note("a")]),
            lambda: index.drop(OPS),
            index.expunge,
            index.begin_rebuild,
            index.finish_rebuild,
        ):
            with pytest.raises(Unavailable, match="Connection"):
                call()


def test_a_server_that_hangs_is_given_up_at_the_deadline() -> None:
    released = threading.Event()

    def hang(request: Request) -> Reply:
        released.wait(30)
        return no_hits(request)

    with serving(hang) as server:
        with pytest.raises(Unavailable, match=r"Timeout|out of time"):
            found(OpenSearchIndex(server.url, "memory", timeout=0.2))
        released.set()


def test_a_dropped_connection_is_tried_again() -> None:
    with serving(no_hits) as server:
        server.intercept("_msearch", hang_up, times=ATTEMPTS - 1)
        assert found(OpenSearchIndex(server.url, "memory")) == []
        assert len(server.requests) == ATTEMPTS


def failed(status: int, kind: str, **rest: str) -> dict[str, object]:
    return {"status": status, "error": {"type": kind, "reason": "near [quokka]", **rest}}


@pytest.mark.parametrize(
    ("reply", "attempts"),
    [
        ((429, b"Too many requests like quokka"), ATTEMPTS),
        ((502, b"<html>quokka</html>"), ATTEMPTS),
        ((200, b"quokka"), ATTEMPTS),
        ((403, {"Message": "quokka is not allowed"}), 1),
        ((400, failed(400, "parsing_exception")), 1),
        ((200, {"responses": [failed(400, "query_shard_exception")]}), 1),
        ((200, {"responses": [failed(429, "rejected_execution_exception")]}), ATTEMPTS),
        ((200, {"responses": [failed(404, "index_not_found_exception", index="old")]}), ATTEMPTS),
        ((200, {"responses": [WHOLE | {"timed_out": True}]}), ATTEMPTS),
        ((200, {"responses": [WHOLE | {"_shards": SHARDS | {"failed": 1}}]}), ATTEMPTS),
        ((200, {"responses": [WHOLE | {"_shards": SHARDS | {"successful": 0}}]}), ATTEMPTS),
    ],
)
def test_a_bad_reply_is_never_an_empty_answer_and_leaks_no_text(
    reply: Reply, attempts: int, caplog: pytest.LogCaptureFixture
) -> None:
    caplog.set_level(logging.DEBUG)
    term = "quokka"
    with serving(lambda _: reply) as server, pytest.raises(Unavailable) as raised:
        found(OpenSearchIndex(server.url, "memory"), term)
    assert len(server.requests) == attempts
    assert term not in caplog.text + "".join(traceback.format_exception(raised.value))


def test_throttling_is_tried_again_even_as_a_403() -> None:
    with serving(no_hits) as server, closing(OpenSearchIndex(server.url, "alias")) as index:
        server.intercept("_msearch", lambda _: (403, b"403 Request throttled due to too many"))
        assert (found(index), len(server.requests)) == ([], 2)


def test_a_domain_that_is_too_old_is_named() -> None:
    def respond(request: Request) -> Reply:
        return 200, {"version": {"number": "2.19.1"}} if request.path == "/" else {}

    with (
        serving(respond) as server,
        closing(OpenSearchIndex(server.url, "alias")) as index,
        pytest.raises(Unavailable, match=r"version 2\.19\.1, and 3\.2 is the oldest"),
    ):
        index.apply(OPS, [note("a")])
