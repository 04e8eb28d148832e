"""What filters and vector queries need of one space, in memory, as arrays indexed by slot."""

import sys
from collections.abc import Iterable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from mindcairn.adapters.embedded_index.database import DocumentRow, Floats
from mindcairn.domain.documents import DocumentKind, Filter

Mask = NDArray[np.bool_]
_Scalar = TypeVar("_Scalar", bound=np.generic)

_KIND_BITS = {kind: 1 << place for place, kind in enumerate(DocumentKind)}
# A row of zeros is an empty slot: it has no kind, so no filter admits it.
_ROW = np.dtype(
    [("kind", "u1"), ("dated", "?"), ("first", "i8"), ("last", "i8"), ("length", "i8")], align=True
)
_BYTES_PER_SLOT = 600  # roughly: a row, an id and a few facets
_COMMON_SHARE = 1 / 32  # From here on, a mask takes less memory than the set that it repeats.


class Vectors:
    """The vectors of one model."""

    def __init__(self, dimensions: int, capacity: int) -> None:
        self.matrix: Floats = np.zeros((capacity, dimensions), np.float32)
        self.held: Mask = np.zeros(capacity, np.bool_)

    def grow(self, capacity: int) -> None:
        self.matrix, self.held = _grown(self.matrix, capacity), _grown(self.held, capacity)


class Catalog:
    def __init__(self, entries: Iterable[DocumentRow]) -> None:
        self.ids: dict[int, str] = {}
        self.vectors: dict[str, Vectors] = {}
        self._rows = np.zeros(0, _ROW)
        self._facets_by_slot: dict[int, tuple[str, ...]] = {}
        self._slots_by_facet: dict[str, set[int]] = {}
        self._common_facets: dict[str, Mask] = {}
        """The masks of facets that have been asked for, and that many slots hold."""
        for entry in entries:
            self.put(entry)

    @property
    def capacity(self) -> int:
        return len(self._rows)

    @property
    def lengths(self) -> NDArray[np.int64]:
        return self._rows["length"]

    @property
    def size_in_bytes(self) -> int:
        matrices = sum(vectors.matrix.nbytes for vectors in self.vectors.values())
        return matrices + self.capacity * _BYTES_PER_SLOT

    def put(self, entry: DocumentRow) -> None:
        slot, document, model, vector = entry
        if slot >= self.capacity:
            self._grow(slot + slot // 4 + 16)
        self._clear(slot)
        if document is None:
            return
        first, last = document.period or (0, 0)
        dated = document.period is not None
        self._rows[slot] = (_KIND_BITS[document.kind], dated, first, last, document.length)
        self.ids[slot] = document.id
        self._facets_by_slot[slot] = tuple({sys.intern(str(facet)) for facet in document.facets})
        for facet in self._facets_by_slot[slot]:
            self._slots_by_facet.setdefault(facet, set()).add(slot)
            if facet in self._common_facets:
                self._common_facets[facet][slot] = True
        if model is not None and vector is not None:
            if model not in self.vectors:
                self.vectors[model] = Vectors(len(vector), self.capacity)
            self.vectors[model].matrix[slot] = vector
            self.vectors[model].held[slot] = True

    def admitted(self, wanted: Filter) -> Mask:
        """`Filter.admits`, for every slot at once."""
        rows = self._rows
        mask: Mask = (rows["kind"] & sum(_KIND_BITS[kind] for kind in wanted.kinds)) != 0
        for facets in wanted.facets:
            mask &= self._holding_any(facets)
        if wanted.without:
            mask &= ~self._holding_any(wanted.without)
        if wanted.period is not None:
            first, last = wanted.period
            mask &= rows["dated"] & (rows["first"] <= last) & (first <= rows["last"])
        return mask

    def latest_first(self, admitted: Mask, limit: int) -> list[int]:
        """Those with no period come last, and equals are in order of id."""
        slots = np.flatnonzero(admitted)
        starts = np.where(self._rows["dated"][slots], self._rows["first"][slots], -np.inf)
        if len(slots) > limit:
            kept = starts >= np.partition(starts, -limit)[-limit]
            slots, starts = slots[kept], starts[kept]
        rows = zip(starts.tolist(), slots.tolist(), strict=True)
        return [slot for _, slot in sorted(rows, key=lambda r: (-r[0], self.ids[r[1]]))[:limit]]

    def _holding_any(self, facets: frozenset[str]) -> Mask:
        mask = np.zeros(self.capacity, np.bool_)
        for facet in self._slots_by_facet.keys() & facets:
            mask |= self._holding(facet)
        return mask

    def _holding(self, facet: str) -> Mask:
        if (mask := self._common_facets.get(facet)) is None:
            slots, mask = self._slots_by_facet[facet], np.zeros(self.capacity, np.bool_)
            mask[np.fromiter(slots, np.int64, len(slots))] = True
            if len(slots) > self.capacity * _COMMON_SHARE:
                self._common_facets[facet] = mask
        return mask

    def _clear(self, slot: int) -> None:
        if self.ids.pop(slot, None) is None:
            return
        self._rows[slot] = 0
        for facet in self._facets_by_slot.pop(slot):
            self._slots_by_facet[facet].remove(slot)
            if facet in self._common_facets:
                self._common_facets[facet][slot] = False
            if not self._slots_by_facet[facet]:
                del self._slots_by_facet[facet]
        for vectors in self.vectors.values():
            vectors.held[slot] = False

    def _grow(self, capacity: int) -> None:
        self._rows = _grown(self._rows, capacity)
        self._common_facets.clear()
        for vectors in self.vectors.values():
            vectors.grow(capacity)


def _grown(array: NDArray[_Scalar], capacity: int) -> NDArray[_Scalar]:
    larger = np.zeros_like(array, shape=(capacity, *array.shape[1:]))
    larger[: len(array)] = array
    return larger
