"""Spares the worker the short notes in which the rules find nothing, as most turns of a chat are.

A job takes ten write units, and to record that there is nothing to do takes one.
"""

from collections.abc import Sequence
from contextlib import suppress

from mindcairn.domain.errors import Contention
from mindcairn.domain.notes import ExtractionRecord, Note
from mindcairn.domain.records import Guard, Put
from mindcairn.engine.concurrency import parallel_map
from mindcairn.engine.reader import Reader
from mindcairn.engine.rule_extractor import extract_by_rules

_SHORT_CHARACTERS = 500


def needing_a_job(reader: Reader, waiting: Sequence[Note]) -> list[Note]:
    """The rest are marked as processed."""
    if reader.app.uses_model(reader.space.settings):
        return list(waiting)
    plain = [note for note in waiting if _has_nothing_to_do(reader, note)]
    done = set(parallel_map(lambda note: _mark_processed(reader, note), plain))
    return [note for note in waiting if note.id not in done]


def _has_nothing_to_do(reader: Reader, note: Note) -> bool:
    if note.version or len(note.content) > _SHORT_CHARACTERS or note.may_have_near_copies:
        return False
    try:
        return not extract_by_rules(reader.space.settings, note.utterance)
    except Exception:  # Its job will fail too, and show that on the note.
        return False


def _mark_processed(reader: Reader, note: Note) -> str | None:
    done = ExtractionRecord(note=note.id, is_complete=True, rev=reader.app.clock())
    with suppress(Contention):
        reader.app.store.commit(reader.owner, [Put(done, Guard(0))])
        return note.id
    return None
