"""`mindcairn doctor`. Its checks use only what any client can, so they suit any deployment."""

import secrets
import time
from collections.abc import Callable, Iterator
from typing import Annotated, Any, Literal, NamedTuple

import httpx
import typer

from mindcairn.cli import terminal
from mindcairn.cli.connection import Data, Json, Key, Url
from mindcairn.client.settings import Connection, resolve
from mindcairn.domain.access import check_space_id
from mindcairn.domain.urls import RESOURCE_METADATA, discovery_urls, is_loopback, is_secure

_FACT = {"s": "Orion", "p": "uses", "o": "Redis"}
_NOTE = "Orion depends on Kafka."
_MCP_VERSION = "2025-11-25"
_POLL_SECONDS = 0.25

_COLOURS = {"ok": "green", "warn": "yellow", "skip": "yellow", "FAIL": "red"}


class CheckResult(NamedTuple):
    verdict: Literal["ok", "warn", "skip", "FAIL"]
    detail: str
    fix: str = ""


class Fault(Exception):
    """A check has failed. Without a fix of its own, the check's usual one is given."""

    def __init__(self, detail: str, fix: str = "", status: int | None = None) -> None:
        self.detail, self.fix, self.status = detail, fix, status


class Check(NamedTuple):
    run: Callable[[], CheckResult]
    needs: str | None
    fix: str


def examine(
    connection: Connection, space: str, patience: float
) -> Iterator[tuple[str, CheckResult]]:
    with httpx.Client(timeout=30, trust_env=not is_loopback(connection.url)) as http:
        passed: set[str | None] = {None}
        for name, check in _checks(_Checks(http, connection, space, patience)).items():
            if check.needs in passed:
                finding = _run(check)
            else:
                finding = CheckResult("skip", f"It needs {check.needs}.")
            if finding.verdict in ("ok", "warn"):
                passed.add(name)
            yield name, finding


def _run(check: Check) -> CheckResult:
    try:
        return check.run()
    except Fault as fault:
        return CheckResult("FAIL", fault.detail, fault.fix or check.fix)
    except (LookupError, TypeError, AttributeError):
        return CheckResult("FAIL", "The reply is not in the shape that Mindcairn gives.", check.fix)


def _checks(checks: "_Checks") -> dict[str, Check]:
    return {
        "reach": Check(
            checks.reach,
            None,
            "Use the service's URL, with no path. Locally, start `mindcairn dev`.",
        ),
        "auth": Check(
            checks.auth,
            "reach",
            "Use a live key of an enabled tenant; `mindcairn tenant create` prints a first one.",
        ),
        "write": Check(
            checks.write,
            "auth",
            "Look in the api function's log, and check that its role may write to the table.",
        ),
        "index": Check(
            checks.index,
            "write",
            "Check that the indexer's stream trigger is enabled, and that OpenSearch is up, 3.2 or "
            "later, and admits the indexer's role. The indexer's log says what failed.",
        ),
        "search": Check(
            checks.search,
            "write",
            "Check that OpenSearch is up and admits the api function's role.",
        ),
        "queue": Check(
            checks.queue,
            "write",
            "Check that the worker's queue trigger is enabled, then its log and dead-letter queue.",
        ),
        "mcp": Check(
            checks.mcp,
            "write",
            "Check that /mcp is routed to the mcp function, and look in that function's log.",
        ),
        "oauth": Check(
            checks.oauth,
            "reach",
            "Set MINDCAIRN_OAUTH_ISSUER to the issuer's exact URL, and check that it is up.",
        ),
        "cleanup": Check(checks.cleanup, "write", "Erase the scratch space with an admin key."),
    }


