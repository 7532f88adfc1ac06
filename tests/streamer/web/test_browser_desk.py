"""In a headless browser: editing, going back, stepping through mentions, and keeping up."""

import pytest
from playwright.sync_api import expect

from tests.results import in_order, ranked

PHONE = {"width": 390, "height": 700}


def test_pasted_names_become_a_portfolio_and_a_mistyped_one_is_mended(page, start_site, sqlite_store):
    page.goto(f"{start_site(sqlite_store, filled=True)}/watchlists")
    page.get_by_label("Names or tickers").fill("Lagos\nAda Okafro")
    page.get_by_role("button", name="Add").click()
    page.get_by_role("button", name="Watch Ada Okafor instead").click()
    expect(page.get_by_role("rowheader")).to_have_text(["Ada Okafor", "Lagos"])

    page.get_by_role("link", name="Compare").last.click()
    page.get_by_label("Name 3").press_sequentially("brin")
    expect(page.locator("#names option")).to_have_text(["Brindle Works"])
    page.get_by_label("Name 3").fill("Brindle Works")
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_role("rowheader")).to_have_text(["Ada Okafor", "Lagos", "Brindle Works"])


def test_going_back_shows_the_form_of_those_rows(page):
    page.goto("/search?q=Okafor")
    page.get_by_label("Outlet").select_option("Wire")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".hit")).to_have_count(1)
    page.go_back()
    expect(page.locator(".hit")).to_have_count(4)
    expect(page.get_by_label("Outlet")).to_have_value("")

    # Under Playwright a browser loads the page again. By itself, it brings it back as it was left.
    page.get_by_label("Outlet").select_option("Wire")
    page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))")
    expect(page.get_by_label("Outlet")).to_have_value("")


def test_a_hits_words_are_marked_in_its_article(page):
    page.goto("/search?q=furnace")
    page.get_by_role("link", name="Fire at Brindle Works").click()
    expect(page.locator(".prose em")).to_have_text(["furnaces"])


@pytest.mark.parametrize("viewport", [PHONE, {"width": 1280, "height": 700}])
def test_clicks_on_one_spot_step_through_the_mentions(
    open_page, start_site, sqlite_store, start_indexer, viewport
):
    text = "\n\n".join(f"Tarn Rail went to Lagos. {'The line runs on and on. ' * 40}" for _ in range(5))
    start_indexer(sqlite_store)(
        in_order([ranked("1", text, {"organization:Tarn Rail": 1, "place:Lagos": 0.3})])
    )
    page = open_page(viewport=viewport)
    page.goto(f"{start_site(sqlite_store)}/article?id=1")
    button = page.get_by_role("button", name="5 mentions of Tarn Rail")
    button.scroll_into_view_if_needed()
    box = button.bounding_box()
    for number in [1, 2, 3, 4, 5, 1]:
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        expect(page.locator(".stepper output")).to_have_text(f"{number} of 5: Tarn Rail", timeout=5000)
        expect(page.locator("mark.current")).to_be_in_viewport()
    page.get_by_role("button", name="Back to the list").click()
    expect(button).to_be_in_viewport()


def test_now_says_when_it_is_paused_and_keeps_the_place_on_a_phone(
    open_page, start_site, sqlite_store, start_indexer
):
    def story(number):
        text = f"Firm{number} w{number}a w{number}b."
        return ranked(f"{number}", text, {f"organization:Firm{number}": 0.9}, title=f"Story {number}")

    index, page = start_indexer(sqlite_store), open_page(viewport=PHONE)
    index(in_order([story(0), story(1)]))
    page.clock.install()
    page.goto(start_site(sqlite_store))
    page.get_by_label("Last day of the window").focus()
    page.get_by_role("link", name="Story 0").evaluate("link => link.scrollIntoView({block: 'center'})")
    index(in_order([story(2), story(3), story(4)], first=3))
    page.clock.fast_forward(15_000)
    expect(page.get_by_text("Updates are paused")).to_be_in_viewport()

    page.get_by_label("Last day of the window").blur()
    first_seen = page.evaluate(
        "[...document.querySelectorAll('main a')]"
        ".find(a => a.getBoundingClientRect().top >= 0).getAttribute('href')"
    )
    anchor = page.locator(f'main a[href="{first_seen}"]').first
    before = anchor.bounding_box()["y"]
    page.clock.fast_forward(15_000)
    expect(page.get_by_role("link", name="Story 4")).to_be_attached()
    expect(page.get_by_text("Updates are paused")).to_have_count(0)
    assert anchor.bounding_box()["y"] == pytest.approx(before, abs=2)


def test_the_place_is_kept_when_the_name_in_view_stops_trending_and_is_still_in_a_story(
    open_page, start_site, sqlite_store, start_indexer
):
    def story(name, salience, hours):
        cast = {f"organization:{name}": salience}
        return ranked(name, f"{name} {name}a {name}b.", cast, title=f"On {name}", hours=hours)

    index, page = start_indexer(sqlite_store, story_days=0.01), open_page(viewport={**PHONE, "height": 400})
    index(in_order([story(f"Firm{number}", 0.7, number) for number in range(10)]))
    page.clock.install()
    page.goto(start_site(sqlite_store))
    last_trend = page.locator(".trends").get_by_role("link", name="Firm9")
    last_trend.evaluate("link => scrollBy(0, link.getBoundingClientRect().top - 5)")
    stories = page.get_by_role("heading", name="Live stories")
    before = stories.bounding_box()["y"]

    index(in_order([story("Newcomer", 0.9, -1)], first=11))
    page.clock.fast_forward(15_000)

    expect(last_trend).to_have_count(0)
    expect(page.get_by_role("link", name="Firm9", exact=True)).to_be_attached()
    assert stories.bounding_box()["y"] == pytest.approx(before, abs=2)
