"""The Python SDK. It needs only httpx, and loads none of the service's code."""

from mindcairn.client.clients import Mindcairn
from mindcairn.client.errors import (
    Conflict,
    Forbidden,
    InvalidInput,
    MindcairnError,
    NotFound,
    RateLimited,
    TooLarge,
    Unauthenticated,
    Unavailable,
)

__all__ = [
    "Conflict",
    "Forbidden",
    "InvalidInput",
    "Mindcairn",
    "MindcairnError",
    "NotFound",
    "RateLimited",
    "TooLarge",
    "Unauthenticated",
    "Unavailable",
]
