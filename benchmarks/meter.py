"""Counts what AWS would bill and what a caller would wait for, exactly and with no clock."""

import json
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

from mindcairn.engine import concurrency


class Meter:
    """Round trips are the longest chain of calls that wait for one another."""

    def __init__(self, app: Any) -> None:
        self._app = app
        self._sizes: dict[tuple[str, str], tuple[int, object]] = {}
        self.reset()

    def reset(self) -> None:
        self.round_trips = self.reads = self.writes = 0

    @contextmanager
    def installed(self) -> Iterator["Meter"]:
        index, events = self._app.index, self._app.store._client.meta.events
        with ExitStack() as undo:
            undo.enter_context(patch.object(concurrency, "_side_by_side", self._in_turn))
            for name in ("search", "apply"):
                undo.enter_context(patch.object(index, name, self._counted(getattr(index, name))))
            for name, handler in (
                ("before-call", self._on_request),
                ("after-call", self._on_reply),
            ):
                events.register(name, handler)
                undo.callback(events.unregister, name, handler)
            yield self

    def _in_turn(self, function: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        """Runs calls one after another, and counts them as side by side.

        The first goes last: it may commit, which the reads that start with it would not see.
        """
        start, results, ends = self.round_trips, [], []
        for item in reversed(items):
            self.round_trips = start
            results.append(function(item))
            ends.append(self.round_trips)
        self.round_trips = max(ends)
        return results[::-1]

    def _counted(self, call: Callable[..., Any]) -> Callable[..., Any]:
        def counted(*arguments: Any) -> Any:
            self.round_trips += 1
            return call(*arguments)

        return counted

    def _on_request(self, params: Mapping[str, Any], context: dict[str, Any], **_: Any) -> None:
        # One request in fifty also counts the tenant's usage.
        if b"##USAGE" not in params["body"]:
            self.round_trips += 1
            context["request"] = json.loads(params["body"])

    def _on_reply(self, model: Any, parsed: Any, context: Any, **_: Any) -> None:
        request = context.get("request")
        match request and model.name:
            case None:
                pass
            case "Query":
                self.reads += _units(sum(map(_size, parsed["Items"])), 4096)
            case "BatchGetItem":
                [asked], [found] = request["RequestItems"].values(), parsed["Responses"].values()
                missing = len(asked["Keys"]) - len(found)
                self.reads += missing + sum(_units(_size(item), 4096) for item in found)
            case "TransactGetItems":
                found = (each.get("Item", {}) for each in parsed["Responses"])
                self.reads += sum(2 * _units(_size(item), 4096) for item in found)
            case "BatchWriteItem":
                [requests] = request["RequestItems"].values()
                self.writes += sum(self._write(each.popitem()) for each in requests)
            case "TransactWriteItems":
                self.writes += sum(
                    self._write(each.popitem(), times=2) for each in request["TransactItems"]
                )
            case name:
                self.writes += self._write((name, request))

    def _write(self, action: tuple[str, Any], times: int = 1) -> int:
        """By the larger of the item's old and new size; and one more for each change to the GSI."""
        verb, request = action
        item = request.get("Item") or request["Key"]
        key = item["pk"]["S"], item["sk"]["S"]
        old_size, old_due = self._sizes.get(key, (0, None))
        size = _size(item) + _size(request.get("ExpressionAttributeValues", {}))
        due = item.get("dueAt")
        self._sizes[key] = (0, None) if verb.startswith("Delete") else (max(size, old_size), due)
        indexed = 0 if due == old_due else bool(due) + bool(old_due)
        return times * _units(max(size, old_size), 1024) + indexed


def _size(item: Mapping[str, Any]) -> int:
    return sum(len(name) + len(str(*value.values()).encode()) for name, value in item.items())


def _units(size: int, unit: int) -> int:
    return max(math.ceil(size / unit), 1)
