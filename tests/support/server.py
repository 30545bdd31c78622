"""An HTTP server on the loopback address, for webhooks and billing APIs."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qs, urlparse


@contextmanager
def serving(answer):
    """`answer` takes a request and returns a status and a body. Yields the server's URL and what it has received."""
    received = []

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            url, body = urlparse(self.path), self.rfile.read(int(self.headers.get("content-length", 0)))
            received.append(SimpleNamespace(path=url.path, query=parse_qs(url.query), headers=self.headers, body=body))
            status, reply = answer(received[-1])
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.send_header("retry-after", "0")
            self.end_headers()
            self.wfile.write((reply if isinstance(reply, str) else json.dumps(reply)).encode())

        do_GET = do_POST = respond  # noqa: N815

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", received
        finally:
            server.shutdown()
