"""Embeds entries and writes them to the index, a bounded amount at a time."""

import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from mindcairn.domain.documents import (
    DocumentKind,
    Embedding,
    Filter,
    Hit,
    IndexQuery,
    Tombstone,
    Upsert,
)
from mindcairn.domain.errors import ProviderAbsent, ProviderFailure, Unavailable
from mindcairn.domain.indexing import IndexEntry
from mindcairn.engine.reader import Reader

EMBEDDING_SECONDS = 30  # No call begins after this, so a slow provider cannot time a function out.
_SECONDS_PER_CALL = 20
_TEXTS_PER_CALL = 32
_NUMBERS_HELD = 200_000  # About 20 MB, with their JSON: 65 vectors of 3,072 dimensions.


def embedding_deadline() -> float:
    return time.monotonic() + EMBEDDING_SECONDS


class RecordEntry(NamedTuple):
    ref: str
    place: int
    """Among the record's entries."""
    entry: IndexEntry


@dataclass(slots=True)
class Owed:
    """The vectors that there was no time for, or that the provider did not give."""

    records: dict[str, int] = field(default_factory=dict)
    """In order, the refs that lack some, each with how many of its entries are done."""
    failure: ProviderFailure | None = None


class IndexWriter:
    """Once the provider fails or time is up, it asks for no more vectors, and notes them as owed.

    With `needs_vectors` an entry is then left as it is in the index, and not written without one.
    """

    def __init__(
        self, reader: Reader, deadline: float, *, needs_vectors: bool, reuses: bool = False
    ) -> None:
        self.owed = Owed()
        self._reader = reader
        self._embedder = reader.app.embedder if reader.space.settings.embed_content else None
        self._deadline = deadline
        self._needs_vectors = needs_vectors
        self._reuses = reuses
        self._changes: list[Upsert | Tombstone] = []
        self._numbers = 0

    def write(self, entries: Sequence[RecordEntry]) -> None:
        for _, _, entry in entries:
            if not entry.text:
                self._add(entry, None)
        with_text = [each for each in entries if each.entry.text]
        if self._reuses and self._embedder:
            known = self._add_known([each.entry for each in with_text])
            with_text = [each for each in with_text if each.entry.document.id not in known]
        for start in range(0, len(with_text), _TEXTS_PER_CALL):
            batch = with_text[start : start + _TEXTS_PER_CALL]
            vectors = self._embed([entry.text or "" for _, _, entry in batch])
            for (_, _, entry), vector in zip(batch, vectors, strict=False):
                self._add(entry, vector)
            for ref, place, entry in batch[len(vectors) :]:
                self.owed.records.setdefault(ref, place)
                if not self._needs_vectors:
                    self._add(entry, None)
        self._flush()

    def remove(self, tombstones: Iterable[Tombstone]) -> None:
        """They go with the next `write`."""
        self._changes += tombstones

    def _add_known(self, entries: list[IndexEntry]) -> set[str]:
        """Adds those whose very text the index has a vector for, and gives their ids."""
        known = set()
        repeated = [entry for entry in entries if entry.is_often_repeated]
        for start in range(0, len(repeated), _TEXTS_PER_CALL):
            batch = {self._text_facet(e): e for e in repeated[start : start + _TEXTS_PER_CALL]}
            same = Filter(frozenset({DocumentKind.NOTE}), (frozenset(batch),))
            for hit in self._with_vectors(IndexQuery(same, 2 * len(batch), wants_vectors=True)):
                if hit.vector and (entry := batch.pop(hit.document.facets[-1], None)):
                    self._add(entry, Embedding(hit.document.hints.model, hit.vector))
                    known.add(entry.document.id)
        return known

    def _with_vectors(self, query: IndexQuery) -> Sequence[Hit]:
        """OpenSearch 3.5 can stop giving stored vectors back while all else goes on working."""
        with suppress(Unavailable):
            return self._reader.app.index.search(self._reader.owner, [query]).hits[0]
        return ()

    def _text_facet(self, entry: IndexEntry) -> str:
        reader = self._reader
        return f"text:{reader.hasher(reader.app.embedding_model, entry.text, length=20)}"

    def _embed(self, texts: Sequence[str]) -> Sequence[Embedding | None]:
        """The vectors of the first few, if not of all."""
        if self._embedder is None:
            return [None] * len(texts)
        if self.owed.records or time.monotonic() > self._deadline:
            return []
        try:
            return self._embedder.embed_documents(texts, timeout=_SECONDS_PER_CALL)
        except ProviderAbsent:
            return [None] * len(texts)
        except ProviderFailure as failure:
            self.owed.failure = failure
            return failure.partial

    def _add(self, entry: IndexEntry, vector: Embedding | None) -> None:
        if vector and entry.is_often_repeated:
            facets = [*entry.document.facets, self._text_facet(entry)]
            hints = entry.document.hints._replace(model=vector.model)
            entry = replace(entry, document=replace(entry.document, facets=facets, hints=hints))
        upsert = entry.upsert(self._reader.space.edition, vector)
        self._changes.append(upsert)
        self._numbers += len(upsert.embedding.values) if upsert.embedding else 0
        if self._numbers >= _NUMBERS_HELD:
            self._flush()

    def _flush(self) -> None:
        changes, self._changes, self._numbers = self._changes, [], 0
        if changes:
            self._reader.app.index.apply(self._reader.owner, changes)
