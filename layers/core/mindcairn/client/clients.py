"""The clients. They differ only in how they wait."""

import time
from collections.abc import Mapping
from typing import Any, Self
from urllib.parse import quote, urlsplit

import httpx

from mindcairn import __version__
from mindcairn.client.errors import MindcairnError
from mindcairn.client.exchange import Exchange, Json


class Mindcairn:
    def __init__(
        self, url: str, key: str, space: str = "default", *, timeout: float = 35, retries: int = 4
    ) -> None:
        self.url, self.space, self._retries = url.rstrip("/"), space, retries
        self._http = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {key}", "User-Agent": f"mindcairn/{__version__}"},
            timeout=timeout,
            trust_env=urlsplit(url).hostname not in ("127.0.0.1", "localhost", "::1"),
        )

    @property
    def space_path(self) -> str:
        return f"/v1/spaces/{quote(self.space, safe='')}"

    def call(self, tool: str, /, **arguments: Any) -> Json:
        """Any tool, with its arguments spelled as in JSON."""
        return self.request("POST", f"{self.space_path}/{tool}", arguments)

    def request(self, method: str, path: str, body: Mapping[str, Any] | None = None) -> Json:
        """Any route. For GET and DELETE, `body` is sent as the query."""
        exchange = Exchange(self._http, method, path, body, self._retries)
        while True:
            try:
                return exchange.reply(self._http.send(exchange.request))
            except (MindcairnError, httpx.RequestError) as failure:
                time.sleep(exchange.pause_after(failure))

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
