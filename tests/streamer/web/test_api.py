import csv
import io

import httpx
import pytest

from streamer.web import api, desk
from tests.streamer.web.news import MARKUP_VIEWS, ODD_ID


def ids(hits):
    return [hit["id"] for hit in hits["hits"]]


def test_every_address_answers_on_both_stores(store, start_site):
    with httpx.Client(base_url=start_site(store, filled=True), timeout=60, trust_env=False) as client:

        def get(path, **parameters):
            return client.get(f"/api/{path}", params=parameters).raise_for_status().json()

        assert ids(get("search", q="Okafor", limit=2)) == ["prize", "fire-copy"]
        assert (
            get("trending", window="1d", type="Person", at="2026-03-07")["trends"][0]["name"] == "Ada Okafor"
        )
        assert get("stories", entity="person:ada-okafor")[0]["sources"] == ["Gazette", "Wire"]
        assert [a["article_id"] for a in get("alerts", entity="organization:brindle-works")] == ["fire"]
        assert get("entity", id="person:ada-okafor", to="2026-03-09")["articles"] == 1
        assert get("article", id=ODD_ID)["id"] == ODD_ID
        assert get("status")["articles"] == 27
        for address in [*MARKUP_VIEWS, "/api/search.csv"]:
            assert "Evil" in client.get(address).raise_for_status().text


def test_the_last_day_of_a_period_is_included(client):
    one_day = {"from": "2026-03-07", "to": "2026-03-07"}
    assert ids(client.get("/api/search", params=one_day).json()) == ["prize"]


def test_an_export_has_every_hit_and_not_just_a_page(client):
    answer = client.get("/api/search.csv?q=Lagos")
    rows = list(csv.DictReader(io.StringIO(answer.content.decode("utf-8-sig"))))
    assert len(rows) == int(answer.headers["X-Total-Count"]) == 25
    assert answer.headers["Content-Disposition"].startswith("attachment")


@pytest.mark.parametrize(
    ("address", "status", "words"),
    [
        ("search?from=soon", 400, "from: 'soon' is not a date"),
        ("search?from=2026-03-02&to=2026-03-01", 400, "ends (2026-03-01) before it starts"),
        ("search?text=Lagos", 400, "no parameter 'text'"),
        ("search?by=magic", 400, "'both', 'entity' or 'words'"),
        ("search?offset=9999", 400, "its first 10,000 hits"),
        ("search?q=%3F%00", 400, "no letters or digits"),
        ("search?type=people", 400, "no article has 'people'. Use one of person,"),
        ("trending?type=people", 400, "no article has 'people'"),
        ("search?event=lawsuit", 400, "no article has 'lawsuit'"),
        ("search?relation=leads&q=Lagos", 400, "a relation is spelled like"),
        ("portfolio?watchlist=other", 400, "The store has: watchlist"),
        ("compare?" + "&".join(f"name=n{n}" for n in range(7)), 400, "up to 6 names"),
        ("daily.csv?from=1900-01-01", 400, "up to 3,660 days"),
        ("alerts?limit=0", 400, "limit:"),
        ("trending?window=9999w", 400, "the window must be"),
        ("entity", 400, "id:"),
        ("entity?id=person:nobody", 404, "'person:nobody'"),
        ("article?id=missing", 404, "'missing'"),
        ("nowhere", 404, "nothing at this address"),
    ],
)
def test_a_mistake_is_explained(client, address, status, words):
    answer = client.get(f"/api/{address}")
    assert answer.status_code == status
    assert words in answer.json()["error"]


def test_a_page_passes_over_what_other_programs_add_to_its_link(client):
    assert "A prize for an essay" in client.get("/search?q=essay&utm_source=mail").raise_for_status().text


def test_a_long_brief_has_pages_and_its_file_has_all(client, monkeypatch):
    monkeypatch.setattr(desk, "_SECTIONS_A_PAGE", 1)
    first, second, whole = (client.get(each).text for each in ("/brief", "/brief?page=2", "/brief.html"))
    assert 'href="/brief?page=2"' in first
    assert [("Brindle Works" in text, "Evil" in text) for text in (first, second, whole)] == [
        (True, False),
        (False, True),
        (True, True),
    ]


def test_an_entity_with_nothing_in_the_period_still_has_its_page(client):
    answer = client.get("/entity?id=person:ada-okafor&to=2020-01-01").raise_for_status()
    assert "Not in the news in this period" in answer.text


def test_an_entitys_page_leaves_out_stories_that_only_mention_it_unless_it_has_no_others(client):
    assert "Fire at Brindle Works" not in client.get("/entity?id=place:lagos").text
    lately = client.get("/entity?id=place:lagos&from=2026-03-01").text
    assert "Latest stories that mention it" in lately
    assert "Fire at Brindle Works" in lately


def test_the_description_has_every_route_and_its_errors(client):
    paths = client.get("/openapi.json").json()["paths"]
    reference = client.get("/api").text
    for route in api.router.routes:
        assert paths[route.path]["get"]["responses"].keys() == {"200", "4XX", "503"}
        assert route.path in reference
    assert {"q", "from", "to"} < {each["name"] for each in paths["/api/search"]["get"]["parameters"]}


@pytest.mark.parametrize("address", ["/", "/api/status", "/static/page.js", "/nowhere", "/?at=soon"])
def test_every_answer_has_the_content_policy(client, address):
    headers = client.get(address, headers={"Origin": "https://other.example"}).headers
    assert headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
    assert headers["X-Content-Type-Options"] == "nosniff"
    assert "Access-Control-Allow-Origin" not in headers


@pytest.mark.parametrize("address", ["/", "/api/search"])
def test_another_sites_name_for_loopback_gets_no_news(client, address):
    assert client.get(address, headers={"Host": "rebound.example"}).status_code == 400
    assert client.get(address, headers={"Host": "localhost"}).status_code == 200


def test_an_unforeseen_error_shows_no_details(sqlite_store, start_site, monkeypatch):
    url = start_site(sqlite_store)
    monkeypatch.setattr(sqlite_store, "get", lambda ids: {}["a secret"])
    answer = httpx.get(f"{url}/article?id=1", timeout=60, trust_env=False)
    assert answer.status_code == 500
    assert "a fault in newsrank" in answer.text
    assert "secret" not in answer.text
    assert "Content-Security-Policy" in answer.headers


def test_a_month_as_the_end_of_a_period_is_all_of_it(client):
    for month in ("2026-03", "March 2026"):
        assert client.get("/api/search", params={"from": month, "to": month}).json()["total"] == 4


def test_an_empty_store_has_every_view_with_advice_that_fits(store, start_site):
    with httpx.Client(base_url=start_site(store), timeout=60, trust_env=False) as client:

        def text(address):
            return client.get(address).raise_for_status().text

        assert "stop it first" in text("/")
        assert "there is none yet" in text("/alerts")
        assert "Start a watchlist" in text("/portfolio")
        form = {"watchlist": "mine", "names": "Tarn Rail"}
        client.post("/watchlists/add", data=form, headers={"Sec-Fetch-Site": "same-origin"})
        assert "No article here has been about a watched name" in text("/alerts")
        for address in ("/portfolio", "/brief", "/brief.html", "/compare?name=Tarn+Rail"):
            assert "Never matched" in text(address)
        assert text("/api/daily.csv").count("Tarn Rail") == 7
        assert client.get("/api/compare").json()["entities"] == []
