from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from mindcairn.client import AsyncMindcairn, Mindcairn
from tests.support.service import URL


class Wire:
    """Carries requests to the real handlers. Each of `mishaps` spoils one exchange, in turn."""

    def __init__(self, memory):
        self.memory, self.requests, self.mishaps = memory, [], []

    def __call__(self, request):
        self.requests.append(request)
        gateway = self.memory.service.stack.gateway
        sent = request.method, str(request.url), request.headers, request.content
        with ThreadPoolExecutor(1) as thread:  # A handler runs an event loop of its own.
            reply = thread.submit(gateway.send, *sent).result()
        mishap = self.mishaps.pop(0) if self.mishaps else None
        if isinstance(mishap, Exception):
            raise mishap
        return mishap or httpx.Response(reply.status, headers=reply.headers, content=reply.body)

    def client(self, kind=Mindcairn, key=None, **options):
        return kind(URL, key or self.memory.key, transport=httpx.MockTransport(self), **options)


@pytest.fixture
def wire(memory):
    return Wire(memory)


@pytest.fixture
def sdk(wire):
    with wire.client() as client:
        yield client


@pytest.fixture
def async_sdk(wire):
    return wire.client(AsyncMindcairn)
