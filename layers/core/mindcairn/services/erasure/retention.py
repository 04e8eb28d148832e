"""`retentionDays` and `idleDays`: once a day, each space that has them is looked at."""

from dataclasses import replace

from mindcairn.domain.access import Author
from mindcairn.domain.erasures import ERASE, Erasure, LastUse, Reminder
from mindcairn.domain.instants import DAY
from mindcairn.domain.notes import NOTE_LIST, Note
from mindcairn.domain.owner import Owner
from mindcairn.domain.records import Guard, Put, Touch
from mindcairn.domain.spaces import Space
from mindcairn.services.app import App
from mindcairn.services.directory import listed
from mindcairn.services.erasure.accepting import start_erasure
from mindcairn.services.mutation import Intent
from mindcairn.services.reader import Reader
from mindcairn.services.use import NOTED_EVERY

_RETENTION = Author("retention", "retention")


def apply_retention(app: App, owner: Owner) -> None:
    reader, now = Reader.open(app, owner), app.clock()
    space, settings = reader.space, reader.space.settings
    reminder = reader.get(Reminder(target="").key)
    if reminder is None:
        return
    intent = Intent(app, owner, _RETENTION, ERASE)
    if settings.idle_days and now > _last_use(reader) + settings.idle_days * DAY:
        start_erasure(intent, "space", lambda _: Erasure(job="", at=now, is_whole_space=True))
        return
    if settings.retention_days:
        cutoff = now - settings.retention_days * DAY
        if any(
            each.occurred_at < cutoff for each in listed(reader, NOTE_LIST, Note, limit=1).items
        ):
            start_erasure(
                intent, "retention", lambda _: Erasure(job="", at=now, notes_before=cutoff)
            )
            space = reader.under().get(Space.key_of()) or space
    # Guarded, since new settings would have brought a new reminder.
    if space.settings == settings:
        later = Put(replace(reminder, at=now + DAY))
        app.store.commit(owner, [later, Touch(space.key, Guard(space.rev))])


def _last_use(reader: Reader) -> int:
    """The latest that it can have been."""
    noted = reader.get(LastUse().key)
    return (noted.rev if noted else reader.space.created_at) + NOTED_EVERY
