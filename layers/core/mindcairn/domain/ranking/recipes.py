"""Recipes say what each stage of ranking counts for. Each tool is one of them."""

import re
from collections.abc import Mapping
from typing import Final, Literal

Stage = Literal[
    "keyword",
    "phrase",
    "exact",
    "vector",
    "context",
    "speaker",
    "date",
    "substance",
    "graph",
    "trail",
    "feedback",
    "recency",
    "standing",
]
# A switch for what is not a weight: reading a hit's neighbours, the router, the cross-encoder.
Switch = Literal["neighbours", "intent", "rerank"]
Recipe = Mapping[Stage | Switch, float]

# What each counts for when it is on. The best keyword match is worth about 1.
_WEIGHTS: Final[Recipe] = {
    "keyword": 1.0,
    "phrase": 0.25,
    "exact": 1.0,
    "vector": 1.0,
    "context": 1.0,
    "speaker": 0.8,
    "date": 0.8,
    "substance": 1.0,
    "graph": 0.5,
    "trail": 1.0,
    "feedback": 0.3,
    "recency": 0.05,
    "standing": 1.0,
    "neighbours": 1,
    "intent": 1,
    "rerank": 1,
}


def recipe_of(*names: Stage | Switch) -> Recipe:
    return {name: _WEIGHTS[name] for name in names}


KEYWORDS: Final = recipe_of("keyword", "phrase", "exact", "standing")
SEMANTIC: Final = {**KEYWORDS, **recipe_of("vector", "trail")}
# docs/search.md has the ablation that decided which are in.
SEARCH: Final = {
    **recipe_of("keyword", "exact", "vector", "trail", "standing"),
    **recipe_of(
        "context", "speaker", "date", "substance", "graph", "recency", "neighbours", "rerank"
    ),
}


def switched(recipe: Recipe, switches: Mapping[Stage | Switch, bool]) -> Recipe:
    return recipe_of(*(name for name in _WEIGHTS if switches.get(name, name in recipe)))


# The first pattern that fits names the intent, and its factors scale the recipe's weights.
_INTENTS: Final[list[tuple[str, str, Recipe]]] = [
    ("compare", r"\b(compare|versus|vs|differen\w+|both|in common)\b", {"speaker": 0.5}),
    ("trace", r"\b(history|timeline|over time|changed|led to)\b", {"graph": 1.5, "recency": 0}),
    ("why", r"^why\b|\breason\b", {"context": 1.25, "graph": 1.5}),
    (
        "when",
        r"^(when|how long|since when|(what|which) (year|month|day|date))\b",
        {"context": 0.75},
    ),
    ("list", r"^(list|which|(what|who) are|how many)\b", {"vector": 1.25, "context": 0.75}),
    ("how", r"^how\b", {"context": 1.25}),
    ("verify", r"^(is|are|was|were|do|does|did|has|have|can|will|would)\b", {"keyword": 1.25}),
    ("entity", r"^(who is|tell me about)\b|^\S+( \S+)?$", {"keyword": 1.25, "graph": 1.5}),
    ("what", r"", {}),
]


def routed(recipe: Recipe, text: str) -> tuple[str, Recipe]:
    """The query's intent, and the recipe to use: changed for it, if the router is on."""
    text = text.lower()
    intent, factors = next((name, by) for name, pattern, by in _INTENTS if re.search(pattern, text))
    if "intent" not in recipe:
        return intent, recipe
    return intent, {name: weight * factors.get(name, 1) for name, weight in recipe.items()}
