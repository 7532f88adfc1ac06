"""The proxy is a site on loopback that answers by itself, and no name is looked up."""

import os
import select
import socket
import ssl
import subprocess
import sys
from base64 import b64encode

import pytest
import trustme

from schemas.errors import NewsrankError
from streamer.settings.base import Settings
from streamer.sources.feeds import reach
from streamer.wiring.inputs import open_inputs
from tests.programs import ROOT
from tests.sites import PAGE, STORY, Site, item, rss

FEED = "http://gazette.example/feed"
TEASER = "Dockers walked out…"


@pytest.fixture
def proxy(other_site, monkeypatch):
    async def look_up(host):
        return ["127.0.0.1"] if host in ("127.0.0.1", "inside.example") else []

    monkeypatch.setattr(reach, "look_up", look_up)
    monkeypatch.setenv("HTTPS_PROXY", other_site.url.replace("//", "//ada:hunter2@"))
    return other_site


def test_feeds_and_their_pages_come_through_the_proxy(proxy):
    proxy.pages |= {FEED: rss(item("a", link="http://other.example/a")), "http://other.example/a": PAGE}
    [record] = open_inputs([FEED], Settings())
    assert record.article.text == "\n\n".join(STORY)
    assert proxy.requests[0].headers["Proxy-Authorization"] == f"Basic {b64encode(b'ada:hunter2').decode()}"


def test_an_https_feed_comes_through_a_tunnel_and_its_certificate_is_checked(proxy, tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("gazette.example").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")

    def tunnel(request):
        with socket.create_connection(secure.server_address) as server:
            request.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {request.connection: server, server: request.connection}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                other[ready].sendall(data)

    # aiohttp reads the trusted certificates as it is imported.
    script = "import sys; from streamer.sources import Inputs; print(*Inputs(sys.argv[1:]), sep='\\n')"
    addresses = ["https://gazette.example/feed", "https://impostor.example/feed"]
    with Site(context) as secure:
        secure.pages["/feed"] = rss(item("a"))
        proxy.pages |= {"gazette.example:443": tunnel, "impostor.example:443": tunnel}
        environment = {**os.environ, "SSL_CERT_FILE": str(tmp_path / "ca.pem")}
        command = [sys.executable, "-c", script, *addresses]
        output = subprocess.run(command, env=environment, cwd=ROOT, capture_output=True, text=True).stdout
    assert (output.count("urn:a"), output.count("CERTIFICATE_VERIFY_FAILED")) == (1, 1)
    assert secure.requests[0].headers["Proxy-Authorization"] is None


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "inside.example", "wiki.internal"])
def test_the_proxy_is_not_asked_for_a_private_address(proxy, site, monkeypatch, host):
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    target = f"http://{host}:{site.server_port}/story"
    proxy.pages[FEED] = rss(item("a", link=target))
    assert [record.article.text for record in open_inputs([FEED], Settings())] == [TEASER]
    proxy.pages[FEED] = (302, {"Location": target}, "")
    assert ["private address" in record.reason for record in open_inputs([FEED], Settings())] == [True]
    assert ([request.path for request in proxy.requests], site.requests) == ([FEED, FEED], [])


@pytest.mark.parametrize("variables", [{}, {"HTTP_PROXY": None, "NO_PROXY": "wiki.example, 127.0.0.1"}])
def test_a_feed_in_the_office_is_asked_directly(proxy, site, monkeypatch, variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value or proxy.url)
    site.pages["/feed"] = rss(item("a"))
    assert [record.article.id for record in open_inputs([f"{site.url}/feed"], Settings())] == ["urn:a"]
    assert proxy.requests == []


def test_a_refusing_proxy_is_named_without_its_password(proxy):
    proxy.pages["gazette.example:443"] = (407, {}, "")
    assert [record.reason for record in open_inputs(["https://gazette.example/feed"], Settings())] == [
        "the proxy answered 407"
    ]


def test_a_proxy_of_another_kind_is_refused_at_once(proxy, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", proxy.url.replace("http", "socks5"))
    with pytest.raises(NewsrankError, match="HTTPS_PROXY should be http://host:port"):
        open_inputs([FEED], Settings())
