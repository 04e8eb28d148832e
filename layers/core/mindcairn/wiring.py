"""The one place that joins ports to adapters. Nothing connects until a request needs it."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from mindcairn.adapters import aws
from mindcairn.adapters.bedrock.embeddings import BedrockEmbedder
from mindcairn.adapters.bedrock.runtime import Bedrock
from mindcairn.adapters.dynamodb.store import DynamoStore
from mindcairn.adapters.openai.embeddings import OpenAIEmbedder
from mindcairn.adapters.openai.endpoint import Endpoint
from mindcairn.adapters.openai.reranking import HttpReranker
from mindcairn.adapters.secrets_manager import ProviderKeys
from mindcairn.adapters.sqs import SqsQueue
from mindcairn.config import Config
from mindcairn.domain.instants import DAY
from mindcairn.engine.app import App
from mindcairn.engine.ports import Embedder, Extractor, Reranker, SearchIndex

if TYPE_CHECKING:
    from types_boto3_dynamodb import DynamoDBClient

_NO_PROFILE = (
    "Bedrock has no inference profile that keeps text in this region's geography, so facts are "
    "extracted by rules. To use the model all the same, set BedrockGeography, as to global."
)


@cache
def config() -> Config:
    return Config()


@cache
def app() -> App:
    return build(config())


@cache
def bedrock() -> Bedrock:
    return Bedrock()


@cache
def dynamodb() -> "DynamoDBClient":
    client: DynamoDBClient = aws.client("dynamodb")
    return client


def build(config: Config) -> App:
    extractor = _extractor(config)
    lacks_profile = config.bedrock_extraction_model and not extractor
    return App(
        store=DynamoStore(dynamodb(), config.table),
        removal_log=DynamoStore(dynamodb(), config.removal_log) if config.removal_log else None,
        index=_index(config),
        queue=SqsQueue(partial(aws.client, "sqs"), config.queue_url),
        embedder=_embedder(config),
        extractor=extractor,
        reranker=_reranker(config),
        embedding_model=config.embedding_signature,
        search_domain=config.search_url if config.search_region else "",
        warnings=(_NO_PROFILE,) if lacks_profile else (),
        trail_lifetime=int(config.trail_days * DAY),
    )


def _index(config: Config) -> SearchIndex:
    # Each is imported only if chosen: the Lambda layer has no numpy, and cold starts count.
    if config.search_url.startswith("sqlite:"):
        from mindcairn.adapters.embedded_index.index import EmbeddedIndex

        return EmbeddedIndex(Path(config.search_url.removeprefix("sqlite:")))
    from mindcairn.adapters.opensearch.index import OpenSearchIndex

    return OpenSearchIndex(config.search_url, config.search_index, region=config.search_region)


def _key(config: Config, purpose: str, given: str) -> Callable[[], str]:
    if config.provider_secret is None:
        return lambda: given
    return partial(ProviderKeys(config.provider_secret).key_for, purpose)


def _embedder(config: Config) -> Embedder | None:
    if model := config.bedrock_embedding_model:
        return BedrockEmbedder(bedrock(), model, config.embedding_dimensions)
    if config.embedding_url is None:
        return None
    endpoint = Endpoint(config.embedding_url, _key(config, "embedding", config.embedding_key))
    return OpenAIEmbedder(endpoint, config.embedding_model, config.embedding_dimensions)


def _extractor(config: Config) -> Extractor | None:
    if model := config.bedrock_extraction_model:
        from mindcairn.adapters.bedrock.extraction import GEOGRAPHIES, BedrockExtractor

        chosen = config.bedrock_geography
        prefix = GEOGRAPHIES.get(bedrock().region) if chosen == "auto" else chosen
        return BedrockExtractor(bedrock(), f"{prefix}.{model}") if prefix else None
    if config.extraction_url is None:
        return None
    from mindcairn.adapters.openai.extraction import OpenAIExtractor

    endpoint = Endpoint(config.extraction_url, _key(config, "extraction", config.extraction_key))
    return OpenAIExtractor(endpoint, config.extraction_model, config.extraction_effort)


def _reranker(config: Config) -> Reranker | None:
    if config.rerank_url is None:
        return None
    endpoint = Endpoint(config.rerank_url, _key(config, "rerank", config.rerank_key))
    return HttpReranker(endpoint, config.rerank_model)
