"""`--stack`, with CloudFormation and Lambda played by a server on loopback."""

import json
import os
from unittest.mock import patch
from urllib.parse import parse_qs

import pytest
from typer.testing import CliRunner

from mindcairn import wiring
from mindcairn.cli.main import app as cli
from mindcairn.cli.operator import connect, stack_url
from mindcairn.domain.errors import Forbidden, InvalidInput, NotFound, Unauthenticated
from tests.support.cloudformation import Deployment
from tests.support.opensearch import serving

URL = "https://memory.example.com"


def described(status, outputs):
    members = "".join(
        f"<member><OutputKey>{key}</OutputKey><OutputValue>{value}</OutputValue></member>"
        for key, value in outputs.items()
    )
    stack = f"<member><StackStatus>{status}</StackStatus><Outputs>{members}</Outputs></member>"
    result = f"<DescribeStacksResult><Stacks>{stack}</Stacks></DescribeStacksResult>"
    return 200, f"<DescribeStacksResponse>{result}</DescribeStacksResponse>".encode()


def refusal(status, code):
    error = f"<Error><Code>{code}</Code><Message>No.</Message></Error>"
    return status, f"<ErrorResponse>{error}</ErrorResponse>".encode()


@pytest.fixture
def account(service, stack, monkeypatch):
    """Its stack `prod` has the template's outputs and variables, and the emulator's table."""
    deployment = Deployment(PublicUrl=URL)
    declared = deployment.document["Outputs"].items()
    outputs = {k: deployment.resolve(v["Value"]) for k, v in declared if "Condition" not in v}
    variables = deployment.environment("worker") | stack.variables
    stacks = {
        "prod": described("CREATE_COMPLETE", outputs),
        "unfinished": described("CREATE_IN_PROGRESS", {}),
        "private": refusal(403, "AccessDenied"),
    }

    def respond(request):
        if request.path.endswith("/functions/WorkerFunction/configuration"):
            return 200, {"Environment": {"Variables": variables}}
        [name] = parse_qs(request.body.decode())["StackName"]
        return stacks.get(name, refusal(400, "ValidationError"))

    # Not cached, so that other tests keep the app that they share.
    monkeypatch.setattr(wiring, "app", lambda: wiring.build(wiring.Config()))
    with serving(respond) as server, patch.dict(os.environ):
        os.environ["AWS_ENDPOINT_URL_CLOUDFORMATION"] = server.url
        os.environ["AWS_ENDPOINT_URL_LAMBDA"] = server.url
        yield server


def test_a_tenant_made_on_a_stack_can_use_it(account, service):
    os.environ["MINDCAIRN_TABLE"] = "left-over"
    result = CliRunner().invoke(cli, ["tenant", "create", "deployed", "--stack", "prod", "--json"])
    key = json.loads(result.stdout)["key"]
    assert service.send("GET", "/v1/tenant", key=key).json["id"] == "deployed"


def test_a_tenant_that_revoked_its_last_key_can_be_let_back_in(account, memory):
    [only] = memory.ask("GET", "/v1/keys")["keys"]
    memory.ask("DELETE", f"/v1/keys/{only['id']}")
    result = CliRunner().invoke(cli, ["tenant", "key", memory.tenant, "--stack", "prod", "--json"])
    memory.key = json.loads(result.stdout)["key"]
    assert memory.ask("GET", "/v1/tenant")["id"] == memory.tenant
    assert CliRunner().invoke(cli, ["tenant", "key", "nobody", "--stack", "prod"]).exit_code


def test_what_the_stack_leaves_blank_is_not_taken_from_the_shell(account):
    assert os.environ["MINDCAIRN_EMBEDDING_URL"]
    assert connect("prod", None).embedder is None


def test_the_url_is_asked_for_in_the_users_region(account):
    os.environ["AWS_REGION"] = "eu-west-1"
    assert stack_url("prod") == URL
    assert "/eu-west-1/cloudformation/" in account.requests[0].headers["authorization"]


@pytest.mark.parametrize(
    ("name", "unset", "error", "words"),
    [
        ("missing", "", NotFound, "no stack missing in us-east-1"),
        ("unfinished", "", NotFound, "CREATE_IN_PROGRESS"),
        ("private", "", Forbidden, "AccessDenied"),
        ("", "", InvalidInput, "either --stack"),
        ("prod", "AWS_DEFAULT_REGION", InvalidInput, "AWS_REGION"),
        ("prod", "AWS_ACCESS_KEY_ID", Unauthenticated, "AWS_PROFILE"),
    ],
)
def test_a_failure_names_its_mend(account, name, unset, error, words):
    assert os.environ["AWS_EC2_METADATA_DISABLED"] == "true"
    os.environ.pop(unset, None)
    with pytest.raises(error, match=words):
        connect(name, None)
