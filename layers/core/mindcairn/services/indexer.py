"""Drains the outbox: an item is cleared only once the directory and the index show its records."""

from collections.abc import Collection, Mapping, Sequence

from mindcairn.domain.documents import Embedding, Tombstone, Upsert
from mindcairn.domain.errors import ProviderFailure
from mindcairn.domain.indexing import Entry, document_ids, tombstone_version
from mindcairn.domain.jobs import Job
from mindcairn.domain.notes import Harvest, Note
from mindcairn.domain.outbox import OutboxItem, directory_rows
from mindcairn.domain.owner import Owner
from mindcairn.domain.record_types import ids_of, split_ref
from mindcairn.domain.records import Key, Record
from mindcairn.domain.trails import TRAILS, Trail
from mindcairn.services.app import App
from mindcairn.services.entries import entries_of, keys_to_read, record_key
from mindcairn.services.jobs import start_jobs
from mindcairn.services.notes.status import is_waiting, note_job
from mindcairn.services.reader import Reader

EMBED_JOB = "embed"
_EMBED_SECONDS = 20
_REFS_PER_JOB = 50


def handle_changes(app: App, owner: Owner, keys: Collection[Key[Record]]) -> None:
    """Keys say only that something happened, so they may come late, twice and in any order."""
    reader = Reader.open(app, owner, lambda _: keys)
    items = [record for record in reader.get_all(list(keys)) if isinstance(record, OutboxItem)]
    revs = {ref: item.rev for item in sorted(items, key=lambda each: each.rev) for ref in item.refs}
    for key in keys:
        if key.partition == TRAILS.partition and reader.get(key) is None:
            revs[f"{Trail.TYPE}/{key.sort.removeprefix(TRAILS.prefix)}"] = app.clock()
    if revs and reader.space.exists:
        _publish(reader, revs)
    app.store.delete_all(owner, [item.key for item in items])


def _publish(reader: Reader, revs: Mapping[str, int]) -> None:
    store, owner, note_ids = reader.app.store, reader.owner, ids_of(Note, revs)
    reader.fetch([*(k for ref in revs for k in keys_to_read(ref)), *map(Harvest.key_of, note_ids)])
    records = reader.get_all([record_key(ref) for ref in revs])
    rows = [row for record in records for row in directory_rows(record, record.listings())]
    store.put_all(owner, {row.key: row for row in rows}.values())
    left = [row for record in records for row in directory_rows(record, record.former_listings())]
    store.delete_all(owner, [row.key for row in left])

    owed = index_records(reader, revs)
    notes = reader.get_all([Note.key_of(id_) for id_ in note_ids])
    start_jobs(reader, _jobs(reader, owed, [note for note in notes if is_waiting(reader, note)]))


def index_records(
    reader: Reader, revs: Mapping[str, int], *, needs_vectors: bool = False
) -> list[str]:
    """Indexes records, each changed at a revision, and gives those that are owed a vector."""
    entries = entries_of(reader, list(revs))
    present = [entry for found in entries.values() for entry in found]
    try:
        vectors, owed = _embed(reader, present), []
    except ProviderFailure:
        if needs_vectors:
            raise
        vectors, owed = {}, [ref for ref, found in entries.items() if _to_embed(reader, found)]
    edition = reader.space.edition
    changes: list[Upsert | Tombstone] = [
        e.upsert(edition, vectors.get(e.document.id)) for e in present
    ]
    for ref in (ref for ref, found in entries.items() if not found):
        ids = document_ids(ref, reader.get(record_key(ref)))
        changes += [Tombstone(id_, tombstone_version(revs[ref])) for id_ in ids]
    reader.app.index.apply(reader.owner, changes)
    return owed


def embed_again(reader: Reader, job: Job) -> Job:
    """Adds the vectors that the provider could not give the first time."""
    index_records(reader, dict.fromkeys(job.refs, 0), needs_vectors=True)
    return job.processed()


def _to_embed(reader: Reader, entries: Sequence[Entry]) -> dict[str, str]:
    if reader.app.embedder is None or not reader.space.settings.embed_content:
        return {}
    return {entry.document.id: entry.text for entry in entries if entry.text}


def _embed(reader: Reader, entries: Sequence[Entry]) -> dict[str, Embedding]:
    texts, embedder = _to_embed(reader, entries), reader.app.embedder
    if embedder is None or not texts:
        return {}
    vectors = embedder.embed(list(texts.values()), timeout=_EMBED_SECONDS)
    return dict(zip(texts, vectors, strict=True))


def _jobs(reader: Reader, owed: Sequence[str], waiting: Sequence[Note]) -> list[Job]:
    """A note that depends on a provider has a job to itself. The rest is cheaper in batches."""
    now = reader.app.clock()
    owed_notes = [ref for ref in owed if split_ref(ref)[0] == Note.TYPE]
    others = [note.ref for note in waiting if note.ref not in owed_notes]
    size = 1 if reader.app.uses_model(reader.space.settings) else _REFS_PER_JOB
    return [
        *(note_job(reader, [ref], embeds=True) for ref in owed_notes),
        *(note_job(reader, batch) for batch in _batches(others, size)),
        *(
            Job(
                id=reader.hasher(now, *batch, length=20), kind=EMBED_JOB, created_at=now, refs=batch
            )
            for batch in _batches([ref for ref in owed if ref not in owed_notes], _REFS_PER_JOB)
        ),
    ]


def _batches(refs: Sequence[str], size: int) -> list[tuple[str, ...]]:
    return [tuple(refs[start : start + size]) for start in range(0, len(refs), size)]
