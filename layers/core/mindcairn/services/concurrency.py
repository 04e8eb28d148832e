"""Latency is round trips, so those that do not depend on each other are made together."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, overload

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")

_MAX_THREADS = 16


def each(function: Callable[[A], B], items: Sequence[A]) -> list[B]:
    """`map`, side by side. The pool is its own, so that nested calls cannot starve each other."""
    if len(items) < 2:
        return [function(item) for item in items]
    with ThreadPoolExecutor(min(len(items) - 1, _MAX_THREADS)) as pool:
        others = pool.map(function, items[1:])
        return [function(items[0]), *others]


@overload
def together(a: Callable[[], A], b: Callable[[], B], /) -> tuple[A, B]: ...
@overload
def together(a: Callable[[], A], b: Callable[[], B], c: Callable[[], C], /) -> tuple[A, B, C]: ...
def together(*calls: Callable[[], Any]) -> tuple[Any, ...]:
    return tuple(each(lambda call: call(), calls))


def attempts(count: int, *, within: float, longest_pause: float = 1.0) -> Iterator[int]:
    """Counts from 0, with a growing, jittered pause before each further attempt."""
    deadline = time.monotonic() + within
    for attempt in range(count):
        if attempt:
            time.sleep(random.uniform(0, min(longest_pause, 0.02 * 2**attempt)))
            if time.monotonic() > deadline:
                return
        yield attempt
