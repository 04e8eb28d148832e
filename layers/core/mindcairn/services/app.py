"""What every use case is handed: the ports, and for a request, who asks about which space."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from mindcairn.domain.access import Principal
from mindcairn.domain.instants import DAY, MICROSECOND
from mindcairn.domain.layers import Scope
from mindcairn.domain.owner import Owner
from mindcairn.domain.spaces import Settings
from mindcairn.services.memo import Memo
from mindcairn.services.ports.index import SearchIndex
from mindcairn.services.ports.models import Embedder, Extractor, Reranker
from mindcairn.services.ports.queue import JobQueue
from mindcairn.services.ports.store import Store
from mindcairn.shapes.arguments import Scoped


def wall_clock() -> int:
    return time.time_ns() // MICROSECOND * MICROSECOND


@dataclass(kw_only=True)
class App:
    """One for the life of a container."""

    store: Store
    index: SearchIndex
    queue: JobQueue
    embedder: Embedder | None = None
    extractor: Extractor | None = None
    """A model. The rules need no configuring."""
    reranker: Reranker | None = None
    trail_lifetime: int = 30 * DAY
    clock: Callable[[], int] = wall_clock
    space_secrets: Memo[Owner, str] = field(default_factory=Memo)
    """Only a guess: each request checks it in its first read."""
    principals: Memo[str, tuple[Principal, int]] = field(default_factory=Memo)
    """By the digest of a key, with the instant until which it is trusted."""
    speakers: Memo[Owner, list[str]] = field(default_factory=lambda: Memo(256))
    """As the last search found them. Only a guess, too."""

    def uses_model(self, settings: Settings) -> bool:
        return settings.extractor == "model" if settings.extractor else self.extractor is not None


@dataclass(frozen=True, slots=True)
class Call:
    """A request that has been authenticated, and authorised for this space."""

    app: App
    principal: Principal
    space: str = ""

    @property
    def owner(self) -> Owner:
        return Owner(self.principal.tenant, self.space)

    def scope(self, arguments: Scoped) -> Scope:
        return self.principal.default_scope if arguments.scope is None else arguments.layers
