"""What the api and mcp functions share: JSON replies, failures, and the bridge from Lambda."""

import logging
import math
from collections.abc import Awaitable, Callable, Sequence
from functools import cache
from typing import Any

from mangum import Mangum
from pydantic_core import to_json
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute

from mindcairn.api.errors import as_known, envelope, status_of
from mindcairn.domain.errors import InvalidInput, MindcairnError, NotFound, Unauthenticated

Endpoint = Callable[[Request], Awaitable[Response]]
LambdaHandler = Callable[[dict[str, Any], Any], dict[str, Any]]

# It logs every path, and a space's id may be somebody's address.
logging.getLogger("mangum.http").setLevel(logging.WARNING)


def json_response(body: object, status: int = 200) -> Response:
    return Response(to_json(body), status, {"Cache-Control": "no-store"}, "application/json")


def failure_response(error: MindcairnError, status: int | None = None) -> Response:
    response = json_response(envelope(error), status or status_of(error))
    if error.retry_after_ms is not None:
        response.headers["Retry-After"] = str(math.ceil(error.retry_after_ms / 1000))
    if isinstance(error, Unauthenticated):
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def guarded(endpoint: Endpoint) -> Endpoint:
    async def answer(request: Request) -> Response:
        try:
            return await endpoint(request)
        except Exception as error:
            return failure_response(as_known(error))

    return answer


def web_app(routes: Sequence[BaseRoute]) -> Starlette:
    app = Starlette(routes=routes, exception_handlers={HTTPException: _no_route})
    app.router.redirect_slashes = False
    return app


async def _no_route(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException) and error.status_code == 405:
        response = failure_response(InvalidInput(f"This route takes no {request.method}."), 405)
        response.headers.update(error.headers or {})
        return response
    return failure_response(NotFound("There is no such route. /openapi.json lists them."))


def lambda_handler(build: Callable[[], Starlette]) -> LambdaHandler:
    """The app is built by the first request, so that importing a function opens nothing."""
    app = cache(build)
    return lambda event, context: Mangum(app(), lifespan="off")(event, context)
