"""Many clients change one space while its OpenSearch is stopped and started again.

    python -m benchmarks.chaos [--clients 64] [--rounds 3] [--port 9255]

It starts an OpenSearch of its own on that port, and stops it at the end. It fails on any error
that is not retryable, and unless the space ends up holding exactly what was acknowledged.
"""

import argparse
import socket
import subprocess
import sys
import threading
import time
import uuid
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx

from benchmarks.scratch_stack import DevProcess, scratch_stack

SPACE = f"chaos-{uuid.uuid4().hex[:8]}"  # The server keeps the index of an earlier run.
HUB = "Hub"
_SCRIPT = Path(__file__).parent.parent / "infra" / "opensearch.sh"


class Client:
    """Works on an entity of its own and on the hub, and remembers what was acknowledged."""

    def __init__(self, stack: DevProcess, number: int, deadline: float) -> None:
        self.name = f"agent{number}"
        self.facts: set[str] = set()
        self.notes: set[str] = set()
        self.episodes: list[str] = []
        self.ratings = 0
        self.answers: Counter[str] = Counter()
        self.objections: list[str] = []
        self._deadline = deadline
        self._http = httpx.Client(
            base_url=stack.url, headers=stack.http.headers, timeout=120, trust_env=False
        )

    def play(self, round_: int) -> None:
        facts = [{"s": self.name, "p": f"holds{round_}", "o": o} for o in (HUB, "Draft")]
        kept, draft = (
            each["target"]["iri"] for each in self._change("write", facts=facts)["facts"]
        )
        self.facts.add(kept)
        if round_ % 2:
            self._change("withdraw", target=draft)
        else:
            self.facts.add(
                self._change("revise", target=draft, replacement="Final")["target"]["iri"]
            )
        self._change("judge", ratings=[{"target": HUB, "mode": "strengthen"}])
        self.ratings += 1
        note = self._change("remember", content=f"Round {round_} is over.", speaker=self.name)
        self.notes.add(note["notes"][0]["id"])
        self.check_recall()

    def check_recall(self, *, is_settled: bool = False) -> None:
        """Never a retired fact; and every acknowledged one, unless the reply says why not."""
        reply = self._try("recall", {"text": self.name, "limit": 100})
        if reply is None:
            self._expect(not is_settled, "recall still fails")
            return
        found = {each["target"]["iri"] for each in reply["facts"] if each["s"]["name"] == self.name}
        may_lag = not is_settled and "index_lag" in reply.get("degraded", ())
        self._expect(found <= self.facts, "recall served a retired fact")
        self._expect(may_lag or found >= self.facts, "recall lost a fact")

    def _expect(self, holds: bool, objection: str) -> None:
        if not holds:
            self.objections.append(f"{self.name}: {objection}")

    def _change(self, tool: str, **arguments: object) -> Any:
        arguments["requestId"] = uuid.uuid4().hex
        while (reply := self._try(tool, arguments)) is None:
            time.sleep(0.5)
        self.episodes.append(reply["episode"]["iri"])
        return reply

    def _try(self, tool: str, arguments: dict[str, object]) -> Any:
        if time.monotonic() > self._deadline:
            raise TimeoutError("The run took too long. Allow more with --seconds.")
        try:
            reply = self._http.post(f"/v1/spaces/{SPACE}/{tool}", json=arguments).json()
        except httpx.TransportError as error:  # An idle connection may be closed as it is reused.
            self.answers[f"{tool}: {type(error).__name__}"] += 1
            return None
        self.answers["ok" if reply["ok"] else f"{tool}: {reply['reason']}"] += 1
        if not reply["ok"] and not reply["retryable"]:
            raise RuntimeError(f"{tool} failed for good: {reply}")
        return reply if reply["ok"] else None


def opensearch(verb: str, port: int) -> None:
    subprocess.run([_SCRIPT, verb, str(port)], check=True)


@contextmanager
def own_opensearch(port: int) -> Iterator[str]:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            sys.exit(f"Port {port} is in use, and this run stops its server. Give another --port.")
    try:
        opensearch("start", port)
        yield f"http://127.0.0.1:{port}"
    finally:
        opensearch("stop", port)


def play(clients: list[Client], rounds: int, port: int) -> None:
    """OpenSearch stops while the second third of the rounds is under way, and starts after it."""
    finished = threading.Semaphore(0)

    def run(client: Client) -> None:
        played = 0
        try:
            for played in range(1, rounds + 1):
                client.play(played)
                finished.release()
        except BaseException:
            finished.release(rounds - played + 1)
            raise

    with ThreadPoolExecutor(len(clients)) as pool:
        results = pool.map(run, clients)
        for verb in ("stop", "start"):
            for _ in range(len(clients) * rounds // 3):
                finished.acquire()
            opensearch(verb, port)
        list(results)


def pages(stack: DevProcess, tool: str, **arguments: object) -> Iterator[Any]:
    page: dict[str, Any] = {"nextCursor": None}
    while "nextCursor" in page:
        page = stack.call(SPACE, tool, limit=100, cursor=page["nextCursor"], **arguments)
        yield page


def differences(stack: DevProcess, clients: list[Client]) -> Iterator[str]:
    for client in clients:
        [lookup] = stack.call(SPACE, "recall", iris=[client.name], limit=100)["lookups"]
        if sorted(each["target"]["iri"] for each in lookup["facts"]) != sorted(client.facts):
            yield f"{client.name}: its facts are not those that were acknowledged"
        client.check_recall(is_settled=True)
        yield from client.objections
    [hub] = stack.call(SPACE, "recall", iris=[HUB], detail="detailed")["lookups"]
    if hub["node"]["weight"] != sum(client.ratings for client in clients):
        yield f"the hub's weight is {hub['node']['weight']}"
    notes = [note["id"] for page in pages(stack, "list", kind="note") for note in page["items"]]
    if sorted(notes) != sorted(note for client in clients for note in client.notes):
        yield "the notes are not those that were acknowledged"
    audited = [
        episode["id"]
        for page in pages(stack, "audit")
        for episode in page["episodes"]
        if episode["tool"] in ("write", "revise", "withdraw", "judge", "remember")
    ]
    if sorted(audited) != sorted(episode for client in clients for episode in client.episodes):
        yield "the audit's episodes are not those that were acknowledged"
    if failed := stack.call(SPACE, "list", kind="job", status="failed")["items"]:
        yield f"jobs have failed: {Counter(job['reason'] for job in failed)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--rounds", type=int, default=3, choices=range(3, 51), metavar="3-50")
    parser.add_argument("--port", type=int, default=9255)
    parser.add_argument("--seconds", type=int, default=1200, help="when clients give up")
    options = parser.parse_args()
    with own_opensearch(options.port) as url, scratch_stack(["--opensearch", url]) as stack:
        deadline = time.monotonic() + options.seconds
        clients = [Client(stack, number, deadline) for number in range(options.clients)]
        play(clients, options.rounds, options.port)
        answers = sum((client.answers for client in clients), Counter[str]())
        print(f"{answers.total():,} requests: {dict(answers)}", flush=True)
        stack.settle(SPACE)
        found = list(differences(stack, clients))
    if "recall: connect_failed" not in answers:
        found.append("no client met the outage: raise --rounds")
    if found:
        sys.exit("\n".join(found))
    changes = sum(len(client.episodes) for client in clients)
    print(f"The space holds exactly the {changes:,} acknowledged changes.")


if __name__ == "__main__":
    main()
