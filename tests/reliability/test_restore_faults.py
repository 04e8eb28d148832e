"""A restore that any one of its calls to DynamoDB stops is finished by running it again."""

import uuid
from contextlib import suppress
from datetime import UTC, datetime

import pytest

from mindcairn.adapters.dynamodb.backups import Tables
from mindcairn.domain.errors import MindcairnError
from tests.reliability.injection import FAULTS

AT = datetime(2030, 1, 1, tzinfo=UTC)
FITTING = ("throttled", "timed-out", "unprocessed", "lost-write", "resent")


@pytest.mark.parametrize(
    "fault",
    [each for each in FAULTS if each.service == "dynamodb" and each.name in FITTING],
    ids=str,
)
def test_a_fault_at_each_call_in_turn(service, switch, fault):
    client, tables = service.app.store._client, Tables()
    tables._client = client
    position = 0
    while True:
        table = f"t{uuid.uuid4().hex}"
        client.create_table(TableName=table, **_DEFINITION)
        put(client, table, a="old", b="same", c="deleted")
        then = contents(client, table)
        tables.start_copy(table, AT)
        put(client, table, a="new", d="added")
        client.delete_item(TableName=table, Key=_key("c"))

        switch.arm({fault: [position]})
        with suppress(MindcairnError):
            restore(tables, table)
        if not switch.injected:
            break
        switch.arm({})
        restore(tables, table)
        assert contents(client, table) == then
        position += 1
    assert position


def restore(tables, table):
    copy = tables.start_copy(table, AT)
    tables.open(table).replace_with(tables.open(copy), keeps=lambda *_: False)
    tables.delete(copy)


def put(client, table, **bodies):
    for name, body in bodies.items():
        client.put_item(TableName=table, Item=_key(name) | {"body": {"S": body}})


def contents(client, table):
    return {item["sk"]["S"]: item["body"] for item in client.scan(TableName=table)["Items"]}


def _key(name):
    return {"pk": {"S": "acme#ops#P"}, "sk": {"S": name}}


_DEFINITION = {
    "BillingMode": "PAY_PER_REQUEST",
    "AttributeDefinitions": [{"AttributeName": n, "AttributeType": "S"} for n in ("pk", "sk")],
    "KeySchema": [
        {"AttributeName": "pk", "KeyType": "HASH"},
        {"AttributeName": "sk", "KeyType": "RANGE"},
    ],
}
