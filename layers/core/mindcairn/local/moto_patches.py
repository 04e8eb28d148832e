"""The one place that fixes moto's DynamoDB. It leans on moto's internals, so moto is pinned.

Stock moto copies the whole table for each action of a transaction and puts the copy back on
failure, sorts the whole table for each query, streams changes that were rolled back, never
expires anything, and keeps nothing on disk.
"""

import copy
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, islice
from typing import Any

from moto.dynamodb import responses
from moto.dynamodb.models.dynamo_type import DynamoType, Item
from moto.dynamodb.models.table import Table
from sortedcontainers import SortedSet

from mindcairn.local.journal import ItemKey, Journal

StreamRecord = dict[str, Any]


class PatchedTable:
    """Takes over a moto table whose keys are the strings `pk` and `sk`."""

    def __init__(self, table: Any, journal: Journal) -> None:
        self.stream: deque[StreamRecord] = deque()
        self._table = table
        self._journal = journal
        self._sequence = count(1)
        self._sort_keys: defaultdict[str, SortedSet] = defaultdict(SortedSet)
        self._indexed: set[ItemKey] = set()
        self._expiries: dict[ItemKey, int] = {}
        self._undo: dict[ItemKey, Item | None] = {}

        for model in (Item, Table):  # moto would keep every one that is ever made.
            model.instances_tracked = deque(maxlen=0)  # type: ignore[union-attr]
        # moto would copy each reply once more before it is serialised.
        responses.dynamo_to_dict = lambda obj: obj  # type: ignore[attr-defined]
        Item.size = _size  # type: ignore[method-assign, assignment]
        self._table.__deepcopy__ = lambda _: table
        self._table.stream_shard = self  # Its `add` hears of every change.
        self._table.query = self._query
        self._table.get_item = self._get_item
        for attributes in journal.items():
            item = Item(DynamoType(attributes["pk"]), DynamoType(attributes["sk"]), attributes)
            self._set(_key_of(item), item)

    @contextmanager
    def request(self) -> Iterator[None]:
        """What is changed inside is journalled and streamed together, or not kept at all."""
        try:
            yield
            after = {key: self._item(key) for key in self._undo}
            if after:
                self._journal.record({key: _attributes(item) for key, item in after.items()})
        except BaseException:
            for key, before in self._undo.items():
                self._set(key, before)
            raise
        else:
            for key, item in after.items():
                self._set(key, item)
                self._emit(key, self._undo[key], item)
        finally:
            self._undo.clear()

    def add(self, old: Item | None, new: Item | None) -> None:
        self._undo.setdefault(_key_of(old or new), old)

    def expire(self, now: float) -> None:
        with self.request():
            for key in [key for key, expiry in self._expiries.items() if expiry <= now]:
                self._table.delete_item(*map(_string, key))

    def _item(self, key: ItemKey) -> Item | None:
        return self._get_item(*map(_string, key))

    def _get_item(self, pk: DynamoType, sk: DynamoType, *projection: Any) -> Item | None:
        # moto would leave an empty partition behind for every key that it does not find.
        return Table.get_item(self._table, pk, sk, *projection) if pk in self._table.items else None

    def _set(self, key: ItemKey, item: Item | None) -> None:
        pk, sk = map(_string, key)
        self._indexed.discard(key)
        self._expiries.pop(key, None)
        if item is None:
            self._table.items[pk].pop(sk, None)
            self._sort_keys[key[0]].discard(key[1])
            if not self._table.items[pk]:
                del self._table.items[pk], self._sort_keys[key[0]]
            return
        self._table.items[pk][sk] = item
        self._sort_keys[key[0]].add(key[1])
        if any(
            index.schema[0]["AttributeName"] in item.attrs for index in self._table.global_indexes
        ):
            self._indexed.add(key)
        if expiry := item.attrs.get(self._table.ttl.get("AttributeName")):
            self._expiries[key] = int(expiry.value)

    def _emit(self, key: ItemKey, before: Item | None, after: Item | None) -> None:
        if before or after:
            name = "REMOVE" if after is None else "INSERT" if before is None else "MODIFY"
            keys = {"pk": {"S": key[0]}, "sk": {"S": key[1]}}
            change = {"Keys": keys, "SequenceNumber": str(next(self._sequence))}
            self.stream.append(
                {"eventName": name, "eventSource": "aws:dynamodb", "dynamodb": change}
            )

    def _query(self, *arguments: Any, **options: Any) -> Any:
        """Lets moto answer, from a view that holds only the items that it could need."""
        pk, comparison, operands, limit, start, is_forward, _, index_name = arguments[:8]
        if index_name:
            keys = list(self._indexed)
        else:
            prefix = operands[0].value if comparison == "BEGINS_WITH" else ""
            low, high = prefix, prefix + "\U0010ffff"
            if start:
                low, high = (start["sk"]["S"], high) if is_forward else (low, start["sk"]["S"])
            partition = self._sort_keys.get(pk.value) or SortedSet()
            sort_keys = partition.irange(low, high, reverse=is_forward is False)
            is_bounded = limit and comparison in (None, "BEGINS_WITH")
            keys = [(pk.value, sk) for sk in islice(sort_keys, limit + 2 if is_bounded else None)]
        view = copy.copy(self._table)
        view.all_items = lambda: [self._item(key) for key in keys]
        return Table.query(view, *arguments, **options)


def _string(value: str) -> DynamoType:
    return DynamoType({"S": value})


def _size(item: Item) -> int:
    """As moto's, which asks each string whether it is a number, a set, a list or a map."""
    return sum(
        len(name) + (len(each.value.encode()) if each.type == "S" else each.size())
        for name, each in item.attrs.items()
    )


def _attributes(item: Item | None) -> dict[str, Any] | None:
    return item.to_json()["Attributes"] if item else None


def _key_of(item: Any) -> ItemKey:
    return item.hash_key.value, item.range_key.value
