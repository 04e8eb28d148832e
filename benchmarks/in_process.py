"""The local stack in the benchmark's own process, where its calls can be counted and timed."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from mindcairn.features.admin.tenants import create_tenant
from mindcairn.local.embedding_model import EmbeddingModel
from mindcairn.local.stack import LocalStack


class InProcess:
    """Nothing runs in the background until `settle`."""

    def __init__(self, stack: LocalStack) -> None:
        self.stack = stack
        self.app: Any = stack.app
        self._headers = {"Authorization": f"Bearer {create_tenant(stack.app, 'timed')}"}

    def ask(self, method: str, path: str, body: object = None) -> Any:
        url = f"http://127.0.0.1{path}"
        reply = self.stack.gateway.send(method, url, self._headers, json.dumps(body).encode())
        if reply.status != 200 or b'"degraded"' in reply.body:
            raise RuntimeError(f"{path} answered {reply.body.decode()}")
        return reply.body

    def call(self, space: str, tool: str, /, **arguments: object) -> Any:
        return self.ask("POST", f"/v1/spaces/{space}/{tool}", arguments)

    def settle(self, _: str = "") -> None:
        sources = self.stack.event_sources
        while sources.poll_stream() or sources.poll_queue():
            pass


@contextmanager
def in_process(**options: Any) -> Iterator[InProcess]:
    model = EmbeddingModel.cached() or EmbeddingModel.download()
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(LocalStack(Path(folder), model=model, **options)) as stack,
    ):
        yield InProcess(stack)
