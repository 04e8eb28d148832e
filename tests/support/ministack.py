"""MiniStack: a second emulator of DynamoDB, which shares no code with moto."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import boto3
import pytest

from mindcairn.adapters import aws
from mindcairn.local.template import Template

PROGRAM = os.environ.get("MINDCAIRN_TEST_MINISTACK")
_DEFINITION = ("AttributeDefinitions", "BillingMode", "GlobalSecondaryIndexes", "KeySchema")


@contextmanager
def ministack_client(folder):
    """A client of a new MiniStack on loopback, which holds the template's table."""
    if not PROGRAM:
        pytest.skip("To test on MiniStack too, run `make test-ministack`")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    environment = {
        "BIND_HOST": "127.0.0.1",
        "GATEWAY_PORT": str(port),
        "SFTP_ENABLED": "0",
        "IOT_MTLS_ENABLED": "0",
        "DOCKER_HOST": f"unix://{folder}/no-docker.sock",
        "AWS_EC2_METADATA_DISABLED": "true",
        "TMPDIR": str(folder),
    }
    with subprocess.Popen([PROGRAM], cwd=folder, env=environment) as process:
        try:
            _await_port(process, port)
            session = boto3.Session("dummy", "dummy", region_name="us-east-1")
            url = f"http://127.0.0.1:{port}"
            client = session.client("dynamodb", endpoint_url=url, config=aws.CLIENT_CONFIG)
            [(name, table)] = Template().resources("AWS::DynamoDB::Table").items()
            client.create_table(TableName=name, **{each: table[each] for each in _DEFINITION})
            yield client
        finally:
            process.kill()


def _await_port(process, port):
    deadline = time.monotonic() + 60
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.1)
    pytest.fail("MiniStack did not start.")
