"""Runs a built function under Lambda's own runtime client, with no site-packages."""

import json
import subprocess
import threading
import time
from collections.abc import Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.scratch_stack import resident_megabytes


class Invocation(NamedTuple):
    reply: Any
    seconds: float
    """From the start of the process to its reply."""
    peak_megabytes: float


def invoke(
    python: Path, folder: Path, handler: str, environment: Mapping[str, str], event: object
) -> Invocation:
    """Starts the function cold, and serves it one event over the Runtime API."""
    events = [event]
    replies: list[tuple[str, Invocation]] = []

    class RuntimeApi(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if events:
                body = json.dumps(events.pop()).encode()
                self.send_response_only(200)
                self.send_header("Lambda-Runtime-Aws-Request-Id", "sample")
                self.send_header("Lambda-Runtime-Deadline-Ms", f"{(time.time() + 120) * 1000:.0f}")
                self.send_header("Lambda-Runtime-Invoked-Function-Arn", "local")
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

        def do_POST(self) -> None:
            reply = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            seconds, peak = time.perf_counter() - began, resident_megabytes(process.pid).peak
            replies.append((self.path, Invocation(reply, seconds, peak)))
            self.send_response_only(202)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), RuntimeApi) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        variables = {**environment, "AWS_LAMBDA_RUNTIME_API": f"127.0.0.1:{server.server_port}"}
        command = [str(python), "-S", "-m", "awslambdaric", handler]
        began = time.perf_counter()
        with subprocess.Popen(
            command, cwd=folder, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        ) as process:
            try:
                output, _ = process.communicate(timeout=120)  # It ends when refused a second event.
            finally:
                process.kill()
                server.shutdown()
    if [path.rpartition("/")[2] for path, _ in replies] != ["response"]:
        raise RuntimeError(f"The function gave no reply: {replies}\n{output.decode()}")
    return replies[0][1]
