"""Faults that real services have and a locked emulator never shows."""

import json
import random
from collections import Counter

from botocore.awsrequest import AWSResponse

from mindcairn.domain.documents import Embedding
from mindcairn.domain.errors import ProviderFailure, Unavailable
from tests.support.service import at_once


def aws_error(code, **fields):
    body = {"Error": {"Code": code, "Message": "injected"}, "ResponseMetadata": {}, **fields}
    return AWSResponse("", 400, {}, None), body


def cancellation(request, code="TransactionConflict"):
    reasons = [{"Code": code}] + [{"Code": "None"}] * (len(request["TransactItems"]) - 1)
    return aws_error("TransactionCanceledException", CancellationReasons=reasons)


class Faults:
    """Sees each call that a boto3 client makes, and may answer in AWS's place."""

    def __init__(self, client):
        self.calls = Counter()
        self.injected = 0
        self._events = client.meta.events
        self._rules = []

    def __enter__(self):
        self._events.register("before-call", self._intercept)
        return self

    def __exit__(self, *_):
        self._events.unregister("before-call", self._intercept)

    def on(self, operation, answer):
        """`answer(request)` gives a reply, or None to let the call through. "*" is every call."""
        self._rules.append((operation, answer))

    def once(self, operation, answer):
        unspent = [answer]
        self.on(operation, lambda request: unspent.pop()(request) if unspent else None)

    def before_next_commit(self, call):
        """Lets another call run between a mutation's reads and its commit."""
        self.once("TransactWriteItems", lambda _: at_once(call).clear())

    def conflicts(self, share, seed=0):
        dice = random.Random(seed)
        self.on("TransactWriteItems", lambda r: cancellation(r) if dice.random() < share else None)

    def clear(self):
        self._rules.clear()

    def _intercept(self, model, params, **_):
        self.calls[model.name] += 1
        for operation, answer in list(self._rules):
            if operation in (model.name, "*") and (reply := answer(json.loads(params["body"]))):
                self.injected += 1
                return reply
        return None


class FixedEmbedder:
    """Gives the vectors that it is told to, and one far from them all to any other text."""

    def __init__(self, vectors=None, model="fixed"):
        self.vectors = vectors or {}
        self.model = model
        self.seen = []

    def embed_query(self, text, *, timeout):
        return self.embed_documents([text], timeout=timeout)[0]

    def embed_documents(self, texts, *, timeout):
        self.seen += texts
        return [Embedding(self.model, self.vectors.get(text, (0.0, 0.0, 1.0))) for text in texts]


class DownEmbedder(FixedEmbedder):
    def embed_documents(self, texts, *, timeout):
        raise ProviderFailure("The embedding provider answered 503.")


class DownProvider(DownEmbedder):
    """Stands for the embedder and the extractor."""

    def embed_documents(self, texts, *, timeout):
        self.seen += texts
        return super().embed_documents(texts, timeout=timeout)

    def extract(self, utterance, _):
        return self.embed_documents([utterance.text], timeout=0)


class DownIndex:
    def __getattr__(self, _):
        def fail(*_, **__):
            raise Unavailable("The search index did not answer.")

        return fail
