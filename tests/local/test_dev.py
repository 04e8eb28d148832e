"""`mindcairn dev` as a user meets it: what it prints, and how it stops and starts again."""

import asyncio
import json
import signal
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from threading import Semaphore

import httpx
import pytest

from benchmarks.scratch_stack import COMMAND, polls
from tests.support.dev import user_environment
from tests.support.loopback import loopback_server
from tests.support.service import fact, literal, objects


def printed(dev, start):
    [line] = [each for each in dev.output.splitlines() if each.strip().startswith(start)]
    return line


def test_the_printed_curl_line_works_when_pasted(dev):
    pasted = subprocess.run(printed(dev, "curl"), shell=True, capture_output=True, check=True)
    assert json.loads(pasted.stdout)["ok"]
    assert "Redis" in objects(dev.call("default", "recall", text="orion"))
    assert (printed(dev, "URL").split()[1], printed(dev, "Key").split()[1]) == (dev.url, dev.key)
    assert stat.S_IMODE((dev.data / "connection.json").stat().st_mode) == 0o600


@pytest.mark.parametrize(("mode", "version"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
def test_the_official_client_remembers_through_the_printed_mcp_entry(dev, mode, version):
    import httpx2
    from mcp import Client
    from mcp.client.streamable_http import streamable_http_client

    entry = json.loads(printed(dev, '{"mcpServers"'))["mcpServers"]["mindcairn"]
    space = f"mcp-{mode}"

    async def converse(client):
        async def call(tool, **arguments):
            result = await client.call_tool(tool, {"space": space, **arguments})
            assert not result.is_error, result
            return result.structured_content

        assert client.protocol_version == version
        assert {"write", "recall"} <= {tool.name for tool in (await client.list_tools()).tools}
        facts = [fact("Maria", "doctor", "Okafor"), fact("Invoice", "due", literal("Friday"))]
        await call("write", facts=facts)
        [found] = (await call("recall", text="doctors"))["facts"]
        dev.settle(space)
        assert objects(await call("recall_semantic", text="physician", limit=1)) == ["Okafor"]
        await call("revise", target=found["target"], replacement="Lindqvist", reason="moved")
        assert objects(await call("recall", text="doctor")) == ["Lindqvist"]
        history = await call("recall", history="Maria")
        assert objects(history) == ["Lindqvist", "Okafor"]
        assert history["revisions"][0]["supersedes"]["reason"] == "moved"
        assert (await client.call_tool("recall", {})).is_error

    async def connect():
        async with (
            httpx2.AsyncClient(headers=entry["headers"], trust_env=False) as http,
            Client(streamable_http_client(entry["url"], http_client=http), mode=mode) as client,
        ):
            await converse(client)

    asyncio.run(connect())
    assert dev.http.get("/v1/keys", headers=entry["headers"]).status_code == 403


def run(*arguments):
    command = [COMMAND, *map(str, arguments)]
    environment = user_environment()
    return subprocess.run(command, capture_output=True, text=True, env=environment, timeout=120)


def test_a_second_dev_says_what_is_taken_and_harms_nothing(dev, tmp_path):
    connection = (dev.data / "connection.json").read_bytes()
    port = httpx.URL(dev.url).port
    for flags, said in [
        (["--port", 0, "--data", dev.data], f"Another `mindcairn dev` is using {dev.data}."),
        (["--port", port, "--data", tmp_path / "other"], f"Cannot listen on port {port}"),
    ]:
        second = run("dev", *flags)
        assert (second.returncode, second.stderr.count("\n")) == (1, 1)
        assert said in second.stderr
    assert (dev.data / "connection.json").read_bytes() == connection
    assert not (tmp_path / "other").exists()
    assert not dev.call("second", "write", facts=[fact("Still", "is", "Here")])["noop"]


def test_a_tenant_is_made_beside_a_running_stack(dev):
    made = json.loads(run("tenant", "create", "south", "--data", dev.data, "--json").stdout)
    reply = dev.http.get("/v1/tenant", headers={"Authorization": f"Bearer {made['key']}"})
    assert reply.json()["id"] == made["tenant"] == "south"


def test_every_acknowledged_write_survives_kill_9(start_dev):
    first, acknowledged, progress = start_dev(), [], Semaphore(0)

    def keep_writing(writer):
        with suppress(httpx.TransportError):
            for number in count():
                value = literal(f"{writer}n{number}")
                first.call("load", "write", facts=[fact(s, "logs", value) for s in ("In", "Out")])
                acknowledged.append(value["value"])
                progress.release()

    with ThreadPoolExecutor(4) as pool:
        writers = pool.map(keep_writing, "abcd")
        is_under_load = all(progress.acquire(timeout=60) for _ in range(12))
        first.process.kill()
        list(writers)
    first.process.wait()
    assert is_under_load

    second = start_dev()
    assert second.key == first.key
    lookups = second.call("load", "recall", iris=["In", "Out"], limit=100)["lookups"]
    one, other = (sorted(objects(each)) for each in lookups)
    assert set(acknowledged) <= set(one)
    assert one == other, "a write is whole or absent"
    second.settle("load")
    assert second.ask("GET", "/v1/spaces/load")["counts"]["facts"] == 2 * len(one)
    assert objects(second.call("load", "recall", text=acknowledged[-1])) == [acknowledged[-1]] * 2
    second.process.send_signal(signal.SIGINT)
    assert (second.process.wait(), "Traceback" in second.output) == (0, False)


def test_an_index_that_is_lost_is_rebuilt_from_the_table(start_dev):
    first = start_dev()
    first.call("s", "write", facts=[fact("Orion", "uses", "Redis")])
    first.settle("s")
    assert "rebuilt" not in first.output
    first.close()
    for path in first.data.glob("index.sqlite*"):
        path.unlink()

    second = start_dev()
    for _ in polls("the index to be rebuilt"):
        if found := objects(second.call("s", "recall", text="Orion")):
            break
    assert found == ["Redis"]
    assert "rebuilt" in second.output


def test_it_keeps_to_itself_whatever_the_environment_holds(start_dev, tmp_path):
    """Every setting that could lead elsewhere leads to a decoy; and the model cannot be had."""
    with loopback_server(lambda _: (404, b"{}")) as decoy:
        config = tmp_path / "config"
        config.write_text(f"[profile real]\nendpoint_url = {decoy.url}\n")
        elsewhere = [
            *(f"AWS_ENDPOINT_URL{service}" for service in ("", "_DYNAMODB", "_SQS", "_STS")),
            *("AWS_EC2_METADATA_SERVICE_ENDPOINT", "AWS_CONTAINER_CREDENTIALS_FULL_URI"),
            *("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"),
            *("MINDCAIRN_QUEUE_URL", "MINDCAIRN_SEARCH_URL"),
        ]
        variables = dict.fromkeys(elsewhere, decoy.url) | {
            "no_proxy": "",
            "NO_PROXY": "",
            "AWS_PROFILE": "real",
            "AWS_CONFIG_FILE": str(config),
            "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS": "true",
            "MINDCAIRN_TABLE": "production",
            "HF_HUB_CACHE": str(tmp_path / "no-models"),
            "HF_HUB_OFFLINE": "1",
        }
        dev = start_dev(variables=variables)
        dev.call("default", "write", facts=[fact("Orion", "uses", "Redis")])
        dev.settle("default")
        for _ in range(2):
            reply = dev.call("default", "recall_semantic", text="orion")
            assert (objects(reply), reply["degraded"]) == (["Redis"], ["embeddings"])
        assert decoy.requests == []
    assert dev.output.count("keyword only") == 1
