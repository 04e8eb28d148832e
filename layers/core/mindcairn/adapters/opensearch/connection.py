"""Requests to OpenSearch: signing, deadlines, retries, and what counts as a failure."""

import json
import random
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import unquote

import botocore.session
import urllib3
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from botocore.exceptions import BotoCoreError, ClientError

from mindcairn.domain.errors import Unavailable

Json = dict[str, Any]
_Result = TypeVar("_Result")

ATTEMPTS = 6
_FIRST_PAUSE_SECONDS = 0.05
# A rebuild swapped the index between two requests. The next attempt finds the new one.
_INDEX_MOVED = frozenset({"index_not_found_exception", "strict_dynamic_mapping_exception"})


class RequestFailed(Exception):
    """Names only the kind of error, because OpenSearch's explanations quote what was sent."""

    def __init__(self, kind: str, *, transient: bool = True) -> None:
        super().__init__(kind)
        self.transient = transient

    @classmethod
    def of(cls, status: int, kind: str) -> "RequestFailed":
        transient = status == 429 or status >= 500 or kind in _INDEX_MOVED
        return cls(f"{status} {kind}", transient=transient)


@dataclass(frozen=True, slots=True)
class Session:
    """Requests that share one deadline."""

    connection: "Connection"
    deadline: float

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def send(self, method: str, path: str, body: Json | str | None = None, **params: str) -> Json:
        """A body given as a string is newline-delimited JSON."""
        timeout = self.seconds_left
        if timeout <= 0:
            raise RequestFailed("out of time")
        media_type = "application/x-ndjson" if isinstance(body, str) else "application/json"
        data = json.dumps(body) if isinstance(body, dict) else body or ""
        url = self.connection.url + path
        request = AWSRequest(method, url, {"content-type": media_type}, data.encode(), params)
        try:
            return _reply(self.connection.exchange(request, timeout))
        except (urllib3.exceptions.HTTPError, BotoCoreError, ClientError) as error:
            raise RequestFailed(type(error).__name__) from None


class Connection:
    """It uses what botocore has loaded already: opensearch-py would add 40 ms to a cold start."""

    def __init__(self, url: str, region: str | None, timeout: float) -> None:
        parts = urllib3.util.parse_url(url if "://" in url else f"http://{url}")
        self.url = parts._replace(auth=None).url.rstrip("/")
        self._login = urllib3.make_headers(basic_auth=unquote(parts.auth)) if parts.auth else {}
        self._region = region
        self._timeout = timeout
        self._pool = urllib3.PoolManager(maxsize=16, retries=False)

    def run(self, step: Callable[[Session], _Result], timeout: float | None = None) -> _Result:
        """Runs a step that is safe to repeat until it succeeds, or attempts or time run out."""
        session = Session(self, time.monotonic() + (timeout or self._timeout))
        pauses = (random.uniform(0.5, 1) * _FIRST_PAUSE_SECONDS * 2**n for n in range(ATTEMPTS - 1))
        while True:
            try:
                return step(session)
            except RequestFailed as failure:
                pause = next(pauses, None)
                if not failure.transient or pause is None or pause >= session.seconds_left:
                    raise _unavailable(str(failure)) from None
                time.sleep(pause)

    def exchange(self, request: AWSRequest, timeout: float) -> urllib3.BaseHTTPResponse:
        if self._region:
            signer = SigV4Auth(self._credentials.get_frozen_credentials(), "es", self._region)
            request.headers["x-amz-content-sha256"] = signer.payload(request)
            signer.add_auth(request)
        sent = request.prepare()
        headers = dict(sent.headers) if self._region else {**sent.headers, **self._login}
        return self._pool.request(
            sent.method, sent.url, request.data, headers=headers, timeout=timeout
        )

    def close(self) -> None:
        self._pool.clear()

    @cached_property
    def _credentials(self) -> Credentials:
        """They renew themselves."""
        if (credentials := botocore.session.Session().get_credentials()) is None:
            raise _unavailable("no AWS credentials to sign with")
        return credentials


def ndjson(lines: Iterable[Json]) -> str:
    return "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)


def require_shards(reply: Json) -> None:
    """Checks a refresh, flush or merge. A replica that is away catches up before it serves."""
    shards = reply["_shards"]
    if shards["failed"] or (shards["total"] and not shards["successful"]):
        raise RequestFailed("a shard failed")


def require_acknowledged(reply: Json) -> None:
    if not reply["acknowledged"]:
        raise RequestFailed("a node did not acknowledge a change")


def _reply(response: urllib3.BaseHTTPResponse) -> Json:
    try:
        reply = json.loads(response.data)
    except ValueError:
        reply = None
    match response.status, reply:
        case 200 | 201, dict():
            return reply
        case 200 | 201, _:
            raise RequestFailed("a reply that is not JSON")
        case _ if b"Request throttled" in response.data:  # AWS may say so with a 403.
            raise RequestFailed.of(429, "throttled")
        case status, {"error": {"type": str(kind)}} if kind.isidentifier():
            raise RequestFailed.of(status, kind)
    raise RequestFailed.of(response.status, "error")


def _unavailable(cause: str) -> Unavailable:
    return Unavailable(f"The search index is unavailable ({cause}). Try again shortly.")
