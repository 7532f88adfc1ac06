"""Workers of release 0.1.0, and the topics and indices that they made."""

import json
from concurrent.futures import ThreadPoolExecutor

from fastapi.testclient import TestClient

from streamer.monitoring.health import Health
from streamer.stores.counts import Period
from streamer.stores.opening import open_elasticsearch
from streamer.views.entity import profile
from streamer.web.app import create_site
from tests.results import ranked, version, with_news

INDICES_WITH_A_RELATION = """
from streamer.indexing.indexer import Indexer
from streamer.settings.index import IndexSettings
from streamer.settings.store import StoreSettings
from streamer.stores.opening import open_elasticsearch
from tests.results import ranked, version

store = open_elasticsearch(StoreSettings.load())
store.prepare()
cast = {"organization:Acme": 0.9, "person:Ada Okafor": 0.8}
article = ranked("old", "Ada Okafor leads Acme.", cast, relations=[(2, "leads", 1)])
Indexer(store, IndexSettings()).index([version(article)])
store.refresh()
"""


def test_old_indices_are_read_as_they_are_and_upgraded_by_any_number_of_starters(
    release, deployment, store_settings, start_indexer
):
    def start(_):
        with open_elasticsearch(store_settings) as starter:
            starter.prepare()

    def formats():
        found = deployment.server.request("GET", f"/{deployment.prefix}-*/_mapping")
        return {index["mappings"]["_meta"]["format"] for index in found.values()}

    release.run_code(INDICES_WITH_A_RELATION, variables=deployment.environment())
    store = deployment.store
    store.check()
    before = profile(store, "organization:acme", Period())
    assert (formats(), before.relations[0].articles) == ({1}, 1)
    with TestClient(create_site(store, Health(stall_timeout=60)), base_url="http://localhost") as site:
        views = ["/", "/alerts", "/search?q=Acme&tone=bad", "/entity?id=organization:acme", "/article?id=old"]
        assert [view for view in views if site.get(view).status_code != 200] == []

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(start, range(4)))

    assert (formats(), profile(store, "organization:acme", Period())) == ({2}, before)
    cast = {"organization:Acme": 0.9, "person:Ada Okafor": 0.8}
    new = ranked("new", "Acme is sued, says its head Ada Okafor.", cast, relations=[(2, "leads", 1)])
    assert start_indexer(store)([version(with_news(new, {"Acme": {"tone": -0.7}}), 2)]).stored == 1
    after = profile(store, "organization:acme", Period())
    assert (after.tones, after.relations[0].articles) == ({"bad": 1}, 2)


def test_an_old_indexer_loses_nothing_of_a_newer_worker_s_results(release, deployment, traffic):
    (deployment.folder / "watchlist.txt").write_text("Bo Lind4")
    old_ranker = deployment.start_released_worker(release, "rank")
    old_indexer = deployment.start_released_worker(release, "index")
    _, revised, deleted = traffic.articles(3)
    traffic.message(b"{", rejected="invalid_json")
    traffic.reconcile()
    old_ranker.stop()

    deployment.start_worker("rank")
    traffic.article(revised)
    alerting, short_lived = traffic.articles(2)
    traffic.tombstone(deleted)
    traffic.tombstone(short_lived)
    traffic.flush()
    deployment.wait_until_drained()
    codes = [json.loads(each.value)["code"] for each in deployment.read(deployment.topics.rejected)]
    assert codes.count("newer_format") == 3

    indexer = deployment.start_worker("index", watchlist=deployment.folder / "watchlist.txt")
    indexer.wait_until_ready()
    old_indexer.kill()
    indexer.wait_for(lambda: "Took up 2 results" in indexer.log, "the rejected results")

    traffic.reconcile()
    assert [json.loads(each.value)["article_id"] for each in deployment.read(deployment.topics.alerts)] == [
        alerting
    ]
    assert deployment.run("reindex").returncode == 0
    traffic.check_indices()
