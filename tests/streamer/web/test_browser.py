"""The page in a headless browser."""

import csv
import re
from contextlib import closing
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from streamer.monitoring.health import Health
from streamer.stores.opening import open_elasticsearch
from tests.results import in_order, ranked
from tests.rig.proxy import FaultyProxy
from tests.servers.chromium import launch_chromium
from tests.streamer.web.news import MARKUP, MARKUP_NAME, MARKUP_VIEWS

OTHER_VIEWS = ["/api", "/nowhere", "/status", "/watchlists", f"/compare?{urlencode({'name': MARKUP_NAME})}"]


def section(page, name):
    return page.get_by_role("region", name=name)


def titles(page):
    return page.locator(".hit h3")


def tab_to(page, target):
    for _ in range(60):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail(f"The Tab key doesn't reach {target}")


def pass_time_until(page, locator):
    """Skips the wait for the page's next refresh."""
    page.clock.fast_forward(15_000)
    expect(locator).to_be_visible()


def test_now_shows_an_archive_as_of_its_newest_article_and_steps_back_in_time(page):
    page.goto("/?window=1d")
    expect(page.locator(".heading")).to_contain_text("The day to 10 Mar 2026, 14:00")
    trend = section(page, "Trending").get_by_role("listitem").filter(has_text="Brindle Works")
    expect(trend.get_by_role("img")).to_be_visible()
    story = section(page, "Live stories").get_by_role("listitem").first
    expect(story).to_contain_text(re.compile(r"Fire at Brindle Works\s+2 articles \(1 copy\)\s+2 outlets"))
    expect(section(page, "Alerts")).to_contain_text("A fire closed the foundry of Brindle Works")
    expect(section(page, "Activity")).to_contain_text(re.compile(r"Articles\s+3\s.*27 articles stored", re.S))

    page.get_by_role("link", name="Earlier").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("9 Mar 2026")
    expect(section(page, "Trending")).to_contain_text("Nothing is rising")
    page.get_by_role("link", name="Later").click()
    expect(page).to_have_url("/?window=1d")


def test_filters_are_kept_in_the_address_and_exported(page):
    page.goto("/search?q=Okafor")
    expect(titles(page)).to_have_count(4)
    page.get_by_label("Outlet").select_option("Gazette")
    page.get_by_label("Order").select_option("Newest first")
    page.get_by_label("To", exact=True).fill("2026-03-10")
    page.get_by_role("button", name="Apply").click()
    expect(page).to_have_url("/search?q=Okafor&order=time&source=Gazette&to=2026-03-10")

    page.reload()
    expect(page.get_by_label("Outlet")).to_have_value("Gazette")
    expect(titles(page)).to_have_text(["Brindle Works shut by fire", "A prize for an essay"])
    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    with download.value.path().open(encoding="utf-8-sig") as exported:
        assert [row["id"] for row in csv.DictReader(exported)] == ["fire-copy", "prize"]


def test_a_search_has_pages_that_keep_its_filters(page):
    page.goto("/search?q=Lagos&main=true")
    expect(titles(page)).to_have_count(20)
    page.get_by_role("link", name="Next").click()
    expect(titles(page)).to_have_text(["Notice 38", "Notice 39", "Notice 40"])
    expect(page.get_by_label("Only where it is a main entity")).to_be_checked()

    page.get_by_role("combobox", name="Search").fill("Brindle Works")
    page.get_by_label("Hide rehashes").check()
    page.get_by_role("button", name="Apply").click()
    expect(titles(page)).to_have_text(["Fire at Brindle Works"])
    expect(page.get_by_label("Hide rehashes")).to_be_checked()


def test_a_search_that_finds_nothing_or_has_a_mistake_says_what_to_do(page):
    page.goto("/search?q=Okafor&type=place")
    page.get_by_role("link", name="Search without them").click()
    expect(titles(page)).to_have_count(4)
    page.goto("/search?q=Okafor&from=soon")
    expect(page.get_by_role("alert")).to_contain_text("'soon' is not a date")
    expect(page.get_by_label("From")).to_have_value("soon")


def test_an_entity_has_its_time_line_companions_relations_and_stories(page):
    page.goto("/entity?id=organization:brindle-works")
    expect(section(page, "Salience over time").locator("circle")).to_have_count(2)
    expect(section(page, "Appears with").get_by_role("link")).to_have_text(["Ada Okafor", "2"])
    expect(section(page, "Relations")).to_contain_text(re.compile(r"Led by\s*Ada Okafor"))
    expect(section(page, "Relations")).to_contain_text(re.compile(r"Based in\s*Lagos"))
    section(page, "Latest stories").get_by_role("link", name="Fire at Brindle Works").click()
    expect(titles(page)).to_have_text(["Brindle Works shut by fire", "Fire at Brindle Works"])

    page.go_back()
    page.locator(".columns a").first.click()
    expect(titles(page)).to_have_text(["Fire at Brindle Works"])


def test_an_article_ties_its_mentions_to_its_hierarchy(page):
    page.goto("/article?id=fire")
    marks = ["Brindle Works", "Lagos", "Ada Okafor", "Brindle Works", "Okafor"]
    expect(page.locator(".prose mark")).to_have_text(marks)
    rows = section(page, "Ranked entities").get_by_role("listitem")
    assert [row.get_attribute("aria-level") for row in rows.all()] == ["1", "2", "3"]

    page.locator(".prose mark").last.click()
    page.reload()
    expect(page.locator("mark.chosen")).to_have_text(["Ada Okafor", "Okafor"])
    expect(page.get_by_role("button", pressed=True)).to_have_accessible_name("2 mentions of Ada Okafor")


