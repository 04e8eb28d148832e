"""Drains the outbox: an item is cleared, and its episode sealed, once its records can be found."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from mindcairn.domain import limits
from mindcairn.domain.access import Owner
from mindcairn.domain.documents import Tombstone
from mindcairn.domain.episodes import Episode
from mindcairn.domain.facts import Fact
from mindcairn.domain.indexing import IndexEntry, document_ids, tombstone_version
from mindcairn.domain.jobs import Job
from mindcairn.domain.notes import ExtractionRecord, Note
from mindcairn.domain.outbox import OUTBOX, OutboxItem, directory_rows
from mindcairn.domain.record_types import ids_of, split_ref
from mindcairn.domain.records import Key, Record, Tracked
from mindcairn.domain.spaces import Space
from mindcairn.domain.trails import TRAILS, Trail
from mindcairn.engine.app import App, in_background
from mindcairn.engine.deletion import delete_records, row_keys
from mindcairn.engine.isolation import isolated
from mindcairn.engine.jobs import interrupted, is_waiting, note_job, start_jobs
from mindcairn.engine.reader import Reader
from mindcairn.indexing.entries import entries_of, keys_to_read, record_key
from mindcairn.indexing.sealing import seal_and_clear
from mindcairn.indexing.triage import needing_a_job
from mindcairn.indexing.writer import IndexWriter, Owed, RecordEntry, embedding_deadline

EMBED_JOB = "embed"
_REFS_PER_JOB = 50
_COMMITS_PER_DRAIN = 100
# These two bound what is in memory at once: the notes, and then their terms.
_NOTES_PER_GROUP = limits.NOTES
_CHARACTERS_PER_SLICE = 200_000


def handle_changes(
    app: App, owner: Owner, keys: Collection[Key[Record]], embed_until: float | None = None
) -> None:
    """Keys say only that something happened, so they may come late, twice and in any order."""
    embed_until = embed_until or embedding_deadline()
    reader, items = _open(in_background(app), owner, keys)
    if len(groups := _groups(items)) > 1:
        groups[-1] += set(keys).difference(item.key for item in items)  # Such as expired trails.
        for group in groups:
            handle_changes(app, owner, group, embed_until)
        return
    if not _shows_whole(reader, items):
        reader, items = _open(isolated(in_background(app)), owner, keys)
        _load(reader, [ref for item in items for ref in item.refs])
    space = reader.get(Space.key_of())
    if space is None or space.is_closing:
        _discard(reader, items)
        return
    # These were in flight while an earlier space of this name was erased.
    _discard(reader, [item for item in items if item.rev < space.created_at])
    items = [item for item in items if item.rev >= space.created_at]
    revs = {ref: item.rev for item in sorted(items, key=lambda each: each.rev) for ref in item.refs}
    for key in keys:
        if key.partition == TRAILS.partition and reader.get(key) is None:
            revs[f"{Trail.TYPE}/{key.sort.removeprefix(TRAILS.prefix)}"] = app.clock()
    if revs:
        _publish(reader, space, revs, embed_until)
    seal_and_clear(reader, items)


def drain(app: App, owner: Owner, until: int) -> bool:
    """Does some of the stream's work for it. True if no commit up to an instant was waiting."""
    oldest = app.store.query(owner, replace(OUTBOX, descending=False), limit=_COMMITS_PER_DRAIN)
    if keys := [item.key for item in oldest.records if item.rev <= until]:
        handle_changes(app, owner, keys)
    return not keys


def _open(app: App, owner: Owner, keys: Collection[Key[Record]]) -> tuple[Reader, list[OutboxItem]]:
    reader = Reader.open(app, owner, lambda _: keys, as_stored=True)
    return reader, [each for each in reader.get_all(list(keys)) if isinstance(each, OutboxItem)]


def _groups(items: Sequence[OutboxItem]) -> list[list[Key[Record]]]:
    """Their keys, oldest first, in groups that name few enough notes to be read together."""
    groups: list[list[Key[Record]]] = []
    notes = 0
    for item in sorted(set(items), key=lambda each: each.rev):
        count = len(ids_of(Note, item.refs))
        if not groups or (count and notes + count > _NOTES_PER_GROUP):
            groups.append([])
            notes = 0
        groups[-1].append(item.key)
        notes += count
    return groups


