"""The job that makes proposals of notes. Each part may be repeated, so a worker may die in it."""

import time
from collections.abc import Sequence
from dataclasses import replace

from mindcairn.domain import limits
from mindcairn.domain.access import Author
from mindcairn.domain.documents import DocumentKind, Filter, IndexQuery
from mindcairn.domain.draft import Draft
from mindcairn.domain.errors import MindcairnError
from mindcairn.domain.extraction.claims import Claim
from mindcairn.domain.extraction.model_claims import assertion_of
from mindcairn.domain.indexing import FIRST_PASSAGE, scope_facets
from mindcairn.domain.jobs import Job
from mindcairn.domain.notes import ExtractionRecord, Note
from mindcairn.domain.proposals import Action, Evidence
from mindcairn.domain.ranking.query import Query
from mindcairn.domain.record_types import ids_of
from mindcairn.domain.records import Guard, Key, Put, Record
from mindcairn.domain.rules import proposal_writes
from mindcairn.engine.jobs import interrupted, is_waiting, note_job, start_jobs
from mindcairn.engine.reader import Reader
from mindcairn.engine.transaction import Decide, Intent, mutate
from mindcairn.features.extraction.extractors import claims_in
from mindcairn.features.review.policy import accept_by_policy
from mindcairn.features.review.propose import load_for_proposing, plan_repeats
from mindcairn.indexing.indexer import embed_again, embed_job, owed_by

EXTRACTION = Author("extraction", "extraction")
_SECONDS_PER_STEP = 60
_ATTEMPTS_TOGETHER = 2

_COMPARED = 5
_OPENING = 8000


def process_notes(reader: Reader, job: Job) -> Job:
    ids = ids_of(Note, job.refs)
    reader.fetch(key for id_ in ids for key in (Note.key_of(id_), ExtractionRecord.key_of(id_)))
    notes = [note for note in reader.get_all([*map(Note.key_of, ids)]) if is_waiting(reader, note)]
    if len(ids) == 1:
        is_its_job = notes and notes[0].job_id == job.id
        return _process_alone(reader, job, notes[0]) if is_its_job else embed_again(reader, job)
    # After some attempts, one of them may be killing workers.
    if job.attempts > _ATTEMPTS_TOGETHER or reader.app.uses_model(reader.space.settings):
        return _split(reader, job, notes)
    deadline = time.monotonic() + _SECONDS_PER_STEP
    for position, note in enumerate(notes):
        try:
            _process(reader, note)
        except Exception:
            return _split(reader, job, notes[position:])
        if time.monotonic() > deadline:
            return job.advanced()
    return job.processed()


def _process_alone(reader: Reader, job: Job, note: Note) -> Job:
    """A model reads one part of a note in each step, so that none is paid for twice."""
    part = job.progress.get("parts", 0)
    try:
        is_done = _process(reader, note, part)
    except MindcairnError as error:
        if owed := owed_by(job):  # Its vectors need not wait for its facts.
            start_jobs(reader, [embed_job(reader, owed)])
            job = job.noting(embeds={})
        return interrupted(reader.app, job, error)
    return embed_again(reader, job.advanced()) if is_done else job.advanced(parts=part + 1)


def _split(reader: Reader, job: Job, notes: Sequence[Note]) -> Job:
    """Gives each note a job of its own: one note's failure must be its own, and be shown on it."""
    start_jobs(reader, [note_job(reader, [note.ref]) for note in notes])
    return job.processed()


def _process(reader: Reader, note: Note, part: int = 0) -> bool:
    """True unless the note has more parts to be read."""
    settings = reader.space.settings
    is_wanted = note.wants_extraction and settings.extraction != "off"
    claims, has_more = claims_in(reader, note, part) if is_wanted else ([], False)
    for start in range(0, len(claims), limits.BATCH):
        reader = _file(reader, note, claims[start : start + limits.BATCH])
    if has_more:
        return False
    extracted = reader.get(ExtractionRecord.key_of(note.id)) or ExtractionRecord(note=note.id)
    if settings.applies_extractions:
        for proposal_id in extracted.proposals:
            accept_by_policy(reader.app, reader.owner, proposal_id)
    original = mark_near_copy(reader, note)
    done = replace(extracted, is_complete=True, near_copy_of=original, rev=reader.app.clock())
    if extracted.text_version <= note.text_version:  # Or a later text's job has been quicker.
        done = replace(done, text_version=note.text_version)
        reader.app.store.commit(reader.owner, [Put(done, Guard(extracted.rev))])
    return True


def _file(reader: Reader, note: Note, claims: Sequence[Claim]) -> Reader:
    """Files claims and registers them on their note, if that note is still there."""

    def plan(fresh: Reader) -> Decide[bool]:
        source = fresh.get(note.key)
        if source is None or source.forgotten_at is not None or source.content != note.content:
            return lambda _: False
        actions = [Action(scope=note.scope, assertions=(assertion_of(claim),)) for claim in claims]
        load_for_proposing(fresh, actions)
        evidence = [
            Evidence(note.author, note.id, each.quote, each.confidence, each.replaces)
            for each in claims
        ]
        news = [
            (action, found)
            for action, found in zip(actions, evidence, strict=True)
            if not _is_known(fresh, action)
        ]
        record_repeats = plan_repeats(fresh, actions)

        def decide(draft: Draft) -> bool:
            record_repeats(draft, source.place)
            return _file_all(draft, source, news)

        return decide

    intent = Intent(reader.app, reader.owner, EXTRACTION, "extract")
    keys: list[Key[Record]] = [note.key, ExtractionRecord.key_of(note.id)]
    return mutate(intent, bool, plan, first=lambda _: keys).reader


def _file_all(draft: Draft, note: Note, news: Sequence[tuple[Action, Evidence]]) -> bool:
    extracted = draft.get(ExtractionRecord.key_of(note.id)) or ExtractionRecord(note=note.id)
    filed = list(extracted.proposals)
    for action, evidence in news:
        is_allowed = proposal_writes.unrefused(draft, action).assertions
        if is_allowed and proposal_writes.proposal_id(draft, action) not in filed:
            filed.append(proposal_writes.file(draft, action, evidence))
    if len(filed) > len(extracted.proposals):
        draft.put(replace(extracted, proposals=tuple(filed)))
        draft.check(note)
    return True


def _is_known(reader: Reader, action: Action) -> bool:
    known = action.assertions[0].found_in(reader.graph)
    return known is not None and known.is_visible(action.scope)


def mark_near_copy(reader: Reader, note: Note) -> str | None:
    """The latest of its near copies that came before it."""
    if not note.may_have_near_copies or not (terms := Query.of(note.content[:_OPENING]).terms):
        return None
    # One hit for each note, or the many chunks of a long one would take every place.
    needed = filter(None, (FIRST_PASSAGE, note.topic("speaker"), note.topic("conversation")))
    facets = (*scope_facets(note.layers), *(frozenset({each}) for each in needed))
    query = IndexQuery(Filter(frozenset({DocumentKind.NOTE}), facets), _COMPARED, terms)
    [hits] = reader.app.index.search(reader.owner, [query]).hits
    ids = set(ids_of(Note, (hit.document.id for hit in hits))) - {note.id}
    others = reader.get_all([Note.key_of(id_) for id_ in ids])
    copies = [
        other
        for other in others
        if other.forgotten_at is None and other.place < note.place and note.is_near_copy_of(other)
    ]
    return max(copies, key=lambda each: each.place).id if copies else None
