"""The methods that read and change facts and notes. Replies are the service's JSON."""

# mypy: disable-error-code="no-any-return"
# (Each returns a value or an awaitable, as its client does: see waiting.py.)

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import TYPE_CHECKING, Any, Literal, Unpack

from mindcairn.client import options as o
from mindcairn.client.base import Base
from mindcairn.client.exchange import Json
from mindcairn.client.options import Entity, Handle, camel_cased
from mindcairn.client.waiting import paged, single
from mindcairn.domain.errors import InvalidInput

if TYPE_CHECKING:
    from mindcairn.engine import views
    from mindcairn.features.browse import schemas
    from mindcairn.features.context.schemas import ContextReply
    from mindcairn.features.facts.schemas import (
        JudgeReply,
        PlaceReply,
        ReviseReply,
        UnifyReply,
        WithdrawReply,
        WriteReply,
    )
    from mindcairn.features.integrity.schemas import UndoReply
    from mindcairn.features.links.schemas import LinksReply
    from mindcairn.features.notes.schemas import ForgetReply, RememberReply, UpdateNoteReply
    from mindcairn.features.outputs.schemas import OffloadReply, ReadOutputReply
    from mindcairn.features.profiles.schemas import PersonaCheckReply, ProfileReply
    from mindcairn.features.recall.schemas import RecallReply
    from mindcairn.features.review.schemas import ReviewReply
    from mindcairn.features.search.schemas import RelateReply, SearchReply


