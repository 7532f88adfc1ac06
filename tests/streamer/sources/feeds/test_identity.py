import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamer.settings.base import Settings
from streamer.sources.feeds.identity import identify
from streamer.sources.feeds.parsing import read_feed
from streamer.wiring.inputs import open_inputs
from tests.sites import rss

LIVE = "https://gazette.example/live"


def post(guid, number, *, link=None, title=None, text=None):
    return (
        f'<item><guid isPermaLink="false">{guid}</guid><title>{title or f"Report {number}"}</title>'
        f"<link>{link or f'https://gazette.example/{number}'}</link>"
        f"<description>{text or f'The port shut {number} times.'}</description></item>"
    )


@pytest.fixture
def poll(site, tmp_path, monkeypatch):
    """Serves a feed, and reads it as a restarted service would. Gives the id of each title that comes."""
    monkeypatch.setenv("NEWSRANK_FETCH_PAGES", "false")

    def poll(*items, path="/feed"):
        site.pages[path] = rss(*items)
        records = list(open_inputs([f"{site.url}{path}"], Settings(), state=tmp_path))
        for record in records:
            record.confirm()
        return {record.article.title: record.article.id for record in records}

    return poll


CLASHING = {
    "one-guid": lambda number, **more: post("https://gazette.example/?p=0", number, **more),
    "posts": lambda number, **more: post(f"{LIVE}#post-{number}", number, link=LIVE, **more),
    "slugs": lambda number, **more: post(f"{LIVE}#{'abcde'[number]}", number, link=LIVE, **more),
    "one-guid-and-link": lambda number, **more: post(LIVE, number, link=LIVE, **more),
    "no-guid": lambda number, **more: post("", number, link=LIVE, **more),
}


@pytest.mark.parametrize("make", CLASHING.values(), ids=CLASHING)
def test_articles_that_share_a_guid_each_keep_an_id_of_their_own(poll, make):
    ids = poll(make(1)) | poll(make(2), make(1)) | poll(make(3), make(2))
    assert len(set(ids.values())) == len(ids) == 3
    assert poll(make(3), make(2), make(1)) == poll(make(3)) == {}
    assert poll(make(3), make(2, text="It has opened.")) == {"Report 2": ids["Report 2"]}


@pytest.mark.parametrize("make", CLASHING.values(), ids=CLASHING)
def test_in_saved_feeds_they_keep_their_ids_as_the_feed_moves_on(read, make):
    first, second = (
        {article.title: article.id for article in read("a.rss", rss(make(number + 1), make(number)))[0]}
        for number in (1, 2)
    )
    assert first["Report 2"] == second["Report 2"]
    assert len({*first.values(), *second.values()}) == 3


@pytest.mark.parametrize("kind", ["posts", "slugs"])
def test_posts_that_are_never_listed_together_are_two_articles(poll, kind):
    assert poll(CLASHING[kind](1))["Report 1"] != poll(CLASHING[kind](2))["Report 2"]


def test_two_feeds_of_one_host_may_use_a_number_for_different_articles(poll):
    world, sport = poll(post(17, 1), path="/world"), poll(post(17, 2), path="/sport")
    assert world["Report 1"] == "gazette.example:17" != sport["Report 2"]
    edited = post(17, 2, title="Edited", link="https://gazette.example/edited")
    assert poll(edited, path="/sport") == {"Edited": sport["Report 2"]}


def test_an_article_in_two_feeds_of_one_host_is_one_article(poll):
    tracked = post(17, 1, link="https://gazette.example/1?utm_source=top", title="Top report")
    assert poll(post(17, 1), path="/world")["Report 1"] == poll(tracked, path="/top")["Top report"]


def test_an_edit_of_headline_link_and_text_is_still_a_revision(poll):
    assert poll(post(17, 1))["Report 1"] == poll(post(17, 2))["Report 2"]


def test_an_item_keeps_its_id_when_its_guid_numbers_its_place(poll):
    def at(place, **more):
        return post(f"https://gazette.example/1#{place}", 1, **more)

    assert poll(at(0), at(4)) == {"Report 1": "https://gazette.example/1"}
    assert poll(at(5)) == {}
    assert poll(at(7, title="Edited", text="It has opened.")) == {"Edited": "https://gazette.example/1"}


guids = st.sampled_from(["", "17", LIVE, f"{LIVE}#1", f"{LIVE}#post-1", f"{LIVE}#post-2"])


@given(st.lists(st.tuples(guids, st.sampled_from([LIVE, f"{LIVE}/2", None])), max_size=6))
def test_items_with_different_words_never_share_a_key(listed):
    content = rss(*(post(guid, number, link=link) for number, (guid, link) in enumerate(listed)))
    assert len({item.key for item in identify(read_feed(content.encode()))}) == len(listed)
