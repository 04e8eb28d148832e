"""When a space was last used, for `idleDays`. A container writes that down once an hour."""

from contextlib import suppress

from mindcairn.domain.erasures import LastUse
from mindcairn.domain.errors import Unavailable
from mindcairn.domain.instants import MINUTE
from mindcairn.domain.owner import Owner
from mindcairn.domain.spaces import Space
from mindcairn.services.app import App
from mindcairn.services.memo import Memo

NOTED_EVERY = 60 * MINUTE

_noted: Memo[str, int] = Memo()


class _Unattended(App):
    pass


def unattended(app: App) -> App:
    """The same app, for work that nobody should take as a sign that a space is wanted."""
    return _Unattended(**vars(app))


def note_use(app: App, owner: Owner, space: Space) -> None:
    if space.settings.idle_days is None or space.is_closing or isinstance(app, _Unattended):
        return
    now = app.clock()
    if now - (_noted.get(space.secret) or 0) >= NOTED_EVERY:
        with suppress(Unavailable):  # The next request tries again.
            app.store.put_all(owner, [LastUse(rev=now)])
            _noted.set(space.secret, now)