class MemoryMethods(Base):
    @single
    def write(
        self,
        s: Entity,
        p: str,
        o: Entity,
        *,
        effective: o.Interval | None = None,
        spike: o.Spike | None = None,
        contradicts: bool = False,
        **options: Unpack[o.Change],
    ) -> WriteReply:
        """Stores a fact beside any other values. To replace one, use `revise`."""
        more = {"effective": effective, "spike": spike, "contradicts": contradicts}
        return self._tool("write", options, facts=[{"s": s, "p": p, "o": o, **more}])

    @single
    def write_all(
        self, facts: Sequence[o.Fact | tuple[Entity, str, Entity]], **options: Unpack[o.Change]
    ) -> WriteReply:
        """Stores up to 20 facts, all or none."""
        sent = [
            each if isinstance(each, Mapping) else dict(zip("spo", each, strict=True))
            for each in facts
        ]
        return self._tool("write", options, facts=sent)

    @single
    def revise(
        self, target: Handle, replacement: Entity, **options: Unpack[o.Revise]
    ) -> ReviseReply:
        return self._tool("revise", options, target=target, replacement=replacement)

    @single
    def withdraw(
        self,
        target: Handle | None = None,
        *,
        subject: Entity | None = None,
        p: str | None = None,
        **options: Unpack[o.Reasoned],
    ) -> WithdrawReply:
        """Takes back one fact, or those of a subject, or of its predicate."""
        return self._tool("withdraw", options, target=target, subject=subject, p=p)

    @single
    def judge(
        self, target: Handle, mode: Literal["strengthen", "weaken"], **options: Unpack[o.Change]
    ) -> JudgeReply:
        return self._tool("judge", options, ratings=[{"target": target, "mode": mode}])

    @single
    def place(
        self,
        *targets: Handle,
        add: Sequence[str] = (),
        remove: Sequence[str] = (),
        **options: Unpack[o.Change],
    ) -> PlaceReply:
        edits = [{"target": each, "add": add, "remove": remove} for each in targets]
        return self._tool("place", options, edits=edits)

    @single
    def unify(self, source: Handle, target: Handle, *, request_id: str | None = None) -> UnifyReply:
        return self._tool("unify", source=source, target=target, requestId=request_id)

    @single
    def undo(
        self, episode: Handle, *, dry_run: bool = False, request_id: str | None = None
    ) -> UndoReply:
        return self._tool("undo", episode=episode, dryRun=dry_run, requestId=request_id)

    @single
    def context(self, text: str | None = None, **options: Unpack[o.Context]) -> ContextReply:
        """What to put in the prompt for this turn: who the user is, and what bears on `text`."""
        return self._tool("context", options, text=text)

    @single
    def search(self, text: str, **options: Unpack[o.Search]) -> SearchReply:
        return self._tool("search", options, text=text)

    @single
    def recall(self, text: str | None = None, **options: Unpack[o.Recall]) -> RecallReply:
        """Give one of `text`, `iris`, `labels`, `around` and `history`."""
        return self._tool("recall", options, text=text)

    @paged
    def recall_pages(
        self, *, semantic: bool = False, text: str | None = None, **options: Unpack[o.Recall]
    ) -> Iterator[RecallReply]:
        """Each page of `recall`, or of `recall_semantic`, as a whole reply."""
        tool = "recall_semantic" if semantic else "recall"
        return self._tool_pages(tool, lambda reply: [reply], options, text=text)

    @single
    def recall_semantic(
        self, text: str, *, labels: Sequence[str] = (), **options: Unpack[o.Ranked]
    ) -> RecallReply:
        return self._tool("recall_semantic", options, text=text, labels=labels)

    @paged
    def facts(self, entity: str, **options: Unpack[o.Lookup]) -> Iterator[views.FactView]:
        """Every current fact that touches the entity."""
        return self._tool_pages("recall", _looked_up, options, iris=[entity])

    @paged
    def history(self, of: str, **options: Unpack[o.Read]) -> Iterator[views.FactView]:
        """Every fact that an entity has had, or every version of a fact."""
        return self._tool_pages("recall", itemgetter("facts"), options, history=of)

    @single
    def relate(
        self, one: str, other: str, *, max_hops: int = 4, **options: Unpack[o.Read]
    ) -> RelateReply:
        return self._tool("relate", options, **{"from": one, "to": other, "maxHops": max_hops})

    @single
    def links(
        self, entity: str, *, cursor: str | None = None, **options: Unpack[o.Read]
    ) -> LinksReply:
        """An imported page's links and backlinks, each with the sentence around it."""
        return self._tool("links", options, entity=entity, cursor=cursor)

    @single
    def profile(self, entity: str, **options: Unpack[o.Profile]) -> ProfileReply:
        return self._tool("profile", options, entity=entity)

    @single
    def persona_check(
        self, entity: str, draft: str, **options: Unpack[o.Read]
    ) -> PersonaCheckReply:
        """Finds statements in a draft reply that go against the entity's profile."""
        return self._tool("persona_check", options, entity=entity, draft=draft)

    @single
    def remember(
        self,
        content: o.Note | Sequence[o.Note] | None = None,
        *,
        messages: Iterable[object] | None = None,
        **options: Unpack[o.Remember],
    ) -> RememberReply:
        """Stores a note, up to 50, or a chat's `messages`. For several, options are defaults."""
        if isinstance(messages, str | Mapping):
            raise InvalidInput('messages is a list, as in [{"role": "user", "content": "Hello"}]')
        if messages is not None or content is None:
            history = None if messages is None else o.as_json(list(messages))
            return self._tool("remember", options, content=content, messages=history)
        if isinstance(content, str):
            return self._tool("remember", options, content=content)
        given = [content] if isinstance(content, Mapping) else content
        sent = [{"content": each} if isinstance(each, str) else camel_cased(each) for each in given]
        return self._tool("remember", options, notes=sent)

    @single
    def update_note(self, id: str, **options: Unpack[o.UpdateNote]) -> UpdateNoteReply:
        """Replaces the fields that are given. `expires_at=None` makes the note last."""
        return self._tool("update_note", options, id=id)

    @single
    def forget(self, id: str, **options: Unpack[o.Reasoned]) -> ForgetReply:
        return self._tool("forget", options, id=id)

    @single
    def get(self, id: Handle, **options: Unpack[o.Read]) -> Json:
        """A note, fact, proposal or job."""
        return self._tool("get", options, id=id)

    @paged
    def list(self, kind: schemas.ListKind, **options: Unpack[o.Browse]) -> Iterator[Json]:
        return self._tool_pages("list", itemgetter("items"), options, kind=kind)

    @paged
    def proposals(
        self,
        status: o.ProposalStatus = "open",
        *,
        min_confidence: float = 0,
        **options: Unpack[o.Read],
    ) -> Iterator[views.ProposalView]:
        wanted = {"status": status, "minConfidence": min_confidence}
        return self._tool_pages("proposals", itemgetter("proposals"), options, **wanted)

    @single
    def review(
        self,
        id: str | Sequence[str],
        decision: o.Decision,
        *,
        reason: str | None = None,
        keep_both: bool = False,
        dry_run: bool = False,
        request_id: str | None = None,
    ) -> ReviewReply:
        """Decides a proposal, or up to 50 in the same way."""
        decided = {"decision": decision, "reason": reason, "keepBoth": keep_both}
        decisions = [{"id": each, **decided} for each in ([id] if isinstance(id, str) else id)]
        return self._tool("review", decisions=decisions, dryRun=dry_run, requestId=request_id)

    @single
    def offload(
        self, content: str, *, command: str | None = None, ttl_seconds: int | None = None
    ) -> OffloadReply:
        """Stores up to 4 MB of tool output, in exchange for an id and a short summary."""
        return self._tool("offload", content=content, command=command, ttlSeconds=ttl_seconds)

    @single
    def read_output(
        self,
        id: str,
        *,
        lines: str | None = None,
        find: str | None = None,
        cursor: str | None = None,
    ) -> ReadOutputReply:
        return self._tool("read_output", id=id, lines=lines, find=find, cursor=cursor)


def _looked_up(reply: Json) -> Sequence[Any]:
    return reply["lookups"][0]["facts"]