def _load(reader: Reader, refs: Collection[str]) -> None:
    extraction_records = map(ExtractionRecord.key_of, ids_of(Note, refs))
    reader.fetch([*(key for ref in refs for key in keys_to_read(ref)), *extraction_records])


def _shows_whole(reader: Reader, items: Sequence[OutboxItem]) -> bool:
    """An outbox item can show before the rest of its commit, which would then look deleted."""
    _load(reader, [ref for item in items for ref in item.refs])
    doubtful = {key for item in items for key in _not_yet_seen(reader, item)}
    if not doubtful and (reader.space.exists or not items):
        return True
    doubtful.add(Space.key_of())
    stored = reader.app.store.get_isolated(reader.owner, doubtful)
    return all(stored.get(key) == reader.get(key) for key in doubtful)


def _not_yet_seen(reader: Reader, item: OutboxItem) -> Iterator[Key[Record]]:
    """The keys of records that are older than the commit, or absent though it left them there."""
    episode = reader.records.get(Episode.key_of(item.id))
    steps = episode.steps if isinstance(episode, Episode) else ()
    removed = {step.ref for step in steps if step.digest is None or "retired" in step.diff}
    for ref in item.refs:
        record = reader.get(record_key(ref))
        if record.rev < item.rev if record else ref not in removed:
            yield record_key(ref)


def _discard(reader: Reader, items: Sequence[OutboxItem]) -> None:
    delete_records(reader.app.store, reader.owner, (ref for item in items for ref in item.refs))
    reader.app.store.delete_all(reader.owner, [item.key for item in items])


def _publish(reader: Reader, space: Space, revs: Mapping[str, int], embed_until: float) -> None:
    store, owner, note_ids = reader.app.store, reader.owner, ids_of(Note, revs)
    _load(reader, revs)
    found = reader.get_all([record_key(ref) for ref in revs])
    records = [each for each in found if not isinstance(each, Episode)]  # Sealing lists those.
    rows = [row for record in records for row in directory_rows(record, record.listings())]
    store.put_all(owner, {row.key: row for row in rows}.values())
    left = [row for record in records for row in directory_rows(record, record.former_listings())]
    store.delete_all(owner, [row.key for row in left])
    _unlist_if_erased(reader, space, records)

    # What an erasure is sure to take leaves the index now, without waiting for the job.
    certain = [erasure.certain for erasure in space.erasures]
    reader = reader.under(*certain) if certain else reader
    owed = index_records(reader, revs, embed_until, reuses_vectors=True).records
    notes = reader.get_all([Note.key_of(id_) for id_ in note_ids])
    waiting = [note for note in notes if is_waiting(reader, note)]
    jobs = _jobs(reader, owed, needing_a_job(reader, waiting))
    # A job that was already under way knows nothing of the vectors that are owed now.
    if missed := [job for job in start_jobs(reader, jobs) if owed_by(job)]:
        start_jobs(reader, [embed_job(reader, owed_by(job)) for job in missed])


def _unlist_if_erased(reader: Reader, space: Space, records: Sequence[Tracked]) -> None:
    """An erasure may have run between reading these records and writing their rows."""
    store, owner = reader.app.store, reader.owner
    if space.erasures or _stored_space(reader) != space:
        left = store.get(owner, [record.key for record in records])
        gone = [record for record in records if record.key not in left]
        store.delete_all(owner, [key for record in gone for key in row_keys(record)])


def _stored_space(reader: Reader) -> Space | None:
    return reader.app.store.get(reader.owner, [Space.key_of()]).get(Space.key_of())


