"""An OpenAI-compatible server on loopback, which answers as a test tells it to."""

import json
from contextlib import contextmanager

from mindcairn.adapters.openai.endpoint import Endpoint
from tests.support.opensearch import serving


@contextmanager
def provider(respond):
    with serving(respond) as server:
        server.endpoint = Endpoint(f"{server.url}/v1", lambda: "test-key")
        yield server


def completion(content, *, finish_reason="stop", refusal=None):
    text = content if content is None or isinstance(content, str) else json.dumps(content)
    message = {"role": "assistant", "content": text, "refusal": refusal}
    return 200, {"choices": [{"index": 0, "finish_reason": finish_reason, "message": message}]}
