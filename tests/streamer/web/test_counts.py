"""Walks the views, and follows each number of articles."""

import re

import httpx
from lxml import html

VIEWS = [
    "/",
    "/?at=2026-03-09&window=1d",
    "/?at=2026-03-08T11:00&window=30d",
    "/portfolio",
    "/portfolio?watchlist=holdings&from=2026-03-09",
    "/brief",
    "/compare?name=Brindle+Works&name=Tarn+Rail&from=2026-03-08T11:00",
    "/entity?id=organization:brindle-works",
    "/entity?id=person:ada-okafor&from=2026-03-08T10:30&to=2026-03-10",
    "/article?id=fire",
    "/search?q=fire",
    "/status",
]


def number_in(text):
    return int(re.search(r"\d[\d,]*", text)[0].replace(",", ""))


def counts_on(page):
    for link in page.xpath("//a[contains(@class, 'count')]"):
        yield link.get("href"), number_in(link.text_content())
    for link in page.xpath("//svg//a"):
        yield link.get("href"), number_in(link.findtext("title").rpartition(": ")[2])


def test_every_count_equals_the_total_that_its_link_opens(desk_store, start_site):
    with httpx.Client(base_url=start_site(desk_store), timeout=60, trust_env=False) as client:

        def page(address):
            return html.fromstring(client.get(address).raise_for_status().text)

        counts = {view: set(counts_on(page(view))) for view in VIEWS}
        assert all(counts.values())
        for address, count in sorted(set().union(*counts.values())):
            assert number_in(page(address).get_element_by_id("total").text_content()) == count, address

        ada = page("/entity?id=person:ada-okafor")
        (both,) = ada.xpath("//*[@aria-labelledby='companions']//a[contains(@class, 'count')]")
        assert both.text == "3"
        brindle = page("/entity?id=organization:brindle-works")
        (passing_too,) = brindle.xpath("//*[@aria-labelledby='companions']//a[contains(@class, 'count')]")
        assert passing_too.text == "3"
        (relation,) = ada.xpath("//dd/span/a[contains(@class, 'entity')]/@href")
        assert page(relation).xpath("//blockquote/em/text()") == ["Ada Okafor", "Brindle Works"]

        past = page("/?at=2026-03-09&window=1d")
        assert "1 of 2 articles" in past.text_content()
        links = past.xpath("//a[starts-with(@href, '/entity')]/@href")
        assert links
        assert all("from=2026-03-09&to=2026-03-09" in link for link in links)
        assert page("/search").xpath("//select[@name='source']/option/text()") == ["Any", "Wire"]
        assert "More relations" in page("/entity?id=person:ada-okafor&limit=1").text_content()
