"""Gives each history a table and an index with nothing else in them, and makes its calls cheap."""

import json
from dataclasses import replace
from pathlib import Path

from mindcairn.adapters.dynamodb.items import to_item
from mindcairn.adapters.embedded_index.index import EmbeddedIndex
from mindcairn.domain.index_state import IndexState
from mindcairn.engine import concurrency
from mindcairn.engine.jobs import OPERATOR
from mindcairn.indexing import reindex
from mindcairn.indexing.freshness import read_state, unfinished_rebuild


class Sandbox:
    def __init__(self, service, clock, faults, monkeypatch):
        self.service, self.clock, self.faults = service, clock, faults
        self.stranger = service.tenant(f"s{clock()}")
        app, emulator = service.app, service.stack.emulator
        app.embedder = None
        monkeypatch.setattr(concurrency, "_side_by_side", lambda call, items: [*map(call, items)])
        monkeypatch.setattr(
            app.store._client, "_make_api_call", _direct(app.store._client, emulator)
        )

    def begin(self, tenant):
        self.service.app.index = index_in_memory()
        return self.service.tenant(tenant)

    def end(self, memory):
        self.service.settle()
        for key in memory.items():
            self.service.stack.emulator.table._set(key, None)
        self.service.app.index.close()

    def is_rebuilding(self):
        return unfinished_rebuild(self.service.app, read_state(self.service.app)) is not None


def index_in_memory():
    return EmbeddedIndex(Path(":memory:"))


def _direct(client, emulator):
    """Spares a call boto3's serialiser, which takes longer than the service's own code."""
    through_boto3 = client._make_api_call

    def call(operation, request):
        if operation != "TransactWriteItems":  # A race needs its hook.
            body = json.dumps(request).encode()
            status, reply = emulator.handle(f"DynamoDB_20120810.{operation}", body)
            if status == 200:
                return json.loads(reply)
        return through_boto3(operation, request)

    return call


def begin_upgrade(service, tenant):
    """The next sweep rebuilds the index, for this tenant alone: other tests have left thousands."""
    reindex.TENANTS = replace(reindex.TENANTS, prefix=tenant[:-1])
    service.app.current_index = ""
    item = to_item(OPERATOR, IndexState(signature="an earlier format"))
    request = json.dumps({"TableName": "Table", "Item": item})  # Past any fault that is armed.
    service.stack.emulator.handle("DynamoDB_20120810.PutItem", request.encode())