class _Checks:
    def __init__(
        self, http: httpx.Client, connection: Connection, space: str, patience: float
    ) -> None:
        self._http = http
        self._url = connection.url
        self._bearer = {"Authorization": f"Bearer {connection.key}"}
        self._space = space
        self._patience = patience
        self._note: str | None = None

    def reach(self) -> CheckResult:
        health = self._public(f"{self._url}/health")
        return CheckResult("ok", f"Mindcairn {health['version']} answers.")

    def auth(self) -> CheckResult:
        self._request("GET", "/v1/spaces")
        if (status := self._send("GET", f"{self._url}/v1/spaces").status_code) != 401:
            fix = "Look for a proxy or an authorizer in front of the service."
            raise Fault(f"A request with no key got {status}, not 401.", fix)
        return CheckResult("ok", "The key gets in, and a request without one does not.")

    def write(self) -> CheckResult:
        if self._tool("write", facts=[_FACT]).get("applied") is False:
            fix = "Use a writer's key, and a --prefix whose spaces do not enforce governance."
            raise Fault("The write became a proposal.", fix)
        _expect_fact(self._tool("recall", iris=[_FACT["s"]])["lookups"][0], "A lookup")
        return CheckResult("ok", "A fact was written and read back.")

    def index(self) -> CheckResult:
        self._wait("The indexer", lambda: self._status()["pending"] == 0)
        if not self._status()["counts"].get("facts"):
            raise Fault("Nothing is pending, but the index does not show the fact.")
        return CheckResult("ok", "The fact is in the index.")

    def search(self) -> CheckResult:
        _expect_fact(self._tool("recall", text=_FACT["o"]), "Keyword search")
        if "embeddings" in self._tool("recall_semantic", text=_FACT["o"]).get("degraded", ()):
            for job in self._tool("list", kind="job", status="failed")["items"]:
                fix = "Do as it says, then run `mindcairn retry` in each space."
                raise Fault(job["reason"], fix)
            fix = "To search by meaning, set ModelProvider, or check the provider's URL and key."
            return CheckResult("warn", "Search works, but by keyword only.", fix)
        return CheckResult("ok", "Search finds the fact, and the embedding provider answers.")

    def queue(self) -> CheckResult:
        self._note = self._tool("remember", content=_NOTE)["notes"][0]["id"]
        self._wait("The worker", lambda: self._tool("get", id=self._note)["status"] != "pending")
        if (note := self._tool("get", id=self._note))["status"] != "processed":
            fix = "Check the extraction provider and its model, and the worker's log."
            raise Fault(f"The note's job failed: {note.get('reason')}", fix)
        if warnings := self._status().get("warnings"):
            return CheckResult("warn", "The worker processed a note.", " ".join(warnings))
        return CheckResult("ok", "The worker processed a note.")

    def mcp(self) -> CheckResult:
        client = {"name": "mindcairn doctor", "version": "1"}
        self._rpc("initialize", protocolVersion=_MCP_VERSION, capabilities={}, clientInfo=client)
        tools = self._rpc("tools/list")["tools"]
        arguments = {"space": self._space, "iris": [_FACT["s"]]}
        reply = self._rpc("tools/call", name="recall", arguments=arguments)["structuredContent"]
        if not reply["ok"]:
            raise Fault(f"A tool call failed: {reply['message']}")
        _expect_fact(reply["lookups"][0], "A tool call")
        return CheckResult("ok", f"It lists {len(tools)} tools, and a call finds the fact.")

    def oauth(self) -> CheckResult:
        address = self._url + RESOURCE_METADATA
        challenge = self._send("POST", f"{self._url}/mcp").headers.get("www-authenticate", "")
        if not self._is_served(address) and "resource_metadata" not in challenge:
            return CheckResult("skip", "No issuer is set, so only API keys get in.")
        for metadata in map(self._public, (address, f"{address}/mcp")):
            if metadata["resource"] != f"{self._url}/mcp":
                fix = "Set MINDCAIRN_PUBLIC_URL to the URL that clients use, and use that one here."
                raise Fault(f"The service calls itself {metadata['resource']}.", fix)
        self._check_issuer(issuer := metadata["authorization_servers"][0])
        if "resource_metadata" not in challenge:
            fix = "None, unless a client ignores the well-known paths: give that one an API key."
            return CheckResult("warn", "A 401 arrives without its WWW-Authenticate header.", fix)
        return CheckResult("ok", f"Clients are sent to {issuer}, which has PKCE and signing keys.")

    def cleanup(self) -> CheckResult:
        try:
            self._tool("erase", space=True)
        except Fault as fault:
            if fault.status not in (403, 404):
                raise
        else:
            return CheckResult("ok", "The scratch space is being erased.")
        if self._note:
            self._tool("forget", id=self._note)
        self._tool("withdraw", subject={"name": _FACT["s"]})
        return CheckResult("ok", "What was written is withdrawn. The space and its history remain.")

    def _check_issuer(self, issuer: str) -> None:
        openid, oauth = discovery_urls(issuer)
        metadata = self._public(openid if self._is_served(openid) else oauth)
        if metadata["issuer"] != issuer:
            raise Fault(f"The issuer calls itself {metadata['issuer']}, not {issuer}.")
        if not (is_secure(metadata["jwks_uri"]) and self._public(metadata["jwks_uri"])["keys"]):
            raise Fault("The issuer publishes no signing keys over https.", "Fix the issuer.")
        if "S256" not in metadata.get("code_challenge_methods_supported", ()):
            fix = "Have it list S256 in code_challenge_methods_supported, or use another issuer."
            raise Fault("The issuer does not advertise PKCE, so MCP clients will stop.", fix)

    def _wait(self, who: str, is_done: Callable[[], bool]) -> None:
        deadline = time.monotonic() + self._patience
        while not is_done():
            if time.monotonic() > deadline:
                for waiting in self._status().get("waiting", ()):
                    raise Fault(waiting["reason"], "The work goes on by itself once that is fixed.")
                raise Fault(f"{who} had not finished after {self._patience:g} seconds.")
            time.sleep(_POLL_SECONDS)

    def _status(self) -> Any:
        return self._request("GET", f"/v1/spaces/{self._space}")

    def _tool(self, name: str, /, **arguments: object) -> Any:
        return self._request("POST", f"/v1/spaces/{self._space}/{name}", arguments)

    def _rpc(self, method: str, /, **params: object) -> Any:
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        accepted = "application/json, text/event-stream"
        headers = {"Accept": accepted, "MCP-Protocol-Version": _MCP_VERSION}
        reply = self._request("POST", "/mcp", message, headers)
        if "error" in reply:
            raise Fault(f"{method} failed: {reply['error']['message']}")
        return reply["result"]

    def _request(
        self, method: str, path: str, body: object = None, headers: dict[str, str] | None = None
    ) -> Any:
        sent = self._bearer | (headers or {})
        response = self._send(method, self._url + path, json=body, headers=sent)
        if response.status_code == 403 and path.startswith("/v1/spaces/"):
            fix = "Use a key that may write there, or pass a --prefix that this key's grants cover."
            raise Fault(_error_message(response), fix, 403)
        return _content(response)

    def _public(self, url: str) -> Any:
        return _content(self._send("GET", url))

    def _is_served(self, url: str) -> bool:
        return self._send("GET", url).status_code != 404

    def _send(self, method: str, url: str, **options: Any) -> httpx.Response:
        deadline = time.monotonic() + self._patience
        while True:
            try:
                response = self._http.request(method, url, **options)
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                raise Fault(f"{url} did not answer: {error or type(error).__name__}.") from None
            if response.status_code != 429 or time.monotonic() > deadline:
                return response
            time.sleep(1)