def index_records(
    reader: Reader,
    revs: Mapping[str, int],
    embed_until: float,
    *,
    needs_vectors: bool = False,
    reuses_vectors: bool = False,
    done: Mapping[str, int] | None = None,
) -> Owed:
    """Indexes records, each changed at a revision. `done` skips each one's first few entries."""
    writer = IndexWriter(reader, embed_until, needs_vectors=needs_vectors, reuses=reuses_vectors)
    done = done or {}
    for refs in _slices(reader, list(revs)):
        if needs_vectors and writer.owed.records:
            writer.owed.records |= {ref: done.get(ref, 0) for ref in refs}
            continue
        entries = entries_of(reader, refs)
        # A fact whose ends are read in the middle of a `unify` seems to have none.
        facts = reader.get_all([Fact.key_of(id_) for id_ in ids_of(Fact, refs)])
        if endless := [fact.ref for fact in facts if entries.get(fact.ref) == []]:
            entries |= entries_of(reader.isolated(), endless)
        for ref, found in entries.items():
            record = reader.get(record_key(ref))
            if not found or (isinstance(record, Note) and record.most_passages > len(found)):
                version = tombstone_version(found[0].rev if found else revs[ref])
                writer.remove(
                    Tombstone(i, version) for i in document_ids(ref, record)[len(found) :]
                )
        present = [
            RecordEntry(ref, place, entry)
            for ref, found in entries.items()
            for place, entry in enumerate(found)
            if place >= done.get(ref, 0)
        ]
        writer.write(present)
        _retract_if_space_erased(reader, [each.entry for each in present])
    return writer.owed


def _slices(reader: Reader, refs: Sequence[str]) -> Iterator[Sequence[str]]:
    reader.fetch(key for ref in refs for key in keys_to_read(ref))
    start = size = 0
    for end, ref in enumerate(refs, 1):
        record = reader.get(record_key(ref))
        size += len(record.content) if isinstance(record, Note) else 0
        if size >= _CHARACTERS_PER_SLICE or end == len(refs):
            yield refs[start:end]
            start, size = end, 0


def _retract_if_space_erased(reader: Reader, entries: Sequence[IndexEntry]) -> None:
    """Erasing a space drops its tombstones too, so no version keeps a late document out."""
    if not entries:
        return
    space = _stored_space(reader)
    if space is None or space.is_closing or space.secret != reader.space.secret:
        tombstones = [Tombstone(e.document.id, tombstone_version(e.rev)) for e in entries]
        reader.app.index.apply(reader.owner, tombstones)


def embed_job(reader: Reader, owed: Mapping[str, int]) -> Job:
    now = reader.app.clock()
    id_ = reader.hasher(now, *owed, length=20)
    return Job(id=id_, kind=EMBED_JOB, created_at=now, refs=tuple(owed)).noting(embeds=owed)


def owed_by(job: Job) -> Mapping[str, int]:
    """The records whose vectors a job has yet to add, as in `Owed`."""
    owed = job.progress.get("embeds", job.kind == EMBED_JOB)
    return dict.fromkeys(job.refs, 0) if owed is True else owed or {}  # 0.1.0 stored a flag.


def embed_again(reader: Reader, job: Job) -> Job:
    """Adds the vectors that the provider could not give the first time."""
    left = owed_by(job)
    revs = dict.fromkeys(left, 0)
    owed = index_records(reader, revs, embedding_deadline(), needs_vectors=True, done=left)
    if owed.records != left:
        job = job.advanced(embeds=owed.records)
    return interrupted(reader.app, job, owed.failure) if owed.records else job.processed()


def _jobs(reader: Reader, owed: Mapping[str, int], waiting: Sequence[Note]) -> list[Job]:
    """A note that depends on a provider has a job to itself. The rest is cheaper in batches."""
    owed_notes = {ref: done for ref, done in owed.items() if split_ref(ref)[0] == Note.TYPE}
    others = [note.ref for note in waiting if note.ref not in owed_notes]
    size = 1 if reader.app.uses_model(reader.space.settings) else _REFS_PER_JOB
    return [
        *(note_job(reader, [ref]).noting(embeds={ref: done}) for ref, done in owed_notes.items()),
        *(note_job(reader, batch) for batch in _batches(others, size)),
        *(
            embed_job(reader, {ref: owed[ref] for ref in batch})
            for batch in _batches([ref for ref in owed if ref not in owed_notes], _REFS_PER_JOB)
        ),
    ]


def _batches(refs: Sequence[str], size: int) -> list[tuple[str, ...]]:
    return [tuple(refs[start : start + size]) for start in range(0, len(refs), size)]
