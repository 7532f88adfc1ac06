import pytest

from streamer.settings.base import Settings
from streamer.wiring.inputs import open_inputs
from tests.sites import PAGE, STORY, item, rss

TEASER = "Dockers walked out…"
WHOLE = "\n\n".join(STORY)


def texts(site, *items):
    site.pages["/feed"] = rss(*reversed(items))
    return [record.article.text for record in open_inputs([f"{site.url}/feed"], Settings())]


def test_a_teaser_gets_its_pages_text_and_a_whole_item_is_left_alone(site):
    site.pages |= {"/a": (302, {"Location": "/moved"}, ""), "/moved": PAGE, "/b": PAGE}
    long = " ".join(STORY * 4)
    assert texts(site, item("a", link="/a"), item("b", link="/b", text=long)) == [WHOLE, long]
    assert not site.asked("/b")
    assert site.requests[0].headers["User-Agent"].startswith("newsrank/")


def test_a_page_is_decoded_as_its_header_says(site):
    page = PAGE.replace("Marijke", "Małgorzata").encode("iso-8859-2")
    site.pages["/a"] = (200, {"Content-Type": "text/html; charset=iso-8859-2"}, page)
    assert "Małgorzata" in texts(site, item("a", link="/a"))[0]


@pytest.mark.parametrize(
    "page",
    [(403, {}, ""), (200, {"Content-Type": "audio/mpeg"}, PAGE), "<html><body><p>Log in</p></body></html>"],
)
def test_the_teaser_stays_where_the_page_has_no_more(site, page):
    site.pages["/a"] = page
    assert texts(site, item("a", link="/a")) == [TEASER]


def test_the_teaser_stays_where_the_page_shows_only_a_notice_in_another_language(site):
    notice = "Wir verwenden Cookies, damit Sie unsere Seiten besser nutzen können, und bitten um Zustimmung. "
    site.pages["/a"] = f"<html><body><article><p>{notice * 4}</p></article></body></html>"
    assert texts(site, item("a", link="/a")) == [TEASER]


def test_robots_txt_is_asked_for_once_and_obeyed_also_after_a_redirect(site):
    site.pages["/robots.txt"] = "User-agent: newsrank\nDisallow: /members/"
    site.pages |= {"/members/a": PAGE, "/b": (302, {"Location": "/members/a"}, ""), "/c": PAGE}
    found = texts(site, item("a", link="/members/a"), item("b", link="/b"), item("c", link="/c"))
    assert found == [TEASER, TEASER, WHOLE]
    assert (len(site.asked("/robots.txt")), site.asked("/members/a")) == (1, [])


@pytest.mark.parametrize(("path", "status"), [("/robots.txt", 503), ("/a", 429)])
def test_a_site_that_is_in_trouble_is_left_alone(site, path, status):
    site.pages |= {"/a": PAGE, "/b": PAGE, path: (status, {}, "")}
    assert texts(site, item("a", link="/a"), item("b", link="/b")) == [TEASER, TEASER]
    assert not site.asked("/b")


@pytest.mark.parametrize(("gap", "robots"), [("0.3", ""), ("0", "User-agent: *\nCrawl-delay: 0.3")])
def test_requests_to_one_host_keep_their_distance(site, monkeypatch, gap, robots):
    monkeypatch.setenv("NEWSRANK_FETCH_GAP", gap)
    site.pages["/robots.txt"] = (200, {}, robots)
    texts(site, *(item(name, link=f"/{name}") for name in "abc"))
    assert site.asked("/c")[0].time - site.asked("/feed")[0].time >= 0.6


def test_fetching_pages_can_be_turned_off(site, monkeypatch):
    monkeypatch.setenv("NEWSRANK_FETCH_PAGES", "false")
    assert texts(site, item("a", link="/a")) == [TEASER]
    assert len(site.requests) == 1
