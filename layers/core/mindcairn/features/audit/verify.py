"""`verify`: the chain, then every episode, then every record. A call does what it has time for."""

import base64
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from mindcairn.domain.chain import BLOCKS, Block
from mindcairn.domain.episodes import EPISODES
from mindcairn.domain.errors import NotFound
from mindcairn.domain.records import codec
from mindcairn.engine.app import Call, in_background
from mindcairn.engine.directory import Bookmark, inventory
from mindcairn.engine.paging import bad_cursor
from mindcairn.engine.reader import Reader
from mindcairn.features.audit.checks import AuditFailure, Checks
from mindcairn.features.audit.schemas import ProblemView, VerifyArguments, VerifyReply
from mindcairn.indexing.sealing import last_block

_SECONDS = 10
_BLOCKS_PER_PAGE = 5
_PAGE = 100


@dataclass(slots=True)
class _Place:
    """How far the check has got. It travels as the cursor."""

    stage: int = 0
    head: str = "0:"
    episode: str | None = None
    record: Bookmark = field(default_factory=Bookmark)
    checked: dict[str, int] = field(default_factory=dict)

    @property
    def block(self) -> int:
        return int(self.head.partition(":")[0])

    def count(self, what: str, more: int) -> None:
        self.checked[what] = self.checked.get(what, 0) + more

    def cursor(self) -> str:
        return base64.urlsafe_b64encode(codec(_Place).dump_json(self)).decode()

    @staticmethod
    def of(cursor: str | None) -> "_Place":
        try:
            place = codec(_Place).validate_json(base64.urlsafe_b64decode(cursor or "e30="))
            if 0 <= place.stage < len(_STAGES) and min(place.block, place.record.list) >= 0:
                return place
        except ValueError:
            pass
        raise bad_cursor()


def verify(call: Call, arguments: VerifyArguments) -> VerifyReply:
    place, deadline = _Place.of(arguments.cursor), time.monotonic() + _SECONDS
    problem: ProblemView | None = None
    try:
        reader = Reader.open(in_background(call.app), call.owner)
        if reader.space.is_closing:
            raise NotFound("This space is being erased, and its chain with it.")
        _check_space(reader)
        _check_saved_head(reader, arguments.head)
        while place.stage < len(_STAGES):
            place.stage += _STAGES[place.stage](reader.under(), place)
            if time.monotonic() > deadline:
                break
    except AuditFailure as broken:
        problem = broken.problem
    except (ValueError, KeyError):  # What the store raises for an item that is no record.
        suspect = place.block + 1 if _STAGES[place.stage] is _blocks else 0
        message = "An item has been changed so that it cannot be read."
        problem = AuditFailure(message, block=suspect).problem
    is_over = problem is not None or place.stage == len(_STAGES)
    reply: VerifyReply = {
        "ok": True,
        "detail": arguments.detail,
        "valid": problem is None if is_over else None,
        "problem": problem,
        "head": place.head if place.block else None,
        "checked": dict.fromkeys(("blocks", "episodes", "records"), 0) | place.checked,
    }
    return reply if is_over else {**reply, "nextCursor": place.cursor()}


def _check_space(reader: Reader) -> None:
    """An erasure removes the space's record last, and a first write makes it first."""
    has_chain = not reader.space.exists and last_block(reader.app, reader.owner)
    if has_chain and reader.under().get(reader.space.key) is None:
        raise AuditFailure("The space's own record has been deleted.", record=reader.space.ref)


def _check_saved_head(reader: Reader, head: str | None) -> None:
    if head:
        number = int(head.partition(":")[0])
        block = reader.get(Block.key_of(number))
        if block is None:
            raise AuditFailure("The chain no longer reaches the saved head.", block=number)
        if block.head != head:
            raise AuditFailure(
                "The chain has been rewritten at or before the saved head.", block=number
            )


def _blocks(reader: Reader, place: _Place) -> bool:
    """Like each stage, it checks a page and says whether that was the last."""
    after = Block.key_of(place.block).sort if place.block else None
    blocks, more = reader.query(BLOCKS, limit=_BLOCKS_PER_PAGE, after=after)
    for block in blocks:
        if block.number != place.block + 1:
            raise AuditFailure("This block is missing or out of its place.", block=place.block + 1)
        if block.previous != place.head.partition(":")[2]:
            message = "This block and the next do not join: one of them has been changed."
            raise AuditFailure(message, block=max(place.block, 1))
        _twice(reader, partial(Checks.block, block=block))
        place.head = block.head
        place.count("blocks", 1)
    return more is None


def _episodes(reader: Reader, place: _Place) -> bool:
    found, place.episode = reader.query(EPISODES, limit=_PAGE, after=place.episode)
    episodes = [episode for episode in found if episode.steps]
    _twice(reader, lambda checks: checks.sealed(episodes))
    place.count("episodes", len(episodes))
    return place.episode is None


def _records(reader: Reader, place: _Place) -> bool:
    batch = list(islice(inventory(reader, place.record), _PAGE))
    is_last = len(batch) < _PAGE
    refs = [record.ref for record, _ in batch] + ([reader.space.ref] if is_last else [])
    _twice(reader, lambda checks: checks.records(refs))
    place.count("records", len(batch))
    place.record = batch[-1][1] if batch else place.record
    return is_last


def _twice(reader: Reader, check: Callable[[Checks], None]) -> None:
    """Reads are not one snapshot, so a commit among them can look like damage, but only once."""
    try:
        check(Checks(reader.under()))
    except AuditFailure:
        check(Checks(reader.under().isolated()))


_STAGES = (_blocks, _episodes, _records)
