import json
from datetime import UTC, datetime
from xml.sax.saxutils import escape

import pytest

from schemas.errors import UnusableArticleError
from streamer.settings.base import Settings
from streamer.sources.feeds.parsing import read_feed, read_opml
from streamer.wiring.inputs import open_inputs
from tests.sites import PAGE, STORY, item, rss

RSS = """<?xml version="1.0" encoding="iso-8859-1"?>
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel>
<title>Gazette</title><link>https://gazette.example/</link>
<item><guid isPermaLink="false">17</guid><title>Café &amp; port shut</title><link>/port</link>
<pubDate>Fri, 06 Mar 2026 07:20:00 +0100</pubDate><description>In brief.</description>
<content:encoded><![CDATA[<p>The port shut.</p><p>It reopens soon.</p>]]></content:encoded></item>
</channel></rss>""".encode("latin-1")
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Gazette</title>
<entry><id>17</id><title>Café &amp; port shut</title><link href="https://gazette.example/port"/>
<updated>2026-03-06T06:20:00Z</updated>
<content type="html">&lt;p&gt;The port shut.&lt;/p&gt;&lt;p&gt;It reopens soon.&lt;/p&gt;</content>
</entry></feed>"""
JSON_ITEM = {
    "id": 17,
    "title": "Café & port shut",
    "url": "https://gazette.example/port",
    "content_html": "<p>The port shut.</p><p>It reopens soon.</p>",
    "date_published": "2026-03-06T06:20:00Z",
}
JSON_FEED = json.dumps(
    {"version": "https://jsonfeed.org/version/1.1", "title": "Gazette", "items": [JSON_ITEM]}
)


@pytest.mark.parametrize(
    ("name", "content"), [("a.rss", RSS), ("a", RSS), ("a.xml", ATOM), ("a.json", JSON_FEED)], ids=range(4)
)
def test_each_kind_of_saved_feed_gives_the_same_article(read, name, content):
    [article], problems = read(name, content)
    assert problems == []
    assert article.model_dump() == {
        "id": "gazette.example:17",
        "title": "Café & port shut",
        "text": "The port shut.\n\nIt reopens soon.",
        "url": "https://gazette.example/port",
        "source": "Gazette",
        "published": datetime(2026, 3, 6, 6, 20, tzinfo=UTC),
    }


@pytest.mark.parametrize("name", ["page.html", "page"])
def test_a_saved_page_gives_its_article_without_the_rest(read, name):
    [article], _ = read(name, PAGE)
    assert (article.title, article.text) == ("Dockers strike", "\n\n".join(STORY))
    assert (article.url, article.source) == ("https://gazette.example/strike", "Saltmarsh Gazette")
    assert article.published == datetime(2026, 3, 6, 6, 20, tzinfo=UTC)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xml", "<orders><order/></orders>", "not an RSS, Atom or JSON feed"),
        ("a.html", "<html><body></body></html>", "no article"),
        ("a.rss", f'<!DOCTYPE r [<!ENTITY e "{"x" * 50_000}">]>{rss("&e;" * 50_000)}', "XML entities"),
    ],
    ids=range(3),
)
def test_what_is_no_feed_or_page_is_refused(read, name, content, cause):
    _, [problem] = read(name, content)
    assert cause in problem


def test_a_feed_can_read_no_local_file(read, tmp_path):
    private = tmp_path / "private.xml"
    private.write_text(rss(item("private", text="The private words")))
    entity = f'<!DOCTYPE rss [<!ENTITY e SYSTEM "{private.as_uri()}">]>'
    [article], _ = read("a.rss", entity + rss("<item><title>Public &e;</title></item>").partition("?>")[2])
    assert "private words" not in article.model_dump_json()
    assert read("b.rss", str(private))[0] == []


def test_half_an_emoji_does_not_cost_the_whole_feed(read):
    articles, _ = read(
        "a.rss", rss("<item><title>Port &#55357;&#xDE00; opens &#99999999999;</title></item>", item("b"))
    )
    assert [article.title for article in articles] == ["Port \ufffd\ufffd opens \ufffd", "Story b"]


CAPTION = "<m:description>Workers leave the gate.</m:description>"


@pytest.mark.parametrize(
    "media",
    [
        f'<m:content url="p.jpg"><m:title>gate.jpg</m:title>{CAPTION}</m:content>',
        f'<m:content url="p.jpg" medium="image"/>{CAPTION}',
    ],
)
@pytest.mark.parametrize("prefix", ["media", "m"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_photos_caption_is_neither_title_nor_text(read, media, prefix, encoding):
    own = "<title>Mill shuts</title><description>It shut.</description>"
    items = f"<item>{own}{media}</item><item>{media}{own}</item><item><title>Bare</title>{media}</item>"
    content = rss(items).replace("<rss", '<rss xmlns:m="http://search.yahoo.com/mrss/"')
    content = content.replace("m:", f"{prefix}:").replace(":m=", f":{prefix}=")
    articles, _ = read("a.rss", content.encode(encoding))
    assert [(each.title, each.text) for each in articles] == [("Mill shuts", "It shut.")] * 2 + [("Bare", "")]


def test_a_videos_description_is_its_text(read):
    video = '<media:content type="video/mp4"/><media:description>The mill shut.</media:description>'
    content = rss(f"<item><title>Mill shuts</title>{video}</item>")
    [article], _ = read("a.rss", content.replace("<rss", '<rss xmlns:media="http://search.yahoo.com/mrss/"'))
    assert article.text == "The mill shut."


def dated(spelling):
    return rss(f"<item><title>Mill shuts</title><pubDate>{spelling}</pubDate></item>")


@pytest.mark.parametrize(
    "spelling",
    [
        "Fri, 06 Mar 2026 11:50:00 IST",
        "Fri, 06 Mar 2026 07:20:00 CET",
        "Ven, 06 Mar 2026 07:20:00 GMT+0100",
        "Fri, 06 Mar 2026 2:20 PM +0800",
        "Fri, 06 Mar 2026 01:20:00 America/New_York",
        "2026/3/6 06:20:00",
    ],
)
def test_a_feeds_dates_are_read_as_any_other(read, spelling):
    [article], _ = read("a.rss", dated(spelling))
    assert article.published == datetime(2026, 3, 6, 6, 20, tzinfo=UTC)


def test_a_saved_feeds_doubtful_date_is_refused_until_its_order_is_given(read):
    assert "--date-order" in read("a.rss", dated("06/03/2026"))[1][0]
    assert read("a.rss", dated("06/03/2026"), date_order="dmy")[0][0].published.month == 3
    assert read("a.rss", dated("Mon, 01 Jan 0001 00:00:00 +0000"))[0][0].published is None


def test_a_followed_feeds_item_is_kept_where_its_date_cannot_be_read(site, caplog):
    site.pages["/feed"] = dated("last Friday")
    [record] = open_inputs([f"{site.url}/feed"], Settings())
    assert (record.article.title, record.article.published) == ("Mill shuts", None)
    assert "'last Friday' is not a date" in caplog.text


@pytest.mark.parametrize("source", ['<source url="https://kestrel.example">Kestrel</source>', ""])
@pytest.mark.parametrize("wrapping", ["{}", "<ol><li>{}</li><li>Another outlet's headline</li></ol>"])
def test_google_news_gives_a_headline_and_its_outlet(read, source, wrapping):
    link = "https://news.google.com/rss/articles/CBMi7?oc=5"
    description = wrapping.format(f'<a href="{link}">Mill shuts - at last</a>&nbsp;<font>Kestrel</font>')
    entry = f"<title>Mill shuts - at last - Kestrel</title><link>{link}</link>{source}"
    content = rss(f"<item>{entry}<description>{escape(description)}</description></item>")
    [article], _ = read("a.rss", content.replace("Gazette", '"mills" - Google News'))
    assert (article.title, article.text, article.source) == ("Mill shuts - at last", "", "Kestrel")


def test_an_opml_list_gives_every_address_as_it_is_written():
    addresses = [f"https://a.example/feed?n={number}&copy=1" for number in range(500)]
    outlines = "".join(f'<outline text="É" xmlUrl="{address}"/>' for address in addresses)
    content = f'<?xml version="1.0" encoding="UTF-8"?><opml><outline text="All">{outlines}</outline></opml>'
    assert read_opml(content) == addresses


@pytest.mark.parametrize(("href", "shown"), [("/feed.xml", "feed.xml"), ("rss?key=hunter2", "rss?…")])
def test_a_page_that_is_given_for_a_feed_is_refused_with_the_address_of_its_feed(href, shown):
    links = f'<link rel="icon" href="/a.png"><link rel="alternate" type="application/rss+xml" href="{href}">'
    page = f"<!doctype html><html><head><title>Gazette</title>{links}</head><body><p>News</p></body></html>"
    with pytest.raises(UnusableArticleError) as caught:
        read_feed(page.encode(), address="https://gazette.example/")
    assert caught.value.reason.endswith(f"the page names 'https://gazette.example/{shown}' as its feed")
