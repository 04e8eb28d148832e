"""Requests to OpenSearch: signing, deadlines, retries, and what counts as a failure."""

import json
import logging
import random
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import botocore.session
from botocore.exceptions import BotoCoreError, ClientError

from mindcairn.domain.errors import Unavailable

# It takes a tenth of a second to import, which a cold start that does not search is spared.
if TYPE_CHECKING:
    from opensearchpy import Transport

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

    transport: "Transport"
    deadline: float

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def send(self, method: str, path: str, body: Json | str | None = None, **params: str) -> Json:
        """A body given as a string is newline-delimited JSON."""
        from opensearchpy import OpenSearchException

        timeout = self.seconds_left
        if timeout <= 0:
            raise RequestFailed("out of time")
        media_type = "application/x-ndjson" if isinstance(body, str) else "application/json"
        try:
            reply = self.transport.perform_request(
                method, path, params, body, timeout, headers={"content-type": media_type}
            )
        except (OpenSearchException, BotoCoreError, ClientError) as error:
            raise _failure(error) from None
        if not isinstance(reply, dict):
            raise RequestFailed("a reply that is not JSON")
        return reply


class Connection:
    def __init__(self, url: str, region: str | None, timeout: float) -> None:
        self._url = url
        self._region = region
        self._timeout = timeout

    def run(self, step: Callable[[Session], _Result], timeout: float | None = None) -> _Result:
        """Runs a step that is safe to repeat until it succeeds, or attempts or time run out."""
        session = Session(self._transport, time.monotonic() + (timeout or self._timeout))
        pauses = (random.uniform(0.5, 1) * _FIRST_PAUSE_SECONDS * 2**n for n in range(ATTEMPTS - 1))
        while True:
            try:
                return step(session)
            except RequestFailed as failure:
                pause = next(pauses, None)
                if not failure.transient or pause is None or pause >= session.seconds_left:
                    raise _unavailable(str(failure)) from None
                time.sleep(pause)

    def close(self) -> None:
        if "_transport" in vars(self):
            self._transport.close()

    @cached_property
    def _transport(self) -> "Transport":
        from opensearchpy import OpenSearch, Urllib3AWSV4SignerAuth

        # Below this level the client logs whole requests, and so memory text.
        for name in ("opensearch", "opensearchpy.trace"):
            logging.getLogger(name).setLevel(logging.ERROR)
        region = self._region
        signer = Urllib3AWSV4SignerAuth(_credentials(), region, "es") if region else None
        return OpenSearch(self._url, http_auth=signer, max_retries=0, pool_maxsize=16).transport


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


def _credentials() -> object:
    try:
        # The signer keeps this object, which renews itself, and not a copy of its keys.
        credentials = botocore.session.Session().get_credentials()
    except (BotoCoreError, ClientError) as error:
        raise _unavailable(type(error).__name__) from None
    if credentials is None:
        raise _unavailable("no AWS credentials to sign with")
    return credentials


def _failure(error: Exception) -> RequestFailed:
    from opensearchpy import TransportError

    if isinstance(error, TransportError) and isinstance(error.status_code, int):
        if "Request throttled" in f"{error.error} {error.info}":  # AWS may say so with a 403.
            return RequestFailed.of(429, "throttled")
        # Where a reply names no type of error, the client gives its whole text instead.
        is_named = isinstance(error.error, str) and error.error.isidentifier()
        return RequestFailed.of(
            error.status_code, error.error if is_named else type(error).__name__
        )
    return RequestFailed(type(error).__name__)


def _unavailable(cause: str) -> Unavailable:
    return Unavailable(f"The search index is unavailable ({cause}). Try again shortly.")
