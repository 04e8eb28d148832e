"""An HTTP server on loopback that answers as it is told to, and keeps what it was sent."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def loopback_server(answer):
    """`answer(body)` gives a status and a body, or None to hang up."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            server.requests.append((self.path, self.headers, body))
            if reply := answer(body):
                with suppress(ConnectionError):
                    self.send_response_only(reply[0])
                    self.send_header("Content-Type", "application/json")
                    self.end_headers()
                    self.wfile.write(reply[1])

        do_GET = do_PUT = do_HEAD = do_CONNECT = do_POST  # noqa: N815

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}", []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