def test_the_keyboard_alone_goes_from_now_to_a_mention(page):
    page.goto("/")
    page.keyboard.press("/")
    page.keyboard.type("brindle\n")
    expect(page).to_have_url("/search?q=brindle")
    tab_to(page, page.get_by_role("link", name="Fire at Brindle Works"))
    page.keyboard.press("Enter")
    expect(page.locator("mark.chosen")).to_have_count(3)

    tab_to(page, page.get_by_role("button", name="2 mentions of Ada Okafor"))
    for mention in ["Ada Okafor", "Okafor", "Ada Okafor"]:
        page.keyboard.press("Enter")
        expect(page.locator("mark.current")).to_have_text(mention)
    page.keyboard.press("Escape")
    expect(page.locator("mark.chosen")).to_have_count(0)


def test_markup_stays_text_even_without_the_content_policy(open_page):
    page = open_page(bypass_csp=True)
    mistakes = [
        f"/{view}?{urlencode({'id': MARKUP, 'from': '<img src=x>'})}" for view in ("article", "search")
    ]
    for address in [*MARKUP_VIEWS, *mistakes]:
        page.goto(address)
        expect(page.locator("main")).to_contain_text("<img src=x")
        assert (
            page.locator("main img, body script, [onerror], [onmouseover], [href^=javascript]").count() == 0
        )
        if address in MARKUP_VIEWS:
            expect(page.locator("main")).to_contain_text(f"{MARKUP} {MARKUP_NAME}")


def test_every_view_fits_a_phone_and_loads_nothing_from_elsewhere(open_page, site):
    page = open_page(viewport={"width": 320, "height": 640})
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    for address in [*MARKUP_VIEWS, *OTHER_VIEWS]:
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, address
    assert [url for url in requested if not url.startswith(f"{site}/")] == []


def test_it_follows_the_systems_light_or_dark(driver, site):
    # Always in Chromium: Firefox has no command that changes the system's setting.
    with closing(launch_chromium(driver)) as chromium:
        page = chromium.new_page()
        page.goto(site, timeout=60_000)
        for scheme, ground in [("light", "rgb(245, 246, 248)"), ("dark", "rgb(15, 18, 24)")]:
            page.emulate_media(color_scheme=scheme)
            expect(page.locator("body")).to_have_css("background-color", ground)


def test_it_works_without_scripts(open_page):
    page = open_page(java_script_enabled=False)
    page.goto("/search")
    page.get_by_role("combobox", name="Search").fill("essay")
    page.keyboard.press("Enter")
    expect(titles(page)).to_have_text(["A prize for an essay"])
    expect(page.locator(".hit em")).to_have_text(["essay"])


def test_an_empty_page_fills_by_itself_and_keeps_the_focus(page, start_site, sqlite_store, start_indexer):
    health, index = Health(stall_timeout=60), start_indexer(sqlite_store)
    health.add_step("run")
    page.clock.install()
    page.goto(start_site(sqlite_store, health=health))
    expect(page.locator("main")).to_contain_text("The model is starting")

    index(in_order([ranked("1", "Ada Okafor spoke.", {"person:Ada Okafor": 0.9}, title="First")]))
    trend = section(page, "Trending").get_by_role("link", name="Ada Okafor")
    pass_time_until(page, trend)
    trend.focus()
    index(in_order([ranked("2", "Rain fell in Lagos.", {"place:Lagos": 0.9}, title="Second")], first=2))
    pass_time_until(page, page.get_by_role("link", name="Second"))
    expect(trend).to_be_focused()
    expect(section(page, "Activity")).to_contain_text("/ min")


def test_an_outage_of_the_search_server_is_shown_and_outlasted(
    page, start_site, elasticsearch_store, store_settings
):
    with (
        FaultyProxy(store_settings.elasticsearch) as proxy,
        open_elasticsearch(store_settings.model_copy(update={"elasticsearch": proxy.url})) as store,
    ):
        page.clock.install()
        page.goto(start_site(store, filled=True))
        proxy.fault = "overloaded"
        pass_time_until(page, page.get_by_role("status").get_by_text("may be out of date"))
        expect(section(page, "Trending")).to_contain_text("Brindle Works")

        assert page.reload().status == 503
        expect(page.get_by_role("heading", level=1)).to_have_text("The store can’t be read")
        proxy.fault = None
        pass_time_until(page, section(page, "Trending"))


def test_an_entity_s_bad_news_leads_to_its_articles_and_a_relation_to_its_evidence(page):
    page.goto("/entity?id=organization:brindle-works")
    wikipedia = page.get_by_role("link", name="Wikipedia")
    expect(wikipedia).to_have_attribute("href", "https://en.wikipedia.org/wiki/Brindle_Works")
    expect(section(page, "Tone and events").get_by_role("listitem")).to_have_text(["Bad news2", "Incident2"])

    page.get_by_role("link", name="Bad news").click()
    expect(page.locator(".hit .news")).to_contain_text(["bad news incident"] * 2)

    page.go_back()
    section(page, "Relations").get_by_role("link", name="who leads Brindle Works").first.click()
    expect(section(page, "Relations")).to_contain_text("Ada Okafor, who leads Brindle Works")
    expect(page.locator(".tree li").first).to_contain_text("BRW main bad news incident")
