from datetime import UTC, datetime

import httpx

from streamer.sources.feeds.memory import FeedMemory
from streamer.stores.alerts import AlertFilter
from streamer.stores.troubles import broken_watchlists, note_rejected, rejected_articles, rejection
from streamer.views.status import Surroundings
from tests.waiting import wait_until

VIEWS = ["/", "/portfolio", "/brief", "/brief.html", "/compare", "/search", "/alerts", "/article?id=fire"]


def test_each_kind_of_trouble_is_listed_and_flagged_on_every_view(desk_store, start_site, tmp_path):
    feeds = FeedMemory(tmp_path)
    feeds.note_poll("a", "wire.example/rss", None)
    url = start_site(desk_store, surroundings=Surroundings(feeds=tmp_path))
    with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
        assert client.get("/api/status").json()["attention"] == []

        feeds.note_poll("b", "post.example/rss", "it answers HTTP 404")
        (tmp_path / "holdings.txt").write_text("name,type\nTarn Rail,railway")
        desk_store.alerts.mark(desk_store.alerts.find(AlertFilter(), limit=2), "refused")
        for _ in range(2):
            note_rejected(desk_store.notes, [rejection(datetime.now(UTC), "empty", "news.csv:7: no text")])
        wait_until(lambda: broken_watchlists(desk_store.notes), "the broken list to be noted")

        assert client.get("/api/status").json()["attention"] == [
            "Failing feeds: 1",
            "Broken watchlists: 1",
            "Undelivered alerts: 2",
            "Articles rejected in the last day: 1",
        ]
        status = client.get("/status").text
        for words in ("wire.example/rss", "HTTP 404", "railway", "2 alerts", "news.csv:7: no text"):
            assert words in status
        assert "2 alerts undelivered" in client.get("/alerts?undelivered=true").text
        for address in VIEWS:
            assert "Failing feeds: 1" in client.get(address).text, address

        (tmp_path / "holdings.txt").write_text("Tarn Rail")
        wait_until(lambda: not broken_watchlists(desk_store.notes), "the mended list to be noted")


def test_erasing_takes_the_reasons_that_might_quote_a_deleted_article(sqlite_store):
    note_rejected(sqlite_store.notes, [rejection(datetime.now(UTC), "too_long", "'Zqxjv falls' is too long")])
    sqlite_store.erase()
    (kept,) = rejected_articles(sqlite_store.notes)
    assert (kept.code, "Zqxjv" in kept.reason) == ("too_long", False)
