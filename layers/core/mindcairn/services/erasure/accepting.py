"""`erase`: one commit hides what is to go from every read, and starts the job that deletes it."""

import secrets
import time
from collections.abc import Callable
from dataclasses import replace

from mindcairn.domain.draft import Draft
from mindcairn.domain.entities import Entity
from mindcairn.domain.erasures import ERASE, BeingErased, Erasure, ErasureJob, tally
from mindcairn.domain.facts import Fact
from mindcairn.domain.hashing import Hasher
from mindcairn.domain.jobs import JOB_PREFIX, Job, Status
from mindcairn.domain.notes import Harvest
from mindcairn.domain.outbox import OutboxItem
from mindcairn.domain.proposals import Proposal
from mindcairn.domain.record_types import ids_of
from mindcairn.domain.spaces import Space
from mindcairn.services.app import Call
from mindcairn.services.erasure.reach import (
    MENTIONS_LISTED,
    PASSES,
    bare_endpoints,
    changed_by,
    mentioning,
)
from mindcairn.services.erasure.selecting import select
from mindcairn.services.facts.replies import receipt
from mindcairn.services.inventory import Bookmark, inventory
from mindcairn.services.jobs import wake_worker
from mindcairn.services.mutation import Decide, Done, Intent, mutate
from mindcairn.services.reader import Reader
from mindcairn.shapes.erasure import EraseArguments, EraseReply

_MOST_AT_ONCE = 100
_MOST_FORESEEN = 100
_SURVEY_SECONDS = 12


def erase(call: Call, arguments: EraseArguments) -> EraseReply:
    if arguments.dry_run:
        return _survey(Reader.open(call.app, call.owner, as_stored=True), arguments)
    intent = Intent.of(call, ERASE, arguments)
    done = start_erasure(intent, arguments.selector, lambda reader: select(reader, arguments))
    jobs = call.app.store.get(call.owner, Job.keys_of(done.outcome)).values()
    reply = receipt(EraseReply, done, arguments)
    reply["id"] = JOB_PREFIX + done.outcome
    reply["status"] = next((job.status for job in jobs), Status.PENDING).value
    return reply


def start_erasure(intent: Intent, selector: str, choose: Callable[[Reader], Erasure]) -> Done[str]:
    """Gives the id of the job."""
    app, owner = intent.app, intent.owner
    job_id = secrets.token_hex(10)
    if selector == "space" and intent.request_id:
        # The episode that would answer a retry goes with the space, so the job must answer it.
        job_id = Hasher("")(ERASE, intent.author.id, intent.request_id, length=20)
        if app.store.get(owner, Job.keys_of(job_id)):
            return Done(job_id, None, Reader.open(app, owner))

    def plan(reader: Reader) -> Decide[str]:
        erasure = replace(choose(reader), job=job_id)
        space = reader.get(Space.key_of()) or reader.space
        if closing := [each.job for each in space.erasures if each.is_whole_space]:
            return lambda _: closing[0]
        if len(space.erasures) >= _MOST_AT_ONCE and not erasure.is_whole_space:
            raise BeingErased(f"{_MOST_AT_ONCE} erasures are under way. Wait for some to finish.")
        refs = [] if erasure.is_whole_space else _foreseen(reader, erasure)
        bare = bare_endpoints(reader.under(erasure), ids_of(Fact, refs))
        erasure = replace(erasure, stranded=tuple(entity.id for entity in bare))
        return lambda draft: _accept(draft, space, erasure, selector, refs)

    done = mutate(intent, str, plan)
    wake_worker(app, owner, [done.outcome])
    return done


def _accept(draft: Draft, space: Space, erasure: Erasure, selector: str, refs: list[str]) -> str:
    at = draft.stamp.at
    draft.put(replace(space, erasures=(*space.erasures, replace(erasure, at=at))))
    draft.put(
        ErasureJob(id=erasure.job, kind=ERASE, created_at=at, progress={"selector": selector})
    )
    if refs:  # Searches stop counting these at once, and the indexer drops them.
        draft.put(OutboxItem(id=erasure.job, rev=at, refs=tuple(refs)))
    return erasure.job


def _foreseen(reader: Reader, erasure: Erasure) -> list[str]:
    """The first notes and facts that will go, as far as a few reads can tell."""
    notes = PASSES["notes"](reader, erasure, None).items if erasure.takes_notes else []
    notes = [note for note, _ in changed_by(reader, erasure, notes)]
    harvests = reader.get_all([Harvest.key_of(note.id) for note in notes])
    keys = [Proposal.key_of(id_) for harvest in harvests for id_ in harvest.proposals]
    decisions = filter(None, (each.decision for each in reader.get_all(keys[:_MOST_FORESEEN])))
    written = [f"{Fact.TYPE}/{id_}" for decision in decisions for id_ in decision.facts]
    facts = list(reader.by_ref(written).values())
    if near := erasure.near or erasure.entities:
        facts += PASSES["facts"](reader, replace(erasure, near=near), None).items
    gone = [old.ref for old, left in changed_by(reader, erasure, facts) if left is None]
    entities = [f"{Entity.TYPE}/{id_}" for id_ in erasure.entities]
    return [*(note.ref for note in notes), *gone[:_MOST_FORESEEN], *entities]


def _survey(reader: Reader, arguments: EraseArguments) -> EraseReply:
    erasure, deadline = select(reader, arguments), time.monotonic() + _SURVEY_SECONDS
    gone: set[str] = set()
    named: list[str] = []
    if erasure.is_whole_space:
        for record, _ in inventory(reader, Bookmark()):
            gone.add(record.ref)
            if time.monotonic() > deadline:
                break
    else:
        for read_page in PASSES.values():
            cursor: str | None = ""
            while cursor is not None and time.monotonic() < deadline:
                page = read_page(reader.under(), erasure, cursor or None)
                changed = changed_by(reader, erasure, page.items)
                gone.update(old.ref for old, left in changed if left is None)
                named += mentioning(reader, erasure, page.items)
                cursor = page.next_cursor
        facts = ids_of(Fact, gone)
        while facts and time.monotonic() < deadline:
            for entity in bare_endpoints(reader.under(erasure), facts[:_MOST_FORESEEN]):
                gone.add(entity.ref)
            del facts[:_MOST_FORESEEN]
    reply = receipt(EraseReply, Done(None, None, reader), arguments)
    reply |= {"dryRun": True, "wouldErase": tally(gone), "complete": time.monotonic() < deadline}
    if erasure.names:
        reply["mentions"] = named[:MENTIONS_LISTED]
    return reply
