"""Layers filter what a call sees inside a space. No layers at all means global."""

from collections.abc import Iterable

Layers = tuple[str, ...]
# The layers that a call names. None, for a call that names none, reaches every layer.
Scope = Layers | None

GLOBAL: Layers = ()


def normalise(layers: Iterable[str]) -> Layers:
    return tuple(sorted(set(layers)))


def is_visible(layers: Layers, scope: Scope) -> bool:
    return not layers or is_mutable(layers, scope)


def is_mutable(layers: Layers, scope: Scope) -> bool:
    """A named scope can see a global record, but not take it from everyone else."""
    return scope is None or layers == scope or not set(layers).isdisjoint(scope)


def merge(one: Layers, other: Layers) -> Layers:
    return normalise(one + other) if one and other else GLOBAL


def without(layers: Layers, removed: Iterable[str]) -> Layers:
    return normalise(set(layers).difference(removed))


def covers(endpoint: Layers, fact: Layers) -> bool:
    """Closure: whoever can see a fact can see the endpoint too."""
    return merge(endpoint, fact) == endpoint
