"""DynamoDB and SQS for the local stack: moto, behind a lock, made from the template."""

import json
import logging
import sqlite3
import threading
from collections import deque
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from botocore.awsrequest import AWSResponse
from botocore.compat import HTTPHeaders
from moto.core.exceptions import JsonRESTError
from moto.core.models import DEFAULT_ACCOUNT_ID
from moto.core.request import Request
from moto.core.utils import camelcase_to_underscores
from moto.dynamodb.models import dynamodb_backends
from moto.dynamodb.responses import DynamoHandler
from moto.sqs.models import Message, sqs_backends
from moto.sqs.responses import SQSResponse

from mindcairn.local.journal import Journal
from mindcairn.local.moto_patches import PatchedTable
from mindcairn.local.template import Properties, Template, resource_of

logger = logging.getLogger(__name__)

REGION = "us-east-1"

Reply = tuple[int, bytes]

_OK = AWSResponse("", 200, HTTPHeaders(), None)
_TARGETS = {"dynamodb": "DynamoDB_20120810", "sqs": "AmazonSQS"}
_method_name = lru_cache(camelcase_to_underscores)
_TABLE_PROPERTIES = (
    "AttributeDefinitions",
    "BillingMode",
    "GlobalSecondaryIndexes",
    "KeySchema",
)


class _Refused(Exception):
    """Carries moto's error reply out through the table's undo log."""


class Emulator:
    def __init__(self, template: Template, journal_path: Path) -> None:
        self.activity = threading.Event()
        """Set whenever there may be something new to poll."""
        self.references: dict[str, str] = {}
        """What `!Ref` gives for each resource."""
        self._lock = threading.Lock()
        self._journal = Journal(journal_path)
        self._tokens: deque[str] = deque(maxlen=1000)
        dynamodb_backends[DEFAULT_ACCOUNT_ID][REGION].reset()
        sqs_backends[DEFAULT_ACCOUNT_ID][REGION].reset()
        Message.instances_tracked = deque(maxlen=0)  # type: ignore[attr-defined]  # A leak.
        for name, properties in template.resources("AWS::DynamoDB::Table").items():
            self._make_table(name, properties)
        # Only the main table is kept on disk. The removal log serves restores from AWS's backups.
        tables = dynamodb_backends[DEFAULT_ACCOUNT_ID][REGION].tables
        self.table = PatchedTable(tables["Table"], self._journal)
        queues = template.resources("AWS::SQS::Queue")
        for name in sorted(queues, key=lambda name: "RedrivePolicy" in queues[name]):
            self._make_queue(name, queues[name])

    def handle(self, target: str, body: bytes) -> Reply:
        """Answers one request of AWS's JSON protocol."""
        token = (
            json.loads(body).get("ClientRequestToken") if b"ClientRequestToken" in body else None
        )
        try:
            with self._lock:
                if token and token in self._tokens:
                    return 200, b"{}"
                with self.table.request():
                    status, reply = _dispatch(target, body)
                    if status >= 400:
                        raise _Refused
                if token:
                    self._tokens.append(token)
        except _Refused:
            return status, reply
        except sqlite3.Error as error:
            logger.error("A change was refused, since it could not be saved: %s.", error)
            return 500, b'{"__type": "InternalServerError"}'
        if self.table.stream or "SendMessage" in target:
            self.activity.set()
        return status, reply

    def attach(self, client: Any) -> None:
        """Answers a boto3 client of this process directly: signing and HTTP cost more than moto."""

        def answer(params: dict[str, Any], **_: Any) -> tuple[AWSResponse, Any] | None:
            status, reply = self.handle(params["headers"]["X-Amz-Target"], params["body"])
            # A refused call changed nothing. It goes on over HTTP, so that boto3 reads the error.
            return (_OK, json.loads(reply)) if status == 200 else None

        client.meta.events.register_last("before-call", answer)

    def sqs(self, action: str, **parameters: Any) -> Any:
        return _parsed(self.handle(f"{_TARGETS['sqs']}.{action}", json.dumps(parameters).encode()))

    def sweep(self, now: float) -> None:
        """Does what DynamoDB does in the background: expires items, and forgets deleted ones."""
        with self._lock:
            self.table.expire(now)
            self._journal.expunge()

    def close(self) -> None:
        with self._lock:
            self._journal.close()

    def _make_table(self, name: str, properties: Properties) -> None:
        definition = {each: properties[each] for each in _TABLE_PROPERTIES if each in properties}
        _setup("dynamodb", "CreateTable", TableName=name, **definition)
        if expiry := properties.get("TimeToLiveSpecification"):
            _setup("dynamodb", "UpdateTimeToLive", TableName=name, TimeToLiveSpecification=expiry)
        self.references[name] = name

    def _make_queue(self, name: str, properties: Properties) -> None:
        attributes = {"VisibilityTimeout": str(properties.get("VisibilityTimeout", 30))}
        if redrive := properties.get("RedrivePolicy"):
            target = resource_of(redrive["deadLetterTargetArn"])
            arn = f"arn:aws:sqs:{REGION}:{DEFAULT_ACCOUNT_ID}:{target}"
            attributes["RedrivePolicy"] = json.dumps(redrive | {"deadLetterTargetArn": arn})
        _setup("sqs", "CreateQueue", QueueName=name, Attributes=attributes)
        self.references[name] = f"http://127.0.0.1/{DEFAULT_ACCOUNT_ID}/{name}"


def _dispatch(target: str, body: bytes) -> Reply:
    if target.startswith(_TARGETS["sqs"]):
        return _call_sqs(target, body)
    if target.startswith(_TARGETS["dynamodb"]):
        return _call_dynamodb(target.partition(".")[2], body)
    return 400, b'{"__type": "UnknownOperationException"}'


def _call_dynamodb(action: str, body: bytes) -> Reply:
    """Goes straight to moto's handler, since its generic serialiser costs more than the work.

    Items hold only strings and numbers, so JSON is already their form on the wire.
    """
    handler: Any = DynamoHandler()
    handler.current_account, handler.region = DEFAULT_ACCOUNT_ID, REGION
    handler.body = handler.params = json.loads(body)
    try:
        answer = getattr(handler, _method_name(action))()
    except JsonRESTError as error:
        return error.code or 400, str(error.description).encode()
    return 200, json.dumps(answer.result or {}, default=_plain).encode()


def _plain(value: Any) -> Any:
    return value.timestamp() if isinstance(value, datetime) else value.to_json()


def _call_sqs(target: str, body: bytes) -> Reply:
    # moto reads the region from this address. Nothing is sent to it.
    url = f"https://sqs.{REGION}.amazonaws.com/"
    headers = {"X-Amz-Target": target, "Content-Type": "application/x-amz-json-1.0"}
    status, _, reply = SQSResponse.dispatch(Request.from_primitives("POST", url, headers, body))
    return int(status), reply if isinstance(reply, bytes) else reply.encode()


def _setup(service: str, action: str, **parameters: Any) -> None:
    _parsed(_dispatch(f"{_TARGETS[service]}.{action}", json.dumps(parameters).encode()))


def _parsed(reply: Reply) -> Any:
    status, body = reply
    if status >= 400:
        raise RuntimeError(f"moto refused a request: {body.decode()}")
    return json.loads(body or b"{}")
