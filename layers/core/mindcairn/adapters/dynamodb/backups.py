"""Copies of a table from a point in time, with an operator's own credentials."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from botocore.exceptions import BotoCoreError, ClientError

from mindcairn.adapters import aws
from mindcairn.adapters.dynamodb.store import DynamoStore
from mindcairn.domain.errors import InvalidInput, Unavailable

_POLL_SECONDS = 10
_POLLS = 8640  # A day.


class Tables:
    def __init__(self) -> None:
        self._client = aws.client("dynamodb")

    def open(self, name: str) -> DynamoStore:
        """Waits for a table that is still being made."""
        with _explained(name):
            self._client.describe_table(TableName=name)
            self._client.get_waiter("table_exists").wait(
                TableName=name, WaiterConfig={"Delay": _POLL_SECONDS, "MaxAttempts": _POLLS}
            )
        return DynamoStore(self._client, name)

    def start_copy(self, table: str, at: datetime) -> str:
        """Gives its name. Asked again for the same time, it gives the same copy."""
        name = f"{table}-at-{at:%Y%m%dT%H%M%S}"
        with _explained(table):
            try:
                self._client.restore_table_to_point_in_time(
                    SourceTableName=table,
                    TargetTableName=name,
                    RestoreDateTime=at,
                    GlobalSecondaryIndexOverride=[],
                )
            except ClientError as error:
                if error.response["Error"].get("Code") not in _EXISTS:
                    raise
        return name

    def delete(self, name: str) -> None:
        with _explained(name):
            self._client.delete_table(TableName=name)


_EXISTS = ("TableAlreadyExistsException", "TableInUseException")


@contextmanager
def _explained(table: str) -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        code, message = (error.response["Error"].get(part, "") for part in ("Code", "Message"))
        raise InvalidInput(f"DynamoDB answered {code} for {table}: {message}") from None
    except BotoCoreError as error:
        raise Unavailable(f"DynamoDB did not answer for {table}: {error}") from None
