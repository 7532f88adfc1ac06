"""Runs the stack's own commands with the real model and a real Prometheus, then the dashboards' queries."""

import json
import math
import re
import secrets
import sys
from contextlib import closing
from pathlib import Path

import pytest

from deploy.kibana.objects import saved_objects
from streamer.indexing.indexer import Indexer
from streamer.settings.index import IndexSettings
from tests.deploy import kibana_requests
from tests.programs import ROOT, output_of
from tests.results import ranked, version, with_news
from tests.rig.deployment import Deployment
from tests.rig.process import Worker
from tests.rig.proxy import FaultyProxy
from tests.servers.base import free_port
from tests.servers.prometheus import Prometheus
from tests.waiting import wait_until

PANELS = json.loads((ROOT / "deploy/grafana/dashboards/newsrank.json").read_text())["panels"]
SERVERS = ("rank", "index", "page")


def of_type(kind):
    objects = [saved for saved in saved_objects() if saved["type"] == kind]
    return pytest.mark.parametrize("saved", objects, ids=[saved["id"] for saved in objects])


class Stack:
    """Only addresses, the prefix and the samples' folder differ from what Compose would run."""

    def __init__(self, services, deployment, proxy):
        self.deployment, self._services, self._proxy = deployment, services, proxy
        self.ports = {name: free_port() for name in services}

    def start(self, name):
        log_file = self.deployment.folder / f"{name}.log"
        process = Worker(self._command(name), environment=self._environment(name), log_file=log_file)
        self.deployment.workers.append(process)
        return process

    def run(self, name):
        output_of(*self._command(name), env=self._environment(name))

    def check_health(self, name):
        _, _, *arguments = self._services[name]["healthcheck"]["test"]
        output_of(sys.executable, *(each.replace(":8000", f":{self.ports[name]}") for each in arguments))

    def search(self, alias, request):
        return self.deployment.server.request("POST", f"/{self.index(alias)}/_search", request)

    def index(self, alias):
        return alias.replace("news", self.deployment.prefix, 1)

    def _command(self, name):
        program, *arguments = (self._services[name]["entrypoint"] or ["newsrank"]) + self._services[name][
            "command"
        ]
        return [Path(sys.executable).with_name(program), *map(_in_checkout, arguments)]

    def _environment(self, name):
        variables = {key: _in_checkout(value) for key, value in self._services[name]["environment"].items()}
        return variables | self.deployment.environment(port=self.ports[name], elasticsearch=self._proxy.url)


def _in_checkout(text):
    return re.sub("^/samples", lambda _: str(ROOT / "samples"), text)


@pytest.fixture(scope="module")
def stack(compose, kafka_address, elasticsearch_url, tmp_path_factory):
    """After the samples, two broken messages and a short outage of the store."""
    prefix, folder = f"test-{secrets.token_hex(5)}", tmp_path_factory.mktemp("stack")
    with (
        Deployment(kafka_address, elasticsearch_url, prefix, folder) as deployment,
        FaultyProxy(elasticsearch_url) as proxy,
    ):
        stack = Stack(compose(), deployment, proxy)
        rank, index = stack.start("rank"), stack.start("index").wait_until_ready()
        page = stack.start("page")
        with Prometheus(
            *(f"127.0.0.1:{stack.ports[name]}" for name in ("rank", "index"))
        ) as stack.prometheus:
            rank.wait_until_ready()
            page.wait_until_ready()
            # A rate needs a sample from before the load, and a series begins with its first event.
            for number in (1, 2):
                proxy.fault = "unreachable"
                errors = index.metric("newsrank_store_errors_total")
                deployment.producer.send(deployment.topics.articles, b"{")
                stack.run("publish")
                index.wait_for_metric("newsrank_store_errors_total", errors + 1)
                proxy.fault = None
                deployment.wait_until_drained(timeout=600)
                _wait_for_scrapes(stack.prometheus, number)
            _store_tones_and_events(deployment.store)
            yield stack


