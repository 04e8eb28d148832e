"""What the typed methods, written once for both clients, need of a client."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from urllib.parse import quote

from mindcairn.client.exchange import Json
from mindcairn.client.options import camel_cased
from mindcairn.client.waiting import single
from mindcairn.domain.errors import InvalidInput

Items = Callable[[Json], Sequence[Any]]

_PAGE = 100


class Base(ABC):
    space: str

    @abstractmethod
    def request(self, method: str, path: str, body: Mapping[str, Any] | None = None) -> Any: ...

    @abstractmethod
    def pages(self, method: str, path: str, body: Mapping[str, Any], items: Items) -> Any: ...

    @property
    def space_path(self) -> str:
        # These would change the route. The service checks the rest of the id.
        if not isinstance(self.space, str) or "/" in self.space or not self.space.strip("."):
            message = f"{self.space!r} cannot be a space's id. Use letters, digits and _-.@+|:="
            raise InvalidInput(message)
        return f"/v1/spaces/{quote(self.space, safe='')}"

    @single
    def call(self, tool: str, /, **arguments: Any) -> Json:
        """Any tool, with its arguments spelled as in JSON."""
        return self.request("POST", f"{self.space_path}/{tool}", arguments)  # type: ignore[no-any-return]

    def _tool(self, name: str, options: Mapping[str, object] | None = None, /, **sent: Any) -> Any:
        return self.request("POST", f"{self.space_path}/{name}", camel_cased(options or {}) | sent)

    def _tool_pages(
        self, name: str, items: Items, options: Mapping[str, object], /, **sent: Any
    ) -> Any:
        body = {"limit": _PAGE} | camel_cased(options) | sent
        return self.pages("POST", f"{self.space_path}/{name}", body, items)
