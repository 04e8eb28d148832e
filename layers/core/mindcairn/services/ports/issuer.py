"""Whoever signs users in."""

from collections.abc import Sequence
from typing import Protocol

from mindcairn.domain.token_claims import Claims


class Issuer(Protocol):
    @property
    def url(self) -> str: ...

    def verify(self, token: str, audiences: Sequence[str], now: int) -> Claims:
        """The claims of a live access token, which hold `iss`, `sub` and a numeric `exp`.

        Raises `Unauthenticated`, or `Unavailable` if the issuer's keys cannot be had.
        """