def _content(response: httpx.Response) -> Any:
    try:
        if response.status_code == 200:
            return response.json()
    except ValueError:
        raise Fault(f"{response.url} did not answer in JSON.") from None
    fix = "Raise the rate limit or the stage's throttle." if response.status_code == 429 else ""
    raise Fault(_error_message(response), fix, response.status_code)


def _error_message(response: httpx.Response) -> str:
    try:
        message = response.json()["message"]
    except (ValueError, LookupError, TypeError):
        message = response.reason_phrase
    request_id = response.headers.get("x-request-id")
    trace = f" (request {request_id})" if request_id else ""
    return f"{response.url.path} answered {response.status_code}: {message}{trace}"


def _expect_fact(reply: Any, what: str) -> None:
    if not any(fact["o"].get("name") == _FACT["o"] for fact in reply["facts"]):
        raise Fault(f"{what} did not find the fact that was just written.")


def doctor(
    url: Url = None,
    key: Key = None,
    data: Data = None,
    prefix: Annotated[str, typer.Option(help="How the scratch space's id begins.")] = "doctor-",
    wait: Annotated[float, typer.Option(min=0, help="Seconds to allow background work.")] = 300,
    as_json: Json = False,
) -> None:
    """Check a service from end to end, in a scratch space, and say how to fix what fails."""
    connection = resolve(url, key, data)
    space = check_space_id(prefix + secrets.token_hex(6))
    if not as_json:
        terminal.say(f"Checking {connection.url} in the space {space}")
        terminal.say()
    findings = {}
    for check, finding in examine(connection, space, wait):
        findings[check] = finding
        if not as_json:  # As each comes, since one may wait for minutes.
            _show(check, finding)
    is_healthy = all(each.verdict != "FAIL" for each in findings.values())
    if as_json:
        checks = {check: each._asdict() for check, each in findings.items()}
        terminal.print_json({"ok": is_healthy, "checks": checks})
    raise typer.Exit(0 if is_healthy else 1)


def _show(check: str, finding: CheckResult) -> None:
    verdict = terminal.line(f"{finding.verdict:<5}", _COLOURS[finding.verdict])
    terminal.say(verdict, f" {check:<8} {finding.detail}")
    if finding.fix:
        terminal.say(f"{'':<15}Fix: {finding.fix}")
