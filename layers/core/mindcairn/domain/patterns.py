"""Large patterns take a tenth of a second to compile, which most requests have no use for."""

from functools import cached_property
from typing import Any, cast

import regex


def on_first_use(source: str, flags: int = 0) -> regex.Pattern[str]:
    """As `regex.compile`, but it waits until the pattern is used."""
    return cast("regex.Pattern[str]", _Deferred(source, flags))


class _Deferred:
    def __init__(self, source: str, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> Any:
        return vars(self).setdefault(name, getattr(self._compiled, name))

    @cached_property
    def _compiled(self) -> regex.Pattern[str]:
        return regex.compile(self._source, self._flags)
