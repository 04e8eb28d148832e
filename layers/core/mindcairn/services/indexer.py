"""Drains the outbox: an item is cleared only once the directory and the index show its records."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from mindcairn.domain.documents import Embedding, Tombstone, Upsert
from mindcairn.domain.errors import ProviderFailure
from mindcairn.domain.indexing import Entry, tombstone_version
from mindcairn.domain.jobs import Job
from mindcairn.domain.outbox import OutboxItem, directory_rows
from mindcairn.domain.owner import Owner
from mindcairn.domain.record_types import TRACKED_TYPES, split_ref
from mindcairn.domain.records import Key, Record
from mindcairn.domain.trails import TRAILS, Trail
from mindcairn.services.app import App
from mindcairn.services.entries import entries_of, keys_to_read
from mindcairn.services.jobs import start_jobs
from mindcairn.services.reader import Reader

EMBED_JOB = "embed"
_EMBED_SECONDS = 20
_REFS_PER_JOB = 100


def handle_changes(app: App, owner: Owner, keys: Collection[Key[Record]]) -> None:
    """Keys say only that something happened, so they may come late, twice and in any order."""
    reader = Reader.open(app, owner, lambda _: keys)
    items = [record for record in reader.get_all(list(keys)) if isinstance(record, OutboxItem)]
    revs = {ref: item.rev for item in sorted(items, key=lambda each: each.rev) for ref in item.refs}
    for key in keys:
        if key.partition == TRAILS.partition and reader.get(key) is None:
            revs[f"{Trail.TYPE}/{key.sort.removeprefix(TRAILS.prefix)}"] = app.clock()
    if revs and reader.space.exists:
        publish(Reader(app, owner, reader.space), revs)
    app.store.delete_all(owner, [item.key for item in items])


def publish(reader: Reader, revs: dict[str, int]) -> None:
    """Brings the directory and the index up to date with records, each changed at a revision."""
    refs = list(revs)
    reader.fetch(key for ref in refs for key in keys_to_read(ref))
    records = reader.get_all([TRACKED_TYPES[t].key_of(id_) for t, id_ in map(split_ref, refs)])
    rows = {row.key: row for record in records for row in directory_rows(record)}
    reader.app.store.put_all(reader.owner, rows.values())

    entries = entries_of(reader, refs)
    present = [entry for found in entries.values() for entry in found]
    vectors: dict[str, Embedding] = {}
    with suppress(ProviderFailure):  # The words must be searchable even so.
        vectors = _embed(reader, present)
    changes: list[Upsert | Tombstone] = [
        each.upsert(vectors.get(each.document.id)) for each in present
    ]
    changes += [Tombstone(ref, tombstone_version(revs[ref])) for ref in entries if not entries[ref]]
    reader.app.index.apply(reader.owner, changes)

    owed = [] if vectors else [ref for ref, found in entries.items() if _to_embed(reader, found)]
    start_jobs(reader, _embed_jobs(reader, owed))


def embed_again(reader: Reader, job: Job) -> Job:
    """Adds the vectors that the provider could not give the first time."""
    present = [entry for found in entries_of(reader, job.refs).values() for entry in found]
    vectors = _embed(reader, present)
    upserts = [
        each.upsert(vectors[id_]) for each in present if (id_ := each.document.id) in vectors
    ]
    reader.app.index.apply(reader.owner, upserts)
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


def _embed_jobs(reader: Reader, refs: Sequence[str]) -> list[Job]:
    now = reader.app.clock()
    batches = [refs[at : at + _REFS_PER_JOB] for at in range(0, len(refs), _REFS_PER_JOB)]
    return [
        Job(
            id=reader.hasher(EMBED_JOB, now, *batch), kind=EMBED_JOB, created_at=now, refs=(*batch,)
        )
        for batch in batches
    ]
