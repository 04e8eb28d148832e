"""Lambda's stream, queue and schedule events, as calls to the use cases."""

import logging
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import asdict
from functools import wraps
from typing import Any

from aws_lambda_powertools.utilities.batch import BatchProcessor, EventType

from mindcairn.adapters.dynamodb.items import parse_key
from mindcairn.adapters.sqs import parse_message
from mindcairn.domain.access import Owner
from mindcairn.domain.jobs import Status
from mindcairn.domain.records import Key, Record
from mindcairn.domain.restoring import Pause
from mindcairn.engine import telemetry
from mindcairn.engine.app import App
from mindcairn.engine.concurrency import bounded_map
from mindcairn.engine.jobs import OPERATOR
from mindcairn.engine.ports import read_one
from mindcairn.engine.telemetry import Metric
from mindcairn.features.jobs.maintenance import sweep
from mindcairn.features.jobs.worker import run_job
from mindcairn.indexing.indexer import handle_changes
from mindcairn.indexing.writer import embedding_deadline

logger = logging.getLogger(__name__)

Event = Mapping[str, Any]
Handler = Callable[[App, Event], dict[str, Any]]

_AT_ONCE = 5  # Spaces or jobs. Each has a bound on its memory, so this bounds the function's.


class _ParallelBatch(BatchProcessor):
    def process(self) -> list[Any]:
        return bounded_map(self._process_record, self.records, _AT_ONCE)


def _unless_paused(handler: Handler) -> Handler:
    """Work that is dropped during a restore is still in the table, where maintenance finds it."""

    @wraps(handler)
    def handle(app: App, event: Event) -> dict[str, Any]:
        pause = read_one(app.store, OPERATOR, Pause().key)
        if pause and pause.stops_background:
            return {"batchItemFailures": []}
        return handler(app, event)

    return handle


@_unless_paused
def on_stream(app: App, event: Event) -> dict[str, Any]:
    """Each space is indexed as one batch. If it fails, Lambda replays from its first record."""
    keys: defaultdict[Owner, list[Key[Record]]] = defaultdict(list)
    first: dict[Owner, Event] = {}
    embed_until = embedding_deadline()
    for record in event["Records"]:
        owner, key = parse_key(record["dynamodb"]["Keys"])
        keys[owner].append(key)
        first.setdefault(owner, record)

    def index(record: Event) -> None:
        owner, _ = parse_key(record["dynamodb"]["Keys"])
        handle_changes(app, owner, keys[owner], embed_until)

    telemetry.current().fields["records"] = len(event["Records"])
    return _process(EventType.DynamoDBStreams, list(first.values()), index)


@_unless_paused
def on_queue(app: App, event: Event) -> dict[str, Any]:
    given_up: list[str] = []
    delayed: list[str] = []

    def run(record: Event) -> None:
        job = run_job(app, *parse_message(record["body"]))
        if job and job.status is Status.FAILED:
            logger.warning("The %s job %s has failed for good", job.kind, job.id)
            given_up.append(job.id)
        elif job and job.is_waiting:
            delayed.append(job.id)

    telemetry.current().fields["records"] = len(event["Records"])
    reply = _process(EventType.SQS, event["Records"], run)
    telemetry.current().counts[Metric.FAILED_JOBS] = len(given_up)
    telemetry.current().counts[Metric.DELAYED_JOBS] = len(delayed)
    return reply


@_unless_paused
def on_schedule(app: App, event: Event) -> dict[str, Any]:
    swept = sweep(app, everything=event.get("everything", False))
    seen = telemetry.current()
    seen.counts[Metric.STUCK_WORK] = swept.commits + swept.jobs + swept.failed_spaces
    seen.fields["swept"] = asdict(swept)
    return asdict(swept)


def _process(source: EventType, records: list[Any], run: Callable[..., None]) -> dict[str, Any]:
    batch = _ParallelBatch(source, raise_on_entire_batch_failure=False)
    with batch(records, run):
        batch.process()
    for _, error, _ in batch.exceptions:  # Only its type: a message may quote memory text.
        logger.warning("A record failed, and will be tried again: %s", type(error).__name__)
    telemetry.current().counts[Metric.FAILED_RECORDS] = len(batch.exceptions)
    return dict(batch.response())
