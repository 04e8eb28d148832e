"""The web console: the files in `static/`, which call the HTTP API as any client does."""

import hashlib
from functools import cache
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

FOLDER = Path(__file__).with_name("static")

# Not `mimetypes`, whose answers depend on the machine.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # With these two, the browser itself refuses to parse a string as markup.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Opener-Policy": "same-origin",
    # Kept, but checked on each load, so that a deploy never leaves old modules beside new ones.
    "Cache-Control": "no-cache",
}


@cache
def _files() -> dict[str, Path]:
    """A request picks from this list, so its path never reaches the file system."""
    found = (path for path in FOLDER.rglob("*") if path.suffix in _MEDIA_TYPES)
    return {path.relative_to(FOLDER).as_posix(): path for path in found if path.is_file()}


def _serve(request: Request, path: Path) -> Response:
    content = path.read_bytes()
    tag = f'"{hashlib.sha256(content).hexdigest()[:32]}"'
    headers = {**_HEADERS, "ETag": tag}
    if tag in request.headers.get("if-none-match", ""):
        return Response(None, 304, headers)
    return Response(content, 200, headers, _MEDIA_TYPES[path.suffix])


async def _page(request: Request) -> Response:
    return _serve(request, FOLDER / "index.html")


async def _asset(request: Request) -> Response:
    if path := _files().get(request.path_params["name"]):
        return _serve(request, path)
    raise HTTPException(404)


ROUTES = [Route("/", _page), Route("/console/{name:path}", _asset)]
