import gzip
import time

import pytest

from streamer.settings.base import Settings
from streamer.sources.feeds.reach import is_public
from streamer.wiring.inputs import open_inputs
from tests.sites import PAGE, item, rss


def read_one(site, page):
    site.pages["/feed"] = page
    [record] = open_inputs([f"{site.url}/feed"], Settings())
    return record


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
def test_no_link_or_redirect_leads_to_another_private_server(site, other_site, host):
    target = f"http://{host}:{other_site.server_port}/story"
    other_site.pages["/story"] = PAGE
    site.pages["/hop"] = (302, {"Location": target}, "")
    for link in (target, "/hop"):
        assert read_one(site, rss(item("a", link=link))).article.text == "Dockers walked out…"
    assert read_one(site, (301, {"Location": target}, "")).code == "unreadable_feed"
    assert other_site.requests == []


def test_a_refused_redirect_says_why(site, other_site):
    assert "private address" in read_one(site, (301, {"Location": other_site.url}, "")).reason


def test_no_link_or_redirect_leads_to_a_local_file(site, tmp_path):
    (tmp_path / "story.html").write_text(PAGE)
    target = (tmp_path / "story.html").as_uri()
    article = read_one(site, rss(item("a", link=target))).article
    assert (article.text, article.url) == ("Dockers walked out…", None)
    assert "no web address" in read_one(site, (302, {"Location": target}, "")).reason


@pytest.mark.parametrize(
    "address",
    [
        "10.1.2.3",
        "192.168.0.9",
        "100.64.0.9",
        "0.0.0.0",
        "224.0.0.9",
        "::1",
        "fe80::9",
        "fd12::9",
        "64:ff9b::a01:203",
        "2002:a01:203::",
    ],
)
def test_these_count_as_private(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.215.14", "2606:2800::9", "64:ff9b::5db8:d70e"])
def test_these_count_as_public(address):
    assert is_public(address)


def test_a_long_header_does_not_spoil_an_answer(site):
    headers = {"Content-Security-Policy": "script-src " + "cdn.example " * 3000}
    assert read_one(site, (200, headers, rss(item("a")))).article.id == "urn:a"


def test_redirects_have_an_end(site):
    assert "more than 5 redirects" in read_one(site, (302, {"Location": "/feed"}, "")).reason


@pytest.mark.parametrize("pack", [False, True])
def test_an_answer_over_the_size_limit_is_given_up(site, monkeypatch, pack):
    monkeypatch.setenv("NEWSRANK_FETCH_LIMIT", "100000")
    body = b" " * 5_000_000
    page = (200, {"Content-Encoding": "gzip"}, gzip.compress(body)) if pack else body
    assert "over the limit of 100,000 bytes" in read_one(site, page).reason


def test_an_answer_that_trickles_for_ever_is_given_up(site, monkeypatch):
    def trickle(request):
        request.wfile.write(b"HTTP/1.0 200 OK\r\nX-Slow: ")
        while True:
            request.wfile.write(b"a")
            time.sleep(0.05)

    monkeypatch.setenv("NEWSRANK_FETCH_TIMEOUT", "0.3")
    assert "no whole answer within 0.3 s" in read_one(site, trickle).reason


def test_a_feeds_password_and_token_reach_its_server_and_nothing_else(site, tmp_path):
    site.pages |= {"/feed?token=hunter2": rss(item("a", link="/story"), "<item/>"), "/story": PAGE}
    address = site.url.replace("//", "//ada:hunter2@")
    records = list(
        open_inputs(
            [f"{address}/feed?token=hunter2", f"{address}/gone?token=hunter2"], Settings(), state=tmp_path
        )
    )
    assert site.asked("/feed?token=hunter2")[0].headers["Authorization"].startswith("Basic ")
    assert site.asked("/story")[0].headers["Authorization"] is None
    assert len(records) == 3
    assert "hunter2" not in repr(records)
    assert not any(b"hunter2" in file.read_bytes() for file in tmp_path.iterdir())
