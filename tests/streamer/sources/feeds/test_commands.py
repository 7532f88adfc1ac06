"""`run` and `publish` on a feed, as processes."""

import json
import os
import sys

from streamer.stores.sqlite.store import SqliteStore
from tests.rig.deployment import Deployment
from tests.rig.process import Worker
from tests.sites import PAGE, STORY, item, rss


def test_run_follows_a_feed_and_fetches_nothing_twice_after_a_restart(site, tmp_path):
    environment = {**os.environ, "SCRIPT": str(tmp_path)}
    command = [
        sys.executable,
        "-m",
        "tests.rig.scripted",
        "run",
        f"{site.url}/feed",
        "--data",
        tmp_path / "data",
    ]
    site.pages |= {"/a": PAGE, "/b": PAGE}
    items = []
    for name in "ab":
        service = Worker(
            [*command, "--port", "0"], environment=environment, log_file=tmp_path / f"{name}.log"
        )
        try:
            service.wait_until_ready()
            items.append(item(name, link=f"/{name}"))
            site.pages["/feed"] = rss(*items)
            service.wait_for_metric("newsrank_articles_total", 1, outcome="indexed")
            service.stop()
            assert service.process.returncode == 0
        finally:
            service.kill()
    with SqliteStore(tmp_path / "data") as store:
        assert [article.text for article in store.get(["urn:a", "urn:b"]).values()] == [
            "\n\n".join(STORY)
        ] * 2
    assert len(site.asked("/a")) == 1


def test_publish_sends_each_item_once(site, kafka_address, elasticsearch_url, prefix, tmp_path):
    with Deployment(kafka_address, elasticsearch_url, prefix, tmp_path) as deployment:
        for items in ([item("a")], [item("b"), item("a")]):
            site.pages["/feed"] = rss(*items)
            assert deployment.run("publish", "--once", f"{site.url}/feed").returncode == 0
        sent = deployment.read(deployment.topics.articles)
    assert sorted(json.loads(message.value)["id"] for message in sent) == ["urn:a", "urn:b"]
    assert all(message.is_polled for message in sent)
