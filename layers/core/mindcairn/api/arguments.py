"""From what a caller sent to a validated model, or to an error that names the field."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails, from_json

from mindcairn.domain import limits
from mindcairn.domain.errors import InvalidInput, TooLarge
from mindcairn.engine.arguments import Model
from mindcairn.engine.json_schema import Schema, types_of
from mindcairn.engine.validation import cause_of, place_of, refusal, steps_to

A = TypeVar("A", bound=Model)

_JSON_TYPES = {list: "array", dict: "object", bool: "boolean", int: "integer", float: "number"}
_NUMBERS = {"integer", "number"}
_PROBLEMS_SHOWN = 3
_TOO_DEEP = f"The limit on JSON depth is {limits.JSON_DEPTH}."


def parse_json(body: bytes, limit: int) -> Any:
    if len(body) > limit:
        raise TooLarge(f"The limit on a request's body is {limit:,} bytes.")
    try:
        return from_json(body.removeprefix(b"\xef\xbb\xbf").strip() or b"{}", allow_inf_nan=False)
    except ValueError as error:
        if "recursion" in str(error):
            raise InvalidInput(_TOO_DEEP) from None
        raise InvalidInput(f"The body is not JSON in UTF-8: {error}.") from None


def with_request_id(sent: Any, schema: Schema, headers: Mapping[str, str]) -> Any:
    """A mutation's id may come as a header in place of an argument."""
    header = headers.get("idempotency-key")
    if not (header and isinstance(sent, dict) and "requestId" in schema["properties"]):
        return sent
    if sent.get("requestId") not in (None, header):
        raise InvalidInput("requestId: it differs from the Idempotency-Key header. Send one.")
    return {**sent, "requestId": header}


def parse_arguments(model: type[A], schema: Schema, sent: Any) -> A:
    if not isinstance(sent, dict):
        raise InvalidInput("The arguments must be a JSON object.")
    try:
        return model.model_validate(_repair(sent, schema, 1))
    except ValidationError as error:
        problems = error.errors(include_url=False, include_input=False)
        message = " ".join(_describe(each, schema) for each in problems[:_PROBLEMS_SHOWN])
        raise refusal(problems, message) from None


def _repair(value: Any, schema: Schema, depth: int) -> Any:
    """Undoes what models do to arguments: JSON sent as a string, and null sent for absent."""
    if isinstance(value, str):
        value = _decoded(value, types_of(schema))
    if isinstance(value, float) and value.is_integer() and "integer" in types_of(schema):
        return int(value)  # JSON has one kind of number, and some clients write 3 as 3.0.
    if isinstance(value, list | dict) and depth > limits.JSON_DEPTH:
        raise InvalidInput(_TOO_DEEP)
    if isinstance(value, list):
        if len(value) > schema.get("maxItems", len(value)):
            return value  # It will be refused, so its items are not worth the time.
        return [_repair(item, schema.get("items", {}), depth + 1) for item in value]
    if not isinstance(value, dict):
        return value
    fields, other = schema.get("properties", {}), schema.get("additionalProperties")
    other = other if isinstance(other, dict) else {}
    return {
        name: _repair(item, fields.get(name, other), depth + 1)
        for name, item in value.items()
        if item is not None or name not in fields or "null" in types_of(fields[name])
    }


def _decoded(text: str, wanted: list[str]) -> Any:
    if set(wanted) <= {"string", "null"}:
        return text
    with suppress(ValueError):
        value = from_json(text, allow_inf_nan=False)
        found = _JSON_TYPES.get(type(value), "null" if value is None else "string")
        if found in wanted or (found in _NUMBERS and not _NUMBERS.isdisjoint(wanted)):
            return text if found == "string" else value
    return text


def _describe(problem: ErrorDetails, schema: Schema) -> str:
    steps = steps_to(problem)
    match problem["type"]:
        case "extra_forbidden":
            fields = _schema_at(schema, steps[:-1]).get("properties", ())
            fix = f"no such field; there are {', '.join(fields) or 'none'}"
        case "model_type":
            takes_string = "string" in types_of(_schema_at(schema, steps))
            fix = "give a string or an object" if takes_string else "give an object"
        case _:
            fix = cause_of(problem)
    return f"{place_of(problem) or 'arguments'}: {fix}."


def _schema_at(schema: Schema, steps: list[int | str]) -> Schema:
    for step in steps:
        inner = schema.get("properties", {}).get(step)
        schema = inner or schema.get("items") or schema.get("additionalProperties") or {}
    return schema
