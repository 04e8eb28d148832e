"""Spares a cold start the work that it does not need: garbage collection, and unused models."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

_ALLOCATIONS_PER_COLLECTION = 20_000  # Most of a request's objects are then freed before one.


@contextmanager
def starting() -> Iterator[None]:
    """What imports make lives for ever, so it is not searched for garbage, now or later."""
    gc.disable()
    from pydantic import BaseModel

    # FastAPI and the MCP SDK define hundreds of models. Each is now built when it is first used.
    BaseModel.model_config["defer_build"] = True
    try:
        yield
    finally:
        BaseModel.model_config.pop("defer_build", None)
        gc.freeze()
        gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
        gc.enable()


def first_call_starting(handler: Callable[P, T]) -> Callable[P, T]:
    """A first request is part of the start: it imports its tool and the clients that it needs."""
    once = iter([starting()])

    def handle(*arguments: P.args, **options: P.kwargs) -> T:
        with next(once, nullcontext()):
            return handler(*arguments, **options)

    return handle
