"""Mem0's requests and replies."""

import ast
from contextlib import suppress
from typing import Annotated, Any, Literal, NotRequired, TypeVar

from pydantic import BeforeValidator, ConfigDict, Field, JsonValue, ValidationError, model_validator
from typing_extensions import TypedDict

from mindcairn.domain.errors import InvalidInput
from mindcairn.engine import arguments
from mindcairn.engine.validation import cause_of
from mindcairn.engine.views import OutdatedView

M = TypeVar("M", bound=arguments.Model)

_LAST_SECOND = 253_402_214_400  # Of the year 9999, nearly.
_THEIR_NAMES = {"conversation": "run_id", "content": "text", "text": "query"}


def _text(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _python_literal(value: Any) -> Any:
    """Mem0's Python client puts a dict in a URL as Python prints it."""
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return ast.literal_eval(value) if isinstance(value, str) else value
    return value


Id = Annotated[str, BeforeValidator(_text), Field(min_length=1)]
Seconds = Annotated[float, Field(ge=0, le=_LAST_SECOND)]
Values = dict[str, JsonValue]


def ours(model: type[M], **fields: Any) -> M:
    """The arguments of one of this service's tools, held to its limits."""
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
        steps = [str(step) for step in problem["loc"]] or ["arguments"]
        place = _THEIR_NAMES.get(steps[0], ".".join(steps)[:64])
        raise InvalidInput(f"{place}: {cause_of(problem)}.") from None


class Request(arguments.Model):
    model_config = ConfigDict(alias_generator=None)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown(cls, sent: Any) -> Any:
        """An option that asks for nothing, or only for a form of reply, is no reason to refuse."""
        if not isinstance(sent, dict):
            return sent
        known = {field.alias or name for name, field in cls.model_fields.items()}
        for name, value in sent.items():
            if not (name in known or name in _HARMLESS or value is None or value is False):
                raise ValueError(f"{name[:64]} is not supported")
        return {name: value for name, value in sent.items() if name in known}


_HARMLESS = ("version", "output_format", "async_mode", "org_id", "project_id")


class Ids(Request):
    user_id: Id | None = None
    agent_id: Id | None = None
    app_id: Id | None = None
    run_id: Id | None = None


class AddRequest(Ids):
    messages: list[dict[str, Any]] = Field(min_length=1)
    where: Values | None = Field(None, alias="filters")
    metadata: Values | None = None
    infer: bool = Field(True, description="Either way, messages are stored as they were said.")
    timestamp: Seconds | None = None
    expiration_date: str | None = None


class SearchRequest(Request):
    query: str
    where: Values | None = Field(None, alias="filters")
    metadata: Values | None = None
    top_k: int = Field(10, ge=1, le=1000)
    threshold: float = Field(0.1, ge=0, le=1)
    rerank: bool = False
    keyword_search: bool = Field(True, description="Keywords always count.")
    latest_only: bool = False


class Paged(Request):
    page: int = Field(1, ge=1, le=10**6)
    page_size: int = Field(100, ge=1, le=200)

    @property
    def wanted(self) -> slice:
        return slice((self.page - 1) * self.page_size, self.page * self.page_size)


class ListRequest(Paged):
    where: Values | None = Field(None, alias="filters")
    start_date: str | None = None
    end_date: str | None = None


class MemoryRequest(Request):
    id: str = Field("", description="As in the path.")


class DeleteRequest(MemoryRequest):
    delete_linked: Literal["true", "false"] = "false"


class Change(Request):
    text: str | None = None
    metadata: Values | None = None


class UpdateRequest(Change, MemoryRequest):
    expiration_date: str | None = Field(None, json_schema_extra={"x-null-is-a-value": True})


class BatchItem(Change):
    memory_id: str


class BatchRequest(Request):
    memories: list[BatchItem] = Field(min_length=1, max_length=1000)


class DeleteAllRequest(Ids):
    metadata: Annotated[Values, BeforeValidator(_python_literal)] | None = None


class EntityRequest(Request):
    type: str
    name: str


class Memory(TypedDict):
    id: str
    memory: str
    user_id: str
    agent_id: str | None
    app_id: str | None
    run_id: str | None
    metadata: dict[str, Any]
    categories: list[str]
    expiration_date: str | None
    created_at: str
    updated_at: str
    role: NotRequired[str]
    score: NotRequired[float]
    outdated: NotRequired[OutdatedView]


class PingReply(TypedDict):
    status: str
    org_id: str
    project_id: str


class Added(TypedDict):
    id: str
    event: str
    memory: str
    data: dict[str, str]


class AddReply(TypedDict):
    status: str
    message: str
    event_id: str | None
    results: list[Added]


class MemoriesReply(TypedDict):
    results: list[Memory]
    degraded: NotRequired[list[str]]


class Paging(TypedDict):
    count: int
    next: str | None
    previous: str | None


class MemoryPage(Paging):
    results: list[Memory]


class User(TypedDict):
    id: str
    name: str
    type: str
    created_at: str
    updated_at: str


class UserPage(Paging):
    results: list[User]


class MemoryEvent(TypedDict):
    id: str
    memory_id: str
    event: str
    old_memory: str | None
    new_memory: str
    input: list[dict[str, str]]
    user_id: str
    agent_id: str | None
    app_id: str | None
    run_id: str | None
    created_at: str
    updated_at: str


class HistoryReply(TypedDict):
    events: list[MemoryEvent]


class MessageReply(TypedDict):
    message: str
