import hashlib
import json
import re
from contextlib import ExitStack
from functools import partial

import httpx
import pytest

from mindcairn.adapters.bedrock.embeddings import BedrockEmbedder
from mindcairn.adapters.bedrock.extraction import BedrockExtractor
from mindcairn.adapters.openai.embeddings import OpenAIEmbedder
from mindcairn.adapters.openai.extraction import OpenAIExtractor
from mindcairn.adapters.opensearch import connection
from mindcairn.adapters.opensearch.index import OpenSearchIndex
from mindcairn.indexing import reindex
from tests.reliability.injection import Exchange, Switch
from tests.reliability.sandbox import index_in_memory
from tests.support import bedrock, opensearch
from tests.support.cloudformation import Deployment
from tests.support.permissions import grants_of, require_allowed
from tests.support.provider import completion, provider


@pytest.fixture
def long_run(service, monkeypatch):
    """Nothing goes to disk, where each erasure would rewrite all that the run has left."""
    monkeypatch.setattr(service.stack.emulator._journal, "record", lambda _: None)
    monkeypatch.setattr(reindex, "TENANTS", reindex.TENANTS)  # `begin_upgrade` narrows it.
    service.app.index = index_in_memory()


@pytest.fixture
def switch(service):
    """Stands between the service and DynamoDB, SQS and a provider."""
    app, switch = service.app, Switch()

    def call_aws(name, params, model, **_):
        def perform(request):
            target, body = params["headers"]["X-Amz-Target"], json.dumps(request).encode()
            return json.loads(service.stack.emulator.handle(target, body)[1])

        return switch(Exchange(name, model.name, json.loads(params["body"]), perform))

    def call_provider(request):
        exchange = Exchange("provider", request.path, json.loads(request.body), _model)
        return switch(exchange) or _model(exchange.request)

    with ExitStack() as cleanup:
        for name, client in (("dynamodb", app.store._client), ("sqs", app.queue._client())):
            hook = partial(call_aws, name)
            client.meta.events.register("before-call", hook)
            cleanup.callback(client.meta.events.unregister, "before-call", hook)
        endpoint = cleanup.enter_context(provider(call_provider)).endpoint
        app.embedder = OpenAIEmbedder(endpoint, "hashed")
        app.extractor = OpenAIExtractor(endpoint, "pattern")
        yield switch


@pytest.fixture(scope="module")
def alias():
    with opensearch.scratch_alias() as alias:
        yield alias


@pytest.fixture
def switched_opensearch(service, switch, alias, monkeypatch):
    """Puts the switch before a real OpenSearch too."""
    monkeypatch.setattr(connection, "_FIRST_PAUSE_SECONDS", 0.001)

    def call(request):
        def perform(body):
            headers = {"content-type": request.headers["content-type"]}
            reply = server.request(request.method, request.path, content=body, headers=headers)
            return reply.status_code, reply.json()

        operation = request.path.partition("?")[0].rpartition("/")[2]
        exchange = Exchange("opensearch", operation, request.body, perform)
        return switch(exchange) or perform(request.body)

    with (
        httpx.Client(base_url=opensearch.URL, timeout=60, trust_env=False) as server,
        opensearch.serving(call) as proxy,
    ):
        service.app.index = OpenSearchIndex(proxy.url, alias, glance_timeout=10)
        yield
        service.app.index.close()


@pytest.fixture
def switched_bedrock(service, switch, aws_calls):
    """Takes the provider's place."""

    def embed(request):
        return 200, {"embedding": _vector(json.loads(request.body)["inputText"])}

    def chat(request):
        [message] = json.loads(request.body)["messages"]
        return bedrock.answer(*_facts(message["content"][0]["text"]))

    def switched(answer):
        return lambda request: switch(Exchange("bedrock", "", request, answer)) or answer(request)

    with bedrock.bedrock() as server:
        server.embed, server.chat = switched(embed), switched(chat)
        service.app.embedder = BedrockEmbedder(server.client, bedrock.TITAN)
        service.app.extractor = BedrockExtractor(server.client, f"us.{bedrock.NOVA}")
        yield
    require_allowed(aws_calls, grants_of(Deployment(ModelProvider="bedrock")))


def _model(request):
    if "input" in request:
        return 200, {"data": [{"embedding": _vector(text)} for text in request["input"]]}
    return completion({"facts": _facts(request["messages"][1]["content"])})


def _vector(text):
    """Unrelated for different texts."""
    return [byte - 128 for byte in hashlib.sha512(text.encode()).digest()]


def _facts(question):
    """It reads one form of sentence."""
    said = re.match(r"(\w+) depends on (\w+)", json.loads(question)["note"]["text"])
    if said is None:
        return []
    fact = {"subject": said[1], "predicate": "dependsOn", "object": said[2], "is_literal": False}
    return [fact | {"quote": said[0], "since": None, "until": None, "confidence": 0.8}]
