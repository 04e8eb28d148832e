"""The parts of a message about what pydantic has refused."""

from collections.abc import Iterable

from pydantic_core import ErrorDetails

from mindcairn.domain.errors import InvalidInput, TooLarge


def steps_to(problem: ErrorDetails) -> list[int | str]:
    return [step for step in problem["loc"] if step != "[key]"]


def place_of(problem: ErrorDetails) -> str:
    """As in `facts[0].s`. It is empty if the fault is in no one field."""
    steps = steps_to(problem)
    return "".join(f"[{s}]" if isinstance(s, int) else f".{s[:64]}" for s in steps).lstrip(".")


def cause_of(problem: ErrorDetails) -> str:
    return problem["msg"].removeprefix("Value error, ")


def refusal(problems: Iterable[ErrorDetails], message: str) -> InvalidInput | TooLarge:
    is_too_large = any(each["type"] == "too_large" for each in problems)
    return TooLarge(message) if is_too_large else InvalidInput(message)
