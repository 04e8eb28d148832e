"""The environment of the api and mcp functions. Every variable may be left out or blank."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from mindcairn.domain.access import Role
from mindcairn.domain.addresses import is_secure, origin_of
from mindcairn.domain.token_claims import Template, grant_template, space_template, tenant_template


def _url(text: str) -> str:
    if not (is_secure(text) and re.fullmatch(r'\w+://[^/\s"?#]+[^\s"?#]*', text)):
        raise ValueError("give an https URL (or http on loopback), with no query")
    return text


def _origin(text: str) -> str:
    if text != "*" and not re.fullmatch(r"[\w+.-]+://[^/\s*]+/?", text):
        raise ValueError(f"{text!r} is not an origin such as https://app.example.com, or *")
    return text if text == "*" else origin_of(text)


_Url = Annotated[str, AfterValidator(_url)]
_Origin = Annotated[str, AfterValidator(_origin)]
_Scope = Annotated[str, Field(pattern=r"^[!#-\[\]-~]+$")]
_Grant = Annotated[tuple[Template, Role], PlainValidator(grant_template)]
_WORDS = BeforeValidator(lambda text: text.replace(",", " ").split())
_BY_COMMAS = BeforeValidator(lambda text: [part for part in text.split(",") if part.strip()])
_DEFAULTS = {"oauth_tenant": "{tenant}", "oauth_grants": "user-{sub}=writer"}


class EdgeConfig(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="MINDCAIRN_", enable_decoding=False, validate_default=False
    )

    public_url: Annotated[_Url, AfterValidator(lambda url: url.rstrip("/"))] | None = None
    """Without it, the address that the gateway was reached by."""
    allowed_origins: Annotated[tuple[_Origin, ...], _WORDS] = ()
    rate_limit: float = Field(0, ge=0, le=1e6)
    """Requests a second for each key. 0 is no limit."""

    oauth_issuer: _Url | None = None
    """Without it, only API keys get in."""
    oauth_audience: Annotated[tuple[str, ...], _WORDS] = ()
    """A token needs one of these. Without any, the MCP URL."""
    oauth_scopes: Annotated[tuple[_Scope, ...], _WORDS] = ()
    """A token needs all of these."""
    oauth_tenant: Annotated[Template, PlainValidator(tenant_template)]
    oauth_grants: Annotated[tuple[_Grant, ...], _BY_COMMAS]
    oauth_default_space: Annotated[Template | None, PlainValidator(space_template)] = None

    @model_validator(mode="before")
    @classmethod
    def _blank_is_unset(cls, given: dict[str, Any]) -> dict[str, Any]:
        return _DEFAULTS | {name: text.strip() for name, text in given.items() if text.strip()}
