"""Each way in which a service that we call can fail, and a switch that makes chosen calls do so."""

import json
import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from botocore.awsrequest import AWSResponse
from botocore.exceptions import ReadTimeoutError

from tests.support import bedrock
from tests.support.faults import aws_error, cancellation

_SINGLE_WRITES = ("PutItem", "UpdateItem", "DeleteItem")
_TRANSACTIONS = ("TransactWriteItems", "TransactGetItems")
_WRITES = (*_SINGLE_WRITES, "TransactWriteItems", "BatchWriteItem")


@dataclass(frozen=True)
class Exchange:
    service: str
    operation: str
    request: object
    perform: Callable
    """Has the real service carry out a request, and gives its reply."""


@dataclass(frozen=True)
class Fault:
    service: str
    name: str
    answer: Callable
    """Takes the exchange, and gives a reply, raises, or gives None to let the call through."""
    operations: tuple = ()
    """Those that can fail in this way; all, if empty."""
    lasts: int = 1
    """For how many calls in a row."""

    def __str__(self):
        return f"{self.service}-{self.name}"

    def fits(self, exchange):
        is_named = exchange.operation in self.operations or not self.operations
        return exchange.service == self.service and is_named


class Switch:
    def __init__(self):
        self._lock = threading.Lock()
        self.arm({})

    def arm(self, plan):
        """A plan gives faults their positions, counted from 0 among the calls that each fits."""
        self._due = {
            (fault, position + later)
            for fault, positions in plan.items()
            for position in positions
            for later in range(fault.lasts)
        }
        self.seen = Counter()
        """For each fault, the number of calls that it has fitted."""
        self.injected = 0

    def __call__(self, exchange):
        fitting = [fault for fault in FAULTS if fault.fits(exchange)]
        with self._lock:
            fault = next((each for each in fitting if (each, self.seen[each]) in self._due), None)
            self.seen.update(fitting)
            self.injected += fault is not None
        return fault and fault.answer(exchange)


def _aws_reply(**body):
    return AWSResponse("", 200, {}, None), body


def _time_out(_):
    raise ReadTimeoutError(endpoint_url="injected")


def _hang_up(_):
    raise ConnectionError


def _performed_then(answer):
    def after(exchange):
        exchange.perform(exchange.request)
        return answer(exchange)

    return after


def _conflict(exchange):
    if exchange.operation in _SINGLE_WRITES:
        return aws_error("TransactionConflictException")
    return cancellation(exchange.request)


def _unprocessed(exchange):
    """Half of a batch is done, and the rest is handed back."""
    [(table, asked)] = exchange.request["RequestItems"].items()
    is_read = exchange.operation == "BatchGetItem"
    entries = asked["Keys"] if is_read else asked
    done, left = (asked | {"Keys": part} if is_read else part for part in _halves(entries))
    reply = exchange.perform({"RequestItems": {table: done}}) if len(entries) > 1 else {}
    left_as = "UnprocessedKeys" if is_read else "UnprocessedItems"
    return _aws_reply(Responses=reply.get("Responses", {}), **{left_as: {table: left}})


def _halves(entries):
    return entries[: len(entries) // 2], entries[len(entries) // 2 :]


def _empty_page(exchange):
    """No items, and a cursor that leads to them all."""
    request = exchange.request
    if "IndexName" in request:  # No key of the due index comes before every other.
        return _aws_reply(**exchange.perform(request | {"Limit": 1}))
    values = request["ExpressionAttributeValues"]
    edge = "\x01" if request.get("ScanIndexForward", True) else "\U0010ffff"
    start = {"pk": values[":pk"], "sk": {"S": values.get(":prefix", {"S": ""})["S"] + edge}}
    return _aws_reply(Items=[], LastEvaluatedKey=request.get("ExclusiveStartKey", start))


def _refuse_messages(exchange):
    failed = [{"Id": each["Id"], "Code": "InternalError"} for each in exchange.request["Entries"]]
    return _aws_reply(Successful=[], Failed=failed)


def _too_many_requests(_):
    return 429, {"error": {"type": "rejected_execution_exception"}}


def _partial_bulk(exchange):
    """The last half of the documents is turned away. Each has two lines."""
    lines = exchange.request.splitlines(keepends=True)
    done, left = _halves(list(zip(lines[::2], lines[1::2], strict=True)))
    items = exchange.perform(b"".join(map(b"".join, done)))[1]["items"] if done else []
    for action, _ in left:
        [(verb, target)] = json.loads(action).items()
        items.append({verb: target | {"status": 429} | _too_many_requests(None)[1]})
    return 200, {"errors": True, "items": items}


def _partial_search(exchange):
    status, reply = exchange.perform(exchange.request)
    for response in reply["responses"]:
        if "hits" in response:
            response["timed_out"], response["hits"]["hits"] = True, []
    return status, reply


_lose_reply = _performed_then(_time_out)
_resend = _performed_then(lambda _: None)  # As the SDK does by itself when a reply is lost.
LOST_COMMIT = Fault("dynamodb", "lost-commit", _lose_reply, ("TransactWriteItems",))

FAULTS = [
    Fault("dynamodb", "throttled", lambda _: aws_error("ThrottlingException")),
    Fault("dynamodb", "timed-out", _time_out),
    Fault("dynamodb", "conflict", _conflict, (*_SINGLE_WRITES, *_TRANSACTIONS)),
    Fault("dynamodb", "unprocessed", _unprocessed, ("BatchGetItem", "BatchWriteItem")),
    Fault("dynamodb", "empty-page", _empty_page, ("Query",)),
    LOST_COMMIT,
    Fault("dynamodb", "lost-write", _lose_reply, (*_SINGLE_WRITES, "BatchWriteItem")),
    Fault("dynamodb", "resent", _resend, _WRITES),
    Fault("sqs", "throttled", lambda _: aws_error("RequestThrottled")),
    Fault("sqs", "timed-out", _time_out),
    Fault("sqs", "partial-batch", _refuse_messages),
    Fault("sqs", "resent", _resend),
    Fault("opensearch", "throttled", _too_many_requests),
    Fault("opensearch", "down", _hang_up, lasts=6),
    Fault("opensearch", "lost-reply", _performed_then(_hang_up)),
    Fault("opensearch", "partial-bulk", _partial_bulk, ("_bulk",)),
    Fault("opensearch", "partial-search", _partial_search, ("_msearch",)),
    Fault("provider", "throttled", _too_many_requests),
    Fault("provider", "hung-up", _hang_up),
    Fault("provider", "garbled", lambda _: (200, b"<html>")),
    Fault("bedrock", "throttled", lambda _: bedrock.error("ThrottlingException")),
    Fault("bedrock", "unavailable", lambda _: bedrock.error("ServiceUnavailableException")),
    Fault("bedrock", "hung-up", _hang_up),
    Fault("bedrock", "garbled", lambda _: (200, b"<html>")),
]
