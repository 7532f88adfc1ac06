"""The main job, with the real model on real servers."""

import json

from schemas.alert import Alert
from tests.rig.deployment import ROOT
from tests.rig.traffic import Traffic

SAMPLES = ROOT / "samples/articles.jsonl"


def test_the_samples_are_ranked_and_indexed_once_and_the_broken_messages_among_them_rejected(deployment):
    lines = SAMPLES.read_bytes().splitlines()
    ids = {json.loads(line)["id"] for line in lines}
    traffic = Traffic(deployment)
    traffic.message(b'{"id": "cut", "text": "The mayor', rejected="invalid_json")
    traffic.message(b'{"text": "caf\xe9 prices rise"}', rejected="invalid_encoding")
    traffic.flush()
    assert deployment.run("publish", SAMPLES).returncode == 0
    traffic.message(b'{"id": "blank", "text": " "}', rejected="empty")
    traffic.message(None, key=b"\xff", rejected="invalid_tombstone")
    traffic.flush()

    worker = deployment.start_worker(scripted=False).wait_until_ready()
    deployment.wait_until_drained(timeout=600)

    traffic.check_rejections()
    results = [json.loads(message.value) for message in deployment.read(deployment.topics.ranked)]
    assert sorted(result["id"] for result in results) == sorted(ids)
    mentions = [
        (result, m) for result in results for entity in result["entities"] for m in entity["mentions"]
    ]
    assert all(result[m["field"]][m["start"] : m["end"]] == m["text"] for result, m in mentions)
    counts = (len(ids), sum(len(result["entities"]) for result in results))
    assert (deployment.count("articles"), deployment.count("entities")) == counts
    for outcome, expected in {"ranked": len(ids), "indexed": len(ids), "rejected": 4}.items():
        assert worker.metric("newsrank_articles_total", outcome=outcome) == expected
    assert worker.metric("newsrank_latency_seconds_count", step="index") == len(ids)
    assert worker.get("/healthz")[0] == 200

    hits = deployment.lines("search", results[0]["entities"][0]["name"])
    assert results[0]["id"] in json.dumps(hits)

    assert deployment.run("publish", SAMPLES).returncode == 0
    deployment.wait_until_drained(timeout=600)
    assert (deployment.count("articles"), deployment.count("entities")) == counts
    assert worker.stop() == 0
    assert "Traceback" not in worker.log


def test_an_alert_reaches_its_topic(deployment, traffic):
    watchlist = deployment.folder / "watchlist.txt"
    watchlist.write_text("Ada Okafor\n")
    id = traffic.article()
    deployment.start_worker(watchlist=watchlist)
    traffic.reconcile()
    (message,) = deployment.read(deployment.topics.alerts)
    alert = Alert.model_validate_json(message.value)
    assert (alert.id, alert.watched, alert.article_id) == (message.key.decode(), "Ada Okafor", id)
