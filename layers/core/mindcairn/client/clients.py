"""The two clients. They differ only in how they wait."""

import asyncio
import copy
import logging
import time
from collections.abc import AsyncIterator, Iterator, Mapping
from typing import Any, ClassVar, Generic, Self, TypeVar, Unpack

import httpx

from mindcairn import __version__
from mindcairn.client.admin import AdminMethods
from mindcairn.client.base import Items
from mindcairn.client.exchange import Exchange, Json
from mindcairn.client.methods import MemoryMethods
from mindcairn.client.options import Where, camel_cased
from mindcairn.client.settings import resolve, variable
from mindcairn.client.waiting import Awaiting, Blocking
from mindcairn.domain.errors import MindcairnError, Unavailable

Http = TypeVar("Http", httpx.Client, httpx.AsyncClient)

_POLL_SECONDS = 0.2


class _Client(MemoryMethods, AdminMethods, Generic[Http]):
    _HTTP: ClassVar[Any]

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        space: str | None = None,
        *,
        timeout: float = 35,
        retries: int = 4,
        transport: httpx.BaseTransport | httpx.AsyncBaseTransport | None = None,
    ) -> None:
        """What is left out comes from MINDCAIRN_URL, _KEY and _SPACE, then from ./.mindcairn."""
        connection = resolve(url, key)
        self.url = connection.url
        self.space = (variable("SPACE") or "default") if space is None else space
        self._timeout, self._retries = timeout, retries
        self._http: Http = self._HTTP(
            base_url=self.url,
            headers={
                "Authorization": f"Bearer {connection.key}",
                "Accept": "application/json",
                "User-Agent": f"mindcairn/{__version__}",
            },
            trust_env=not connection.is_local,  # A proxy cannot reach this machine's loopback.
            verify=self.url.startswith("https:"),  # Plain HTTP is spared loading certificates.
            transport=transport,
        )

    def in_space(self, space: str) -> Self:
        """A client for another space, on the same connections."""
        other = copy.copy(self)
        other.space = space
        return other

    def in_a_hurry(self, timeout: float) -> Self:
        """A client that waits no longer than this, and never retries."""
        other = copy.copy(self)
        other._timeout, other._retries = timeout, 0
        return other

    def _exchange(self, method: str, path: str, body: Mapping[str, Any] | None) -> Exchange:
        return Exchange(self._http, method, path, body, self._timeout, self._retries)

    def _require_time(self, deadline: float) -> None:
        if time.monotonic() > deadline:
            error = Unavailable(
                f"Background work in {self.space} has not finished. See `mindcairn doctor`."
            )
            error.reason = "timeout"
            raise error


class Mindcairn(_Client[httpx.Client], Blocking):
    _HTTP = httpx.Client

    def request(self, method: str, path: str, body: Mapping[str, Any] | None = None) -> Json:
        """Any route. For GET and DELETE, `body` is sent as the query."""
        exchange = self._exchange(method, path, body)
        while True:
            try:
                return exchange.reply(self._http.send(exchange.request))
            except (MindcairnError, httpx.RequestError) as failure:
                time.sleep(exchange.pause_after(failure))

    def pages(self, method: str, path: str, body: Mapping[str, Any], items: Items) -> Iterator[Any]:
        """The items of any route that pages, fetched as they are needed."""
        arguments: Mapping[str, Any] | None = body
        while arguments is not None:
            reply = self.request(method, path, arguments)
            yield from items(reply)
            arguments = _next_page(body, reply)

    def prefetch(
        self, turn: str, *, max_tokens: int = 600, timeout: float = 2, **where: Unpack[Where]
    ) -> str:
        """Markdown on what bears on a turn; or "" if memory is unsure, slow or down."""
        try:
            arguments = _prefetching(turn, max_tokens, where)
            return str(self.in_a_hurry(timeout).call("context", **arguments)["markdown"])
        except Unavailable as error:
            warn_of(error)
            return ""

    def settle(self, timeout: float = 120) -> None:
        """Waits for the space's background work, such as extraction. Reads never need this."""
        deadline = time.monotonic() + timeout
        while self.status()["pending"]:
            self._require_time(deadline)
            time.sleep(_POLL_SECONDS)

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncMindcairn(_Client[httpx.AsyncClient], Awaiting):
    """`Mindcairn` for asyncio: await its methods, and use `async for` on those that page."""

    _HTTP = httpx.AsyncClient

    async def request(self, method: str, path: str, body: Mapping[str, Any] | None = None) -> Json:
        exchange = self._exchange(method, path, body)
        while True:
            try:
                return exchange.reply(await self._http.send(exchange.request))
            except (MindcairnError, httpx.RequestError) as failure:
                await asyncio.sleep(exchange.pause_after(failure))

    async def pages(
        self, method: str, path: str, body: Mapping[str, Any], items: Items
    ) -> AsyncIterator[Any]:
        arguments: Mapping[str, Any] | None = body
        while arguments is not None:
            reply = await self.request(method, path, arguments)
            for item in items(reply):
                yield item
            arguments = _next_page(body, reply)

    async def prefetch(
        self, turn: str, *, max_tokens: int = 600, timeout: float = 2, **where: Unpack[Where]
    ) -> str:
        try:
            arguments = _prefetching(turn, max_tokens, where)
            reply = await self.in_a_hurry(timeout).call("context", **arguments)
            return str(reply["markdown"])
        except Unavailable as error:
            warn_of(error)
            return ""

    async def settle(self, timeout: float = 120) -> None:
        deadline = time.monotonic() + timeout
        while (await self.status())["pending"]:
            self._require_time(deadline)
            await asyncio.sleep(_POLL_SECONDS)

    async def close(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


def warn_of(error: MindcairnError) -> None:
    logging.getLogger("mindcairn").warning("Going on without memory: %s", error.message)


def _prefetching(turn: str, max_tokens: int, where: Where) -> Json:
    only = camel_cased(where)
    names = ("spaces", "scope", "detail", "timeZone")
    shared = {name: only.pop(name) for name in names if name in only}
    about = {"speaker": only["speaker"]} if "speaker" in only else {}
    return {"text": turn, "maxTokens": max_tokens, "profile": False, "only": only} | shared | about


def _next_page(body: Mapping[str, Any], reply: Json) -> Json | None:
    holder = (reply.get("lookups") or [reply])[0]  # A lookup has a cursor of its own.
    cursor = reply.get("nextCursor") or holder.get("nextCursor")
    return {**body, "cursor": cursor} if cursor else None
