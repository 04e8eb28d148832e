"""One search of one space. FTS5 gives the postings and the scoring is done here, because FTS5's
own BM25 counts the documents of every space, and scores a row at a time."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from mindcairn.adapters.embedded_index.catalog import Catalog, Mask
from mindcairn.adapters.embedded_index.database import Database, Floats, Slots, unit_vector
from mindcairn.adapters.indexed import K1, B, has_direction, model_key
from mindcairn.domain.documents import (
    FIELD_WEIGHTS,
    Embedding,
    Filter,
    Hit,
    IndexQuery,
    TermCounts,
    TermStatsQuery,
)


class Search:
    """Its queries mostly share filters, terms and a vector, so each is worked out once."""

    def __init__(self, database: Database, space: int, catalog: Catalog) -> None:
        self._database = database
        self._space = space
        self._catalog = catalog
        self._masks: dict[Filter, Mask] = {}
        self._cosines: dict[object, Floats] = {}
        self._postings: dict[str, tuple[Slots, Floats]] = {}

    def hits(self, index_query: IndexQuery) -> list[Hit]:
        admitted = self._admitted(index_query.filter)
        if index_query.limit <= 0 or not admitted.any():
            return []
        if isinstance(index_query.match, Embedding):
            return self._nearest(index_query.match, admitted, index_query.limit)
        if index_query.match is None:
            slots = self._catalog.latest_first(admitted, index_query.limit)
        else:
            scores = self._bm25(index_query.match, admitted)
            slots = _best(scores, scores > 0, index_query.limit)
        documents = self._database.documents(self._space, slots)
        vectors = [self._vector(slot) if index_query.wants_vectors else None for slot in slots]
        return [Hit(each, vector=vector) for each, vector in zip(documents, vectors, strict=True)]

    def counts(self, stats_query: TermStatsQuery) -> TermCounts:
        admitted = self._admitted(stats_query.filter)
        return TermCounts(
            documents=int(admitted.sum()),
            total_length=int(self._catalog.lengths[admitted].sum()),
            frequencies={term: len(self._holders(term, admitted)[0]) for term in stats_query.terms},
        )

    def admits_other_models(self, index_query: IndexQuery) -> bool:
        if not isinstance(index_query.match, Embedding):
            return False
        own = model_key(index_query.match)
        others = (vectors for model, vectors in self._catalog.vectors.items() if model != own)
        return any((vectors.held & self._admitted(index_query.filter)).any() for vectors in others)

    def _nearest(self, query: Embedding, admitted: Mask, limit: int) -> list[Hit]:
        vectors = self._catalog.vectors.get(model_key(query))
        if vectors is None or not has_direction(query):
            return []
        key = query.model, *query.values
        if (cosines := self._cosines.get(key)) is None:
            # Unlike "@", this starts no BLAS threads, which stall when the cores are busy.
            cosines = self._cosines[key] = np.vecdot(vectors.matrix, unit_vector(query))
        slots = _best(cosines, admitted & vectors.held, limit)
        documents = self._database.documents(self._space, slots)
        return list(map(Hit, documents, cosines[slots].tolist()))

    def _vector(self, slot: int) -> list[float] | None:
        held = (each.matrix[slot] for each in self._catalog.vectors.values() if each.held[slot])
        return next((vector.tolist() for vector in held), None)

    def _bm25(self, terms: Iterable[str], admitted: Mask) -> Floats:
        lengths = self._catalog.lengths
        documents, mean_length = int(admitted.sum()), lengths[admitted].mean() or 1.0
        scores = np.zeros(self._catalog.capacity, np.float32)
        for term in dict.fromkeys(terms):
            slots, counts = self._holders(term, admitted)
            rarity = math.log1p((documents - len(slots) + 0.5) / (len(slots) + 0.5))
            damping = K1 * (1 - B + B * lengths[slots] / mean_length)
            scores[slots] += rarity * counts / (counts + damping)
        return scores

    def _holders(self, term: str, admitted: Mask) -> tuple[Slots, Floats]:
        """The admitted slots that hold a term, and its weighted count in each."""
        if term not in self._postings:
            counts = np.zeros(self._catalog.capacity, np.float32)
            for field, weight in FIELD_WEIGHTS.items():
                occurrences = self._database.occurrences(self._space, field, term)
                np.add.at(counts, occurrences, np.float32(weight))
            slots = np.flatnonzero(counts > 0)
            self._postings[term] = slots, counts[slots]
        slots, counts = self._postings[term]
        kept = admitted[slots]
        return slots[kept], counts[kept]

    def _admitted(self, wanted: Filter) -> Mask:
        if wanted not in self._masks:
            self._masks[wanted] = self._catalog.admitted(wanted)
        return self._masks[wanted]


def _best(scores: NDArray[np.floating], among: Mask, limit: int) -> list[int]:
    """Highest score first; of equals, the one indexed first."""
    slots = np.flatnonzero(among)
    if len(slots) > limit:
        lowest_kept = np.partition(scores[slots], -limit)[-limit]
        slots = slots[scores[slots] >= lowest_kept]
    return [int(slot) for slot in slots[np.argsort(-scores[slots], kind="stable")[:limit]]]
