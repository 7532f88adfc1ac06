"""A news site on loopback, and the documents that it serves."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.sax.saxutils import escape

STORY = [
    "A strike by three thousand dockers halted traffic in Rotterdam on Friday, leaving ships at anchor.",
    "The union said that the strike would last until the company guaranteed the nine hundred jobs at risk.",
    "Marijke Oosterwal, who runs the terminals, said that each day would cost customers forty million euros.",
]
PAGE = f"""<!DOCTYPE html>
<html><head><title>Dockers strike</title><meta property="og:site_name" content="Saltmarsh Gazette">
<meta property="article:published_time" content="2026-03-06T07:20:00+01:00">
<link rel="canonical" href="https://gazette.example/strike"></head>
<body><nav><a href="/">Home</a> <a href="/sport">Sport</a></nav>
<article><h1>Dockers strike</h1>{"".join(f"<p>{paragraph}</p>" for paragraph in STORY)}</article>
<footer>Subscribe today</footer></body></html>"""


def item(guid, *, link="", text=None):
    """With a link it is a teaser, and without one it is the whole story."""
    description = text or ("Dockers walked out…" if link else " ".join(STORY))
    return (
        f'<item><guid isPermaLink="false">urn:{guid}</guid><title>Story {guid}</title>'
        f"<link>{escape(link)}</link><description>{escape(description)}</description></item>"
    )


def rss(*items):
    channel = f"<channel><title>Gazette</title>{''.join(items)}</channel>"
    return f'<?xml version="1.0"?><rss version="2.0">{channel}</rss>'


@dataclass
class Request:
    path: str
    headers: object
    time: float


class Site(ThreadingHTTPServer):
    """`pages` maps a path to a body, to (status, headers, body), or to a function of the request handler."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.pages = {}
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def asked(self, path):
        return [request for request in self.requests if request.path == path]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(Request(self.path, self.headers, time.monotonic()))
        page = self.server.pages.get(self.path, (404, {}, ""))
        with suppress(ConnectionError):
            if page := page(self) if callable(page) else page:
                status, headers, body = page if isinstance(page, tuple) else (200, {}, page)
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body.encode() if isinstance(body, str) else body)

    do_CONNECT = do_GET  # noqa: N815

    def log_message(self, *_):
        pass
