"""The environment that every function runs in. template.yaml sets it."""

from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict


class Config(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="MINDCAIRN_", env_ignore_empty=True)

    table: str
    queue_url: str
    search_url: str
    """An OpenSearch endpoint; or, on the local stack, `sqlite:` and the embedded index's path."""
    search_index: str = "mindcairn"
    search_region: str | None = None
    """If set, requests to OpenSearch are signed for this region."""

    embedding_url: str | None = None
    """Without it, search is by keyword alone."""
    embedding_model: str = "text-embedding-3-small"
    embedding_dimensions: int | None = Field(None, ge=1, le=4096)
    embedding_key: str = Field("", repr=False)

    extraction_url: str | None = None
    """Without it, facts are extracted by rules alone."""
    extraction_model: str = "gpt-6-luna"
    extraction_effort: str | None = None
    extraction_key: str = Field("", repr=False)

    rerank_url: str | None = None
    rerank_model: str | None = None
    rerank_key: str = Field("", repr=False)

    provider_secret: str | None = None
    """A secret in Secrets Manager that holds the providers' keys, in place of the above."""

    trail_days: float = Field(30, gt=0)
