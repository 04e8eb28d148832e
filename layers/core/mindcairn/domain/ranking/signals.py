"""What each kind of evidence is worth, on a scale where having every keyword is about 1."""

import math

from mindcairn.domain.documents import Document
from mindcairn.domain.trails import RECALL_COSINE

# Below this, two texts have no more in common than any two do.
RELATED_COSINE = 0.25
_VECTOR_WEIGHT = 1.0
_TRAIL_WEIGHT = 0.5
_CONTEXT_WEIGHT = 0.25


def standing(spike_grade: int, weight: int) -> float:
    """A factor between 0.88 and 1.2: enough to settle a near-tie, never to beat relevance."""
    return 1 + 0.02 * spike_grade + 0.12 * math.tanh(weight / 3)


def indexed_standing(document: Document) -> float:
    return standing(document.hints.get("spike", 0), document.hints.get("weight", 0))


def vector_value(cosine: float) -> float:
    return _VECTOR_WEIGHT * _above(cosine, RELATED_COSINE)


def trail_value(cosine: float, slot: int) -> float:
    return _TRAIL_WEIGHT * _above(cosine, RECALL_COSINE) * 16 / (16 + slot)


def context_value(anchor_value: float, degree: int, same_predicate: int) -> float:
    """A neighbour is worth less the more neighbours there are, and the more are of its sort."""
    return _CONTEXT_WEIGHT * anchor_value / math.sqrt(degree * same_predicate)


def _above(cosine: float, floor: float) -> float:
    return min(max((cosine - floor) / (1 - floor), 0), 1)
