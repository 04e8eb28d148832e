"""Provider keys, kept in one secret."""

import json
from functools import cached_property
from typing import Any

from mindcairn.adapters import aws
from mindcairn.domain.errors import ProviderDown

_FRESH_SECONDS = 300  # A rotated key is in use this long after.


class ProviderKeys:
    """The secret is one key for every provider, or a JSON object of keys by purpose."""

    def __init__(self, secret_id: str) -> None:
        self._secret_id = secret_id

    @cached_property
    def _secrets(self) -> Any:
        from aws_lambda_powertools.utilities.parameters import SecretsProvider

        return SecretsProvider(boto3_client=aws.client("secretsmanager"))

    def key_for(self, purpose: str) -> str:
        from aws_lambda_powertools.utilities.parameters.exceptions import GetParameterError

        try:
            secret = str(self._secrets.get(self._secret_id, max_age=_FRESH_SECONDS)).strip()
            return str(json.loads(secret).get(purpose, "")) if secret.startswith("{") else secret
        except (GetParameterError, ValueError):
            raise ProviderDown("The secret with the provider's key could not be read.") from None
