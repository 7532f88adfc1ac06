"""Stands in front of the real search server, and fails on cue."""

import http.client
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.waiting import wait_until

_TOO_MANY = json.dumps(
    {"error": {"type": "es_rejected_execution_exception", "reason": "queue is full"}}
).encode()


class FaultyProxy(ThreadingHTTPServer):
    """`fault` is `None`, `unreachable`, `overloaded` (429) or `hang`. A body over `limit` gets a 413."""

    block_on_close = False

    def __init__(self, target_url):
        super().__init__(("127.0.0.1", 0), _Forwarder)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.target = urlsplit(target_url).netloc
        self.fault = None
        self.limit = float("inf")
        self.n_failed = 0

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.fault = None
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A killed worker and a stopped server both just drop the connection."""


class _Forwarder(BaseHTTPRequestHandler):
    def _forward(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        if fault := self.server.fault:
            self.server.n_failed += 1
            if fault == "overloaded":
                self._answer(429, _TOO_MANY)
            wait_until(lambda: self.server.fault != "hang", "the hang to end", timeout=900)
            return
        if len(body) > self.server.limit:
            self._answer(413, b"{}")
            return
        connection = http.client.HTTPConnection(self.server.target)
        try:
            connection.request(self.command, self.path, body, dict(self.headers))
            answer = connection.getresponse()
            self._answer(answer.status, answer.read())
        finally:
            connection.close()

    do_GET = do_POST = do_PUT = do_DELETE = _forward  # noqa: N815

    def _answer(self, status, body):
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
