"""A pytest plugin: a test fails if a function makes a call that its role would be refused.

It sees the functions that run in this process, and names resources as `Deployment` does.
"""

from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from functools import partial, wraps
from typing import NamedTuple

import pytest
from botocore.client import BaseClient

from mindcairn.adapters.embedded_index.index import EmbeddedIndex
from mindcairn.adapters.opensearch.connection import Session
from mindcairn.local.functions import Functions
from tests.support.cloudformation import Deployment, allows

_running = ContextVar("running", default=None)
_IN_TRANSACTION = {
    "Put": "PutItem",
    "Update": "UpdateItem",
    "Delete": "DeleteItem",
    "ConditionCheck": "ConditionCheckItem",
    "Get": "GetItem",
}
# Most tests use the embedded index. Its methods count as the main request of OpenSearch's.
_STANDS_FOR = {
    "search": ("POST", "/mindcairn/_msearch"),
    "apply": ("POST", "/_bulk"),
    "drop": ("POST", "/mindcairn/_delete_by_query"),
    "expunge": ("POST", "/mindcairn/_forcemerge"),
    "begin_rebuild": ("PUT", "/mindcairn-copy"),
    "finish_rebuild": ("POST", "/_aliases"),
}


class Call(NamedTuple):
    function: str
    action: str
    resource: str


def grants_of(deployment):
    return {function: deployment.grants(function) for function in deployment.functions()}


def refused(calls, grants):
    return sorted(call for call in calls if not allows(grants[call.function], *call[1:]))


def require_allowed(calls, grants):
    """Empties `calls`, so that each is blamed on one test."""
    if found := refused([calls.pop() for _ in range(len(calls))], grants):
        pytest.fail(f"The roles in template.yaml do not allow: {found}", pytrace=False)


@pytest.fixture(scope="session")
def role_grants():
    return grants_of(Deployment(ProviderKey="given"))


@pytest.fixture(scope="session")
def _recorder():
    calls = set()

    def watch(owner, method, needs):
        original = getattr(owner, method)

        @wraps(original)
        def watched(*arguments, **options):
            if function := _running.get():
                calls.update(Call(function, *each) for each in needs(*arguments, **options))
            return original(*arguments, **options)

        patch.setattr(owner, method, watched)

    invoke, submit = Functions.invoke, ThreadPoolExecutor.submit
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Functions, "invoke", lambda self, name, *a: _as(name, invoke, self, name, *a))
        patch.setattr(
            ThreadPoolExecutor,
            "submit",
            lambda self, *a, **k: submit(self, _as, _running.get(), *a, **k),
        )
        watch(BaseClient, "_make_api_call", _aws_needs)
        watch(Session, "send", lambda _, *a, **k: _search_needs(*a))
        for method, request in _STANDS_FOR.items():
            watch(EmbeddedIndex, method, partial(_search_needs, *request))
        yield calls


@pytest.fixture(autouse=True)
def aws_calls(_recorder, role_grants):
    """The calls that functions have made since the last test ended."""
    yield _recorder
    require_allowed(_recorder, role_grants)


def _as(function, call, /, *arguments, **options):
    token = _running.set(function)
    try:
        return call(*arguments, **options)
    finally:
        _running.reset(token)


def _search_needs(method, path, *_, **__):
    return [(f"es:ESHttp{method.title()}", f"Search.Outputs.Arn{path}")]


def _aws_needs(client, operation, request):
    service = client.meta.service_model.signing_name
    match request:
        case {"TransactItems": items}:
            actions = [action for item in items for action in item.items()]
            return [(f"dynamodb:{_IN_TRANSACTION[verb]}", _table(each)) for verb, each in actions]
        case {"RequestItems": tables}:
            return [(f"dynamodb:{operation}", f"{table}.Arn") for table in tables]
        case {"TableName": _}:
            return [(f"dynamodb:{operation}", _table(request))]
        case {"QueueUrl": url}:
            return [(f"sqs:{operation.removesuffix('Batch')}", f"{url.rpartition('/')[2]}.Arn")]
        case {"SecretId": secret}:
            return [(f"{service}:{operation}", secret)]
        case {"modelId": model}:
            return [("bedrock:InvokeModel", arn) for arn in _model_arns(model)]
    return [(f"{service}:{operation}", "*")]


def _model_arns(model):
    """A profile needs the model too, in whichever region it sends the call to."""
    bedrock, own = "arn:AWS::Partition:bedrock", "AWS::Region:AWS::AccountId"
    yield f"{bedrock}:{own}:project/default"
    if model.startswith("amazon."):
        yield f"{bedrock}:AWS::Region::foundation-model/{model}"
    else:
        yield f"{bedrock}:{own}:inference-profile/{model}"
        yield f"{bedrock}:us-west-2::foundation-model/{model.partition('.')[2]}"


def _table(request):
    index = f"/index/{request['IndexName']}" if "IndexName" in request else ""
    return f"{request['TableName']}.Arn{index}"
