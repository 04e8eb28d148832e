"""The search index: a disposable copy of the table that only nominates candidates."""

from collections.abc import Sequence
from typing import Protocol

from mindcairn.domain.documents import Answers, Census, Probe, Tombstone, Upsert
from mindcairn.domain.owner import Owner


class SearchIndex(Protocol):
    """Every method raises `Unavailable` if the index cannot do all that was asked."""

    def search(
        self, owner: Owner, probes: Sequence[Probe], censuses: Sequence[Census] = ()
    ) -> Answers:
        """Answers everything in one round trip, from this owner's documents alone."""

    def glance(self, owner: Owner, probes: Sequence[Probe]) -> Answers:
        """A search that the caller can do without: a remote index gets only a moment for it."""

    def apply(self, owner: Owner, changes: Sequence[Upsert | Tombstone]) -> None:
        """Returns once each change, or a later version of it, is searchable."""

    def drop(self, owner: Owner) -> None:
        """Removes all of an owner's documents and tombstones."""

    def expunge(self) -> None:
        """Clears what has been removed or replaced out of the index's files."""

    def begin_rebuild(self) -> None:
        """Starts an empty copy. Until the rebuild ends, every process's `apply` writes both."""

    def finish_rebuild(self) -> None:
        """Moves searches to the copy in one step, and discards the old index."""
