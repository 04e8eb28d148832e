"""The HTTP API: a route for each operation in the registry."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from typing import Any

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from mindcairn import __version__
from mindcairn.api.arguments import parse_json
from mindcairn.api.gate import Gate
from mindcairn.api.openapi import openapi_document
from mindcairn.api.operation import Operation
from mindcairn.api.registry import OPERATIONS
from mindcairn.api.web import Endpoint, guarded, json_response, web_app
from mindcairn.domain.errors import InvalidInput


def http_app(gate: Gate) -> Starlette:
    by_path: defaultdict[str, dict[str, Operation[Any]]] = defaultdict(dict)
    for operation in OPERATIONS:
        by_path[operation.path][operation.method] = operation
    document = cache(lambda: openapi_document(OPERATIONS))

    async def health(_: Request) -> Response:
        return json_response({"ok": True, "version": __version__})

    async def openapi(_: Request) -> Response:
        return json_response(document())

    routes = [Route(path, _endpoint(gate, ops), methods=list(ops)) for path, ops in by_path.items()]
    return web_app([Route("/health", health), Route("/openapi.json", openapi), *routes])


def _endpoint(gate: Gate, by_method: Mapping[str, Operation[Any]]) -> Endpoint:
    # An invocation serves one request, so blocking its event loop holds nobody up.
    async def endpoint(request: Request) -> Response:
        operation = by_method["GET" if request.method == "HEAD" else request.method]
        call = operation.admit(gate.app, gate.identify(request), request.path_params.get("space"))
        return json_response(operation.answer(call, await _sent(request, operation)))

    return guarded(endpoint)


async def _sent(request: Request, operation: Operation[Any]) -> Any:
    if operation.method in ("GET", "DELETE"):
        in_path = {name: value for name, value in request.path_params.items() if name != "space"}
        return {**request.query_params, **in_path}
    sent = parse_json(await request.body(), operation.body_limit)
    header = request.headers.get("idempotency-key")
    if header and isinstance(sent, dict) and "requestId" in operation.schema["properties"]:
        if sent.get("requestId") not in (None, header):
            raise InvalidInput("requestId: it differs from the Idempotency-Key header. Send one.")
        sent["requestId"] = header
    return sent
