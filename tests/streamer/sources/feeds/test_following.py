import sqlite3
from itertools import pairwise

import pytest

from schemas.errors import NewsrankError
from streamer.settings.base import Settings
from streamer.sources import BadRecord
from streamer.sources.feeds import memory
from streamer.sources.feeds.following import retry_delay
from streamer.sources.feeds.identity import Marks
from streamer.wiring.inputs import open_inputs
from tests.sites import PAGE, STORY, item, rss
from tests.waiting import wait_until

MODIFIED = "Fri, 06 Mar 2026 06:20:00 GMT"


def tagged(tag, *items):
    def answer(request):
        unchanged = request.headers["If-None-Match"] == tag
        return (304, {}, "") if unchanged else (200, {"ETag": tag, "Last-Modified": MODIFIED}, rss(*items))

    return answer


def ids(records):
    return [record.article.id for record in records]


def test_a_followed_feed_gives_new_and_edited_items_once(site):
    site.pages["/feed"] = tagged('"1"', item("b"), item("a"))
    inputs = open_inputs([f"{site.url}/feed"], Settings(), follow=True)
    records = iter(inputs)
    assert ids([next(records), next(records)]) == ["urn:a", "urn:b"]
    wait_until(lambda: len(site.requests) > 2, "further polls")
    assert site.requests[1].headers["If-None-Match"] == '"1"'
    assert site.requests[1].headers["If-Modified-Since"] == MODIFIED

    site.pages["/feed"] = tagged('"2"', item("c"), item("b"), item("a", text="The strike is over."))
    assert ids([next(records), next(records)]) == ["urn:a", "urn:c"]
    inputs.stop()
    assert list(records) == []


def test_after_a_restart_only_what_was_not_confirmed_comes_again(site, tmp_path):
    site.pages["/feed"] = tagged('"1"', item("b"), item("a"))

    def start():
        return list(open_inputs([f"{site.url}/feed"], Settings(), state=tmp_path))

    start()[0].confirm()
    [again] = start()
    assert again.article.id == "urn:b"
    again.confirm()
    assert start() == []
    assert [request.headers["If-None-Match"] for request in site.requests] == [None, None, '"1"']


def test_an_item_is_forgotten_long_after_it_left_the_feed(monkeypatch):
    feeds = memory.FeedMemory(None)
    feeds.keep_item("feed", "old", "1")
    feeds.keep_item("feed", "listed", "1")
    later = memory.time.time() + memory.KEEP_SECONDS + 1
    monkeypatch.setattr(memory.time, "time", lambda: later)
    feeds.note_listed("feed", {"listed": Marks("guid", "link", "title")})
    assert list(feeds.editions("feed")) == ["listed"]


def test_state_in_a_newer_format_is_refused(tmp_path):
    database = sqlite3.connect(tmp_path / memory.FILE_NAME)
    database.execute("PRAGMA user_version = 99")
    database.close()
    with pytest.raises(NewsrankError, match="format 99"):
        memory.FeedMemory(tmp_path)


def test_the_feeds_of_an_opml_list_go_on_when_some_are_dead(site, tmp_path):
    site.pages |= {"/good": rss(item("a")), "/page": PAGE}
    addresses = [f"{site.url}/gone", f"{site.url}/page", "file:///feed.xml", f"{site.url}/good"]
    outlines = "".join(f'<outline xmlUrl="{address}"/>' for address in addresses)
    (tmp_path / "feeds.opml").write_text(f"<opml><body>{outlines}</body></opml>")
    records = list(open_inputs([str(tmp_path / "feeds.opml")], Settings()))
    problems = sorted(str(record) for record in records if isinstance(record, BadRecord))
    assert len(records) == 4
    assert "'file' is not" in problems[0]
    assert problems[1:] == [
        f"{site.url}/gone: the server answered 404",
        f"{site.url}/page: it is not an RSS, Atom or JSON feed",
    ]


def test_a_failing_feed_is_asked_ever_more_slowly_until_it_answers(site, caplog):
    site.pages["/feed"] = lambda _: (500, {}, "") if len(site.requests) < 5 else rss(item("a"))
    assert next(iter(open_inputs([f"{site.url}/feed"], Settings(), follow=True))).article.id == "urn:a"
    gaps = [later.time - earlier.time for earlier, later in pairwise(site.requests[:5])]
    assert all(gap >= 0.02 * 2**failures for failures, gap in enumerate(gaps, start=1))
    assert "the server answered 500" in caplog.text


def test_the_wait_after_failures_has_a_ceiling():
    assert [retry_delay(failures, 300) for failures in (1, 2, 10_000)] == [60, 120, 3600]


def test_retry_after_is_obeyed(site):
    site.pages["/feed"] = lambda _: (
        (429, {"Retry-After": "1"}, "") if len(site.requests) < 2 else rss(item("a"))
    )
    next(iter(open_inputs([f"{site.url}/feed"], Settings(), follow=True)))
    assert site.requests[1].time - site.requests[0].time >= 1


def test_a_teaser_whose_page_was_down_is_revised_when_it_is_back(site):
    site.pages["/feed"] = tagged('"1"', item("a", link="/story"))
    site.pages["/story"] = lambda _: (500, {}, "") if len(site.asked("/story")) < 2 else PAGE
    records = iter(open_inputs([f"{site.url}/feed"], Settings(), follow=True))
    teaser, revision = next(records).article, next(records).article
    records.close()
    assert (teaser.id, teaser.text) == ("urn:a", "Dockers walked out…")
    assert (revision.id, revision.text) == ("urn:a", "\n\n".join(STORY))