def _store_tones_and_events(store):
    """So that the dashboard is checked on each of its fields, whatever the model finds in the samples."""
    news = {"tone": -0.8, "events": ["legal", "market"], "links": {"ticker": "ACM"}}
    cast = {"organization:Acme": 0.9, "organization:Borel": 0.8, "person:Ada Okafor": 0.6}
    article = ranked(
        "suit",
        "Ada Okafor sued Acme and Borel.",
        cast,
        title="A suit",
        source="Wire",
        url="https://wire.example/suit",
        hours=240,
    )
    with closing(Indexer(store, IndexSettings())) as indexer:
        indexer.index(
            [version(with_news(article, {"Acme": news, "Borel": news, "Ada Okafor": {"tone": 0.5}}))]
        )
    store.refresh()


def _wait_for_scrapes(prometheus, n_rounds):
    n_articles = n_rounds * len((ROOT / "samples/articles.jsonl").read_text().splitlines())
    counts = "sum by (step) (newsrank_latency_seconds_count) or sum(newsrank_rejections_total)"
    expected = [n_rounds, n_articles, n_articles]
    wait_until(lambda: sorted(prometheus.query(counts)) == expected, "Prometheus to scrape the counts")


@pytest.mark.parametrize("name", SERVERS)
def test_a_services_health_check_passes(stack, name):
    stack.check_health(name)


@pytest.mark.parametrize("panel", PANELS, ids=[panel["title"] for panel in PANELS])
def test_every_query_of_a_grafana_panel_returns_data(stack, panel):
    values = []
    for target in panel["targets"]:
        found = stack.prometheus.query(target["expr"].replace("$__rate_interval", "1h"))
        assert any(map(math.isfinite, found)), target["expr"]
        values += found
    assert any(value > 0 for value in values) or panel["title"] in ("Lag", "GPU memory")


def test_every_series_that_a_rule_reads_exists(stack):
    rules = (ROOT / "deploy/prometheus/rules.yml").read_text()
    selectors = set(re.findall(r"newsrank_\w+(?:\{.*?\})?", rules))
    assert selectors
    assert [selector for selector in selectors if not stack.prometheus.query(selector)] == []


@of_type("index-pattern")
def test_a_data_view_has_documents_and_a_date_to_place_them_by(stack, saved):
    alias, time = saved["attributes"]["title"], saved["attributes"]["timeFieldName"]
    answer = stack.search(alias, {"size": 0, "aggs": {"newest": {"max": {"field": time}}}})
    assert answer["aggregations"]["newest"]["value_as_string"].startswith("2026-03")


@of_type("lens")
def test_a_kibana_chart_has_rows_with_a_value_in_every_cell(stack, saved):
    answer = stack.search(saved["references"][0]["id"], kibana_requests.lens_request(saved["attributes"]))
    rows = kibana_requests.lens_rows(
        answer["aggregations"], kibana_requests.lens_columns(saved["attributes"])
    )
    assert len(rows) > 1
    assert all(cell for row in rows for cell in row)


@of_type("search")
def test_a_saved_search_fills_each_of_its_columns(stack, saved):
    answer = stack.search(saved["references"][0]["id"], kibana_requests.search_request(saved["attributes"]))
    assert {name for hit in answer["hits"]["hits"] for name in hit["fields"]} == set(
        saved["attributes"]["columns"]
    )


@of_type("dashboard")
def test_choosing_an_entity_leaves_something_in_every_index_of_the_dashboard(stack, saved):
    [chooser] = json.loads(saved["attributes"]["controlGroupInput"]["panelsJSON"]).values()
    field = chooser["explicitInput"]["fieldName"]
    offered = []
    for alias in {
        panel["references"][0]["id"] for panel in saved_objects() if panel["type"] in ("lens", "search")
    }:
        answer = stack.search(
            alias, {"size": 0, "aggs": {"names": {"terms": {"field": field, "size": 1000}}}}
        )
        offered.append({bucket["key"] for bucket in answer["aggregations"]["names"]["buckets"]})
    assert set.intersection(*offered)
