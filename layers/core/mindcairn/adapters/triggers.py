"""Lambda's stream and queue events, as calls to the use cases."""

import logging
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from mindcairn.adapters.dynamodb.items import parse_key
from mindcairn.adapters.sqs import parse_message
from mindcairn.domain.owner import Owner
from mindcairn.domain.records import Key, Record
from mindcairn.services.app import App
from mindcairn.services.concurrency import each
from mindcairn.services.indexer import handle_changes
from mindcairn.services.worker import run_job

logger = logging.getLogger(__name__)

Event = Mapping[str, Any]


def on_stream(app: App, event: Event) -> dict[str, Any]:
    """Each space is indexed as one batch. Lambda replays from the earliest record that failed."""
    keys: defaultdict[Owner, list[Key[Record]]] = defaultdict(list)
    earliest: dict[Owner, str] = {}
    for record in event["Records"]:
        owner, key = parse_key(record["dynamodb"]["Keys"])
        keys[owner].append(key)
        earliest.setdefault(owner, record["dynamodb"]["SequenceNumber"])

    def index(owner: Owner) -> str | None:
        try:
            handle_changes(app, owner, keys[owner])
        except Exception as error:
            logger.warning("Indexing failed, and will be tried again: %s", type(error).__name__)
            return earliest[owner]
        return None

    failed = sorted(filter(None, each(index, list(keys))), key=int)
    return _report(failed[:1])


def on_queue(app: App, event: Event) -> dict[str, Any]:
    def run(record: Event) -> str | None:
        try:
            run_job(app, *parse_message(record["body"]))
        except Exception as error:
            logger.warning("A job could not be run, and will come again: %s", type(error).__name__)
            return str(record["messageId"])
        return None

    return _report(list(filter(None, each(run, event["Records"]))))


def _report(failed: list[str]) -> dict[str, Any]:
    return {"batchItemFailures": [{"itemIdentifier": identifier} for identifier in failed]}
