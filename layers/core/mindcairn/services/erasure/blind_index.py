"""The index as it looks from a space that is being erased."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

from mindcairn.domain.documents import Answers, Census, Probe, TermCounts
from mindcairn.domain.owner import Owner
from mindcairn.services.app import App
from mindcairn.services.ports.index import SearchIndex


def blinded(app: App) -> App:
    """Counts and gaps come straight from the index, so the table alone cannot hide a space."""
    return replace(app, index=cast(SearchIndex, _BlindIndex(app.index)))


@dataclass(frozen=True)
class _BlindIndex:
    index: SearchIndex

    def search(self, _: Owner, probes: Sequence[Probe], censuses: Sequence[Census] = ()) -> Answers:
        zeros = [TermCounts(0, 0, dict.fromkeys(census.terms, 0)) for census in censuses]
        return Answers([[] for _ in probes], zeros)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.index, name)
