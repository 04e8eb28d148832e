"""Model providers."""

from collections.abc import Sequence
from typing import Protocol

from mindcairn.domain.documents import Embedding


class Embedder(Protocol):
    def embed(self, texts: Sequence[str], *, timeout: float) -> list[Embedding]:
        """One unit vector for each text, in order, or `ProviderFailure`."""
