"""The whole service in one process. Its functions share the environment, so there can be one."""

import os
from pathlib import Path

from mindcairn import wiring
from mindcairn.engine.removal_log import keep_log_marked
from mindcairn.indexing.reindex import keep_index_current
from mindcairn.local.embedding_model import MODEL, EmbeddingModel
from mindcairn.local.emulator import Emulator
from mindcairn.local.environment import point_at_emulator, prefer_aws_region
from mindcairn.local.event_sources import EventSources
from mindcairn.local.functions import Functions
from mindcairn.local.gateway import Gateway
from mindcairn.local.mock_server import MockServer
from mindcairn.local.template import Template

EMBEDDED_INDEX = "index.sqlite"
_GEOGRAPHY = "MINDCAIRN_BEDROCK_GEOGRAPHY"
_BEDROCK = {
    "MINDCAIRN_BEDROCK_EMBEDDING_MODEL": "amazon.titan-embed-text-v2:0",
    "MINDCAIRN_BEDROCK_EXTRACTION_MODEL": "amazon.nova-2-lite-v1:0",
}


class LocalStack:
    def __init__(
        self,
        data: Path,
        *,
        model: EmbeddingModel | None = None,
        opensearch: str | None = None,
        index_name: str = "mindcairn",
        bedrock: bool = False,
    ) -> None:
        self.template = Template()
        wiring.bedrock.cache_clear()
        if bedrock:  # Before the environment is sealed: only Bedrock gets the user's credentials.
            prefer_aws_region()
            wiring.bedrock().pin()
        self.emulator = Emulator(self.template, data / "table.sqlite")
        self.mock_server = MockServer(self.emulator, model)
        self.variables = self.template.environment(self.emulator.references) | {
            "MINDCAIRN_SEARCH_URL": opensearch or f"sqlite:{data / EMBEDDED_INDEX}",
            "MINDCAIRN_SEARCH_INDEX": index_name,
        }
        provider = {
            "MINDCAIRN_EMBEDDING_URL": f"{self.mock_server.url}/v1",
            "MINDCAIRN_EMBEDDING_MODEL": MODEL,
            "MINDCAIRN_EMBEDDING_DIMENSIONS": "",
            "MINDCAIRN_EMBEDDING_KEY": self.mock_server.password,
        }
        variables = self.variables | (provider if model else {})
        if bedrock:
            variables |= _BEDROCK | {_GEOGRAPHY: os.environ.get(_GEOGRAPHY, "auto")}
        point_at_emulator(self.mock_server.url, self.mock_server.password, variables)
        wiring.config.cache_clear()
        wiring.app.cache_clear()
        wiring.dynamodb.cache_clear()
        self.emulator.attach(wiring.dynamodb())
        self.app = wiring.app()
        keep_log_marked(self.app)
        keep_index_current(self.app)
        self.functions = Functions(self.template)
        self.gateway = Gateway(self.template, self.functions)
        self.event_sources = EventSources(self.template, self.emulator, self.functions)

    def close(self) -> None:
        self.event_sources.stop()
        self.mock_server.close()
        self.emulator.close()
