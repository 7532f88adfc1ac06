"""Changes through the page, and who may make them."""

from contextlib import ExitStack

import httpx
import pytest

from pipeline.assembly import relink
from streamer.knowledge.in_force import KnowledgeInForce
from streamer.knowledge.relinking import relink_store
from streamer.settings.ranking import RankingSettings
from streamer.stores.watchlists import StoredWatchlists
from tests.results import in_order, ranked
from tests.waiting import wait_until

OWN = {"Sec-Fetch-Site": "same-origin"}
ADD = {"watchlist": "mine", "names": "Tarn Rail"}
WRITES = [f"/watchlists/{verb}" for verb in ("add", "watch", "remove", "delete")] + [
    "/alerts/read",
    "/entity/merge",
    "/entity/unmerge",
]


@pytest.fixture
def visit(start_site):
    with ExitStack() as stack:
        yield lambda store, **options: stack.enter_context(
            httpx.Client(base_url=start_site(store, **options), timeout=60, trust_env=False)
        )


def names(store):
    watchlist = StoredWatchlists(store.notes).get("mine")
    return watchlist and [row.name for row in watchlist.rows]


def test_a_list_is_made_mended_and_deleted_and_alerts_are_marked_as_read(desk_store, visit):
    client = visit(desk_store)

    def post(address, **fields):
        return client.post(address, data={"watchlist": "mine", **fields}, headers=OWN, follow_redirects=True)

    assert (
        "Watch Brindle Works instead" in post("/watchlists/add", names="Tarn Rail\r\n\r\nBrindel Works").text
    )
    post("/watchlists/watch", id="organization:brindle-works", replaces="Brindel Works")
    post("/watchlists/watch", id="person:ada-okafor")
    post("/watchlists/add", names="Company\tTicker\nQuiet Mills\tQMX")
    post("/watchlists/remove", name="Tarn Rail")
    assert names(desk_store) == ["Brindle Works", "Ada Okafor", "Quiet Mills"]

    mistake = post("/watchlists/add", names="Lagos\nTarn Rail, Quiet Mills")
    assert mistake.status_code == 400
    assert "Line 2: " in mistake.text
    assert "Tarn Rail, Quiet Mills</textarea>" in mistake.text
    assert "edit that file" in post("/watchlists/add", watchlist="holdings", names="Lagos").text
    assert post("/watchlists/add", names="a" * 1_000_001).status_code == 413
    post("/watchlists/delete")
    assert names(desk_store) is None

    assert "Unread" in client.get("/alerts").text
    newest = client.get("/api/alerts").json()[0]["raised"]
    assert "Unread" in post("/alerts/read", until="2001-01-01").text
    assert "Unread" not in post("/alerts/read", until=newest).raise_for_status().text


def test_only_the_pages_own_forms_can_write(sqlite_store, visit):
    client = visit(sqlite_store)
    others = [{"Sec-Fetch-Site": site} for site in ("cross-site", "same-site")]
    others += [{"Origin": origin} for origin in ("https://other.example", "null", "http://127.0.0.1:1")]
    for headers in [{}, *others]:
        assert {client.post(address, data=ADD, headers=headers).status_code for address in WRITES} == {403}
    assert client.get("/watchlists/add", params=ADD, headers=OWN).status_code == 405
    assert names(sqlite_store) is None

    client.post("/watchlists/add", data=ADD, headers={"Origin": str(client.base_url)})
    assert names(sqlite_store) == ["Tarn Rail"]


@pytest.mark.parametrize(
    ("settings", "status"),
    [
        ({"host": "0.0.0.0"}, 403),
        ({"allowed_hosts": "news.example"}, 403),
        ({"page_writes": False}, 403),
        ({"host": "0.0.0.0", "page_writes": True}, 303),
        ({"host": "0.0.0.0", "page_password": "pässword"}, 303),
    ],
)
def test_a_page_that_others_reach_only_reads_unless_it_has_a_password(sqlite_store, visit, settings, status):
    client = visit(sqlite_store, **settings)
    assert (
        client.post("/watchlists/add", data=ADD, headers=OWN, auth=("me", "pässword")).status_code == status
    )


def test_a_password_guards_all_but_the_probes(sqlite_store, visit):
    client = visit(sqlite_store, page_password="open:sesame")
    for address in ("/", "/api/search", "/openapi.json", "/brief.html", "/nowhere"):
        for wrong in ("", "Basic !", "Basic bWU6b3Blbg==", "Bearer open:sesame"):
            assert client.get(address, headers={"Authorization": wrong}).status_code == 401
    assert client.post("/watchlists/add", data=ADD, headers=OWN).status_code == 401
    assert client.get("/", auth=("anyone", "open:sesame")).status_code == 200
    assert client.get("/healthz").status_code == 200


def test_a_merge_reaches_stored_and_new_articles_and_can_be_undone(store, start_indexer, visit, tmp_path):
    (tmp_path / "aliases.csv").write_text("name,alias\nTarn Rail,Tarnrail")
    settings = RankingSettings(aliases=tmp_path / "aliases.csv")
    store.knowledge, of_ranker = KnowledgeInForce(settings, store.notes), KnowledgeInForce(settings)()
    index, client = start_indexer(store), visit(store)

    def rank(*names, first):
        articles = [ranked(f"{first} {n}", f"{n} grew.", {f"organization:{n}": 0.9}) for n in names]
        index(in_order([relink(article, of_ranker) for article in articles], first=first))

    def change(address, **fields):
        client.post(address, data={"id": "organization:velmora-lines", **fields}, headers=OWN)
        wait_until(lambda: "lack the latest merges" in client.get("/search").text, "the notice")
        list(relink_store(store, store.knowledge()))
        assert client.get("/api/status").json()["attention"] == []

    def articles():
        return client.get("/api/entity?id=organization:tarn-rail").json()["articles"]

    rank("Tarn Rail", "Velmora Lines", first=1)
    for into in ("Nobody Here", "Velmora Lines"):
        mistake = client.post(
            "/entity/merge", data={"id": "organization:velmora-lines", "into": into}, headers=OWN
        )
        assert "No other stored entity" in mistake.text
    change("/entity/merge", into="Tarn Rail")
    rank("Velmora Lines", "Tarnrail", first=3)
    assert articles() == 4
    assert "Velmora Lines</bdi> is" in client.get("/watchlists").text
    change("/entity/unmerge")
    assert articles() == 2
