"""Model providers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from mindcairn.domain.documents import Embedding
from mindcairn.domain.extraction.claims import Claim, Utterance


class Embedder(Protocol):
    def embed(self, texts: Sequence[str], *, timeout: float) -> list[Embedding]:
        """One unit vector for each text, in order, or `ProviderFailure`."""


@dataclass(frozen=True, slots=True)
class Background:
    """What an extractor may know beside the note itself."""

    markers: Mapping[str, Sequence[str]] = field(default_factory=dict)
    earlier_turns: Sequence[Utterance] = ()
    entities: Sequence[str] = ()
    predicates: Sequence[str] = ()


class Extractor(Protocol):
    def extract(self, utterance: Utterance, background: Background) -> list[Claim]:
        """An empty list means that there are no facts. Not knowing is an error, never that.

        Raises `ProviderFailure` if another try may succeed, and `ExtractionFailed` if not.
        """


class Reranker(Protocol):
    def rerank(self, query: str, texts: Sequence[str]) -> list[float]:
        """A score for each text, in order, or `ProviderFailure`."""
