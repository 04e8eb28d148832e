"""One provider's address and key, and its failures as ours."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from mindcairn.domain.errors import ProviderFailure

if TYPE_CHECKING:
    from openai import OpenAI


class Endpoint:
    def __init__(self, url: str, key: Callable[[], str]) -> None:
        self.url = url
        self._key = key
        self._client: OpenAI | None = None

    @contextmanager
    def client(self, purpose: str) -> Iterator["OpenAI"]:
        """Messages leave out the provider's own words, which may quote what was sent."""
        import openai  # It takes most of a second, which requests that call no model are spared.

        key = self._key() or "none"
        if self._client is None or self._client.api_key != key:
            # Its retries may sleep for minutes. Reads degrade instead, and jobs are queued again.
            self._client = openai.OpenAI(base_url=self.url, api_key=key, max_retries=0)
        try:
            yield self._client
        except openai.APIStatusError as error:
            raise ProviderFailure(f"The {purpose} provider answered {error.status_code}.") from None
        except openai.APITimeoutError:
            raise ProviderFailure(f"The {purpose} provider timed out.") from None
        except openai.APIConnectionError:
            raise ProviderFailure(f"The {purpose} provider could not be reached.") from None
        except (openai.OpenAIError, ValueError, TypeError, AttributeError, LookupError):
            raise ProviderFailure(f"The {purpose} provider's reply was malformed.") from None
