"""Erasure by time: `retentionDays` and `idleDays` once a day, and notes as they expire."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from mindcairn.domain.access import Author, Owner
from mindcairn.domain.episodes import EPISODE_LIST, Episode
from mindcairn.domain.erasures import ERASE, Erasure, LastUse, RetentionTimer
from mindcairn.domain.errors import PreconditionFailed
from mindcairn.domain.instants import DAY
from mindcairn.domain.notes import NOTE_LIST, Note
from mindcairn.domain.records import Guard, Key, Put, Record, Touch
from mindcairn.domain.spaces import Space
from mindcairn.engine.app import NOTED_EVERY, App
from mindcairn.engine.directory import listed
from mindcairn.engine.reader import Reader
from mindcairn.engine.transaction import Intent
from mindcairn.features.erasure.erase import start_erasure
from mindcairn.features.erasure.purge import ERASER

_RETENTION = Author("retention", "retention")
_EXPIRED_AT_ONCE = 500


def apply_retention(app: App, owner: Owner) -> None:
    reader, now = Reader.open(app, owner), app.clock()
    space, settings = reader.space, reader.space.settings
    timer = reader.get(RetentionTimer(target="").key)
    if timer is None:
        return
    if settings.idle_days and _is_idle(reader, since=now - settings.idle_days * DAY):
        _start(reader, "space", Erasure(job="", at=now, is_whole_space=True))
        return
    if settings.retention_days:
        cutoff = now - settings.retention_days * DAY
        oldest = listed(reader, NOTE_LIST, Note, limit=1).items
        if any(note.occurred_at < cutoff for note in oldest):
            _start(reader, "retention", Erasure(job="", at=now, notes_before=cutoff))
            space = reader.under().get(Space.key_of()) or space
    # Guarded, since new settings would have brought a new timer.
    if space.settings == settings:
        later = Put(replace(timer, at=now + DAY))
        app.store.commit(owner, [later, Touch(space.key, Guard(space.rev))])


def erase_expired(app: App, owner: Owner, keys: Sequence[Key[Record]]) -> None:
    """The list of what is due lags, so the notes themselves decide."""
    reader, now = Reader.open(app, owner, as_stored=True), app.clock()
    space = reader.get(Space.key_of())
    if space is None or space.is_closing:
        return
    under_way = {Note.key_of(id_) for erasure in space.erasures for id_ in erasure.note_ids}
    notes = reader.get_all([key for key in keys if key not in under_way][:_EXPIRED_AT_ONCE])
    if ids := [note.id for note in notes if isinstance(note, Note) and note.has_expired(now)]:
        erasure = Erasure(job="", at=now).of_notes(ids)
        start_erasure(Intent(app, owner, _RETENTION, ERASE), "expiry", lambda _: erasure)


def _start(reader: Reader, selector: str, erasure: Erasure) -> None:
    def choose(fresh: Reader) -> Erasure:
        if fresh.space.settings != reader.space.settings:
            raise PreconditionFailed("The settings that called for this erasure have changed.")
        return erasure

    with suppress(PreconditionFailed):  # New settings bring a new timer.
        start_erasure(Intent(reader.app, reader.owner, _RETENTION, ERASE), selector, choose)


def _is_idle(reader: Reader, since: int) -> bool:
    """Use is not noted while the setting is off, and an undo or an import can turn it on."""

    def is_use(episode: Episode) -> bool:
        return episode.author not in (_RETENTION, ERASER)

    if _last_use(reader) >= since:
        return False
    latest = listed(reader, EPISODE_LIST, Episode, limit=1, descending=True, keep=is_use)
    return all(episode.at < since for episode in latest.items)


def _last_use(reader: Reader) -> int:
    """The latest that it can have been."""
    noted = reader.get(LastUse().key)
    return (noted.rev if noted else reader.space.created_at) + NOTED_EVERY
