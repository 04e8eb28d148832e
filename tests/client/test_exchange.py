import json
import subprocess
import sys

import pytest

from mindcairn.client import Forbidden, InvalidInput, Mindcairn, NotFound, Unauthenticated
from tests.edge.serving import listening
from tests.support.service import fact, objects


def test_importing_the_sdk_loads_no_server_code():
    code = "import sys, json, mindcairn.client; print(json.dumps([*sys.modules]))"
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", code]))
    ours = {name.split(".")[1] for name in loaded if name.startswith("mindcairn.")}
    assert ours == {"client"}
    assert not {"boto3", "pydantic", "starlette", "mcp", "openai", "moto"} & {*loaded}


def test_calls_and_typed_errors(memory):
    with listening(memory.service.stack.gateway) as url:
        client = Mindcairn(url, memory.key, "auth0|ana")
        client.call("write", facts=[fact("Orion", "uses", "Redis")])
        assert objects(client.call("recall", text="Orion")) == ["Redis"]
        assert client.request("GET", "/v1/keys", {"limit": 1, "cursor": None})["keys"]
        with pytest.raises(InvalidInput, match="facts"):
            client.call("write")
        with pytest.raises(NotFound):
            client.request("GET", "/v1/spaces/none")
        with pytest.raises(Forbidden):
            Mindcairn(url, memory.as_role("reader").key).request("GET", "/v1/keys")
        with pytest.raises(Unauthenticated):
            Mindcairn(url, "wrong").call("recall", text="Orion")
