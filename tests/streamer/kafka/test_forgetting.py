"""`newsrank delete`, tombstones and `keep_days`, with workers running."""

import json
from datetime import UTC, datetime, timedelta

from streamer.kafka.messages import POLLED_HEADER
from streamer.stores.alerts import AlertFilter
from tests.rig.scripted import RAISE


def kept_on(deployment, topic):
    """What compaction leaves."""
    return {key: value for key, value in {m.key: m.value for m in deployment.read(topic)}.items() if value}


def test_a_deleted_source_is_gone_everywhere_and_nothing_brings_it_back(deployment, traffic):
    (deployment.folder / "watchlist.txt").write_text("Bo Lind0\nBo Lind2")
    licensed = traffic.articles(2, source="Wire")
    kept = traffic.article(source="Post")
    traffic.article("never-ranked", source="Wire", cue=RAISE)
    traffic.article("tombstoned", cue=RAISE)
    traffic.flush()
    worker = deployment.start_worker(watchlist=deployment.folder / "watchlist.txt")
    deployment.wait_until_drained()
    traffic.tombstone("tombstoned")
    worker.wait_for(lambda: len(kept_on(deployment, deployment.topics.rejected)) == 1, "its rejection to go")
    assert "2 stored article(s) would be" in deployment.run("delete", "--source", "wire", "--dry-run").stderr

    done = deployment.run("delete", "--source", "wire")

    assert (done.returncode, "Deleted 2 article(s) and 1 rejection(s)." in done.stderr) == (0, True), (
        done.stderr
    )
    assert [alert.article_id for alert in deployment.store.alerts.find(AlertFilter(), limit=9)] == [kept]
    assert not deployment.store.is_erasure_due()
    deployment.cue("mended")
    assert "Sent 0 again" in deployment.run("rejected", "--resend").stderr
    traffic.article(licensed[0], headers=[POLLED_HEADER])
    traffic.titles |= dict.fromkeys(licensed)
    del traffic.titles["never-ranked"]
    traffic.reconcile()
    assert worker.metric("newsrank_articles_total", outcome="withheld") == 1
    assert deployment.run("reindex").returncode == 0
    traffic.check_indices()

    traffic.article(licensed[1])  # Sent on purpose.
    traffic.reconcile()


def test_old_articles_expire_in_the_indices_and_on_the_topic(deployment, traffic):
    def send(id, *, days):
        published = datetime.now(UTC) - timedelta(days=days)
        fields = {"id": id, "title": f"Ada Okafor is {days} days older", "published": published.isoformat()}
        traffic.message(json.dumps(fields).encode(), key=id.encode())
        traffic.flush()

    send("old", days=40)
    send("young", days=20)
    deployment.start_worker("rank")
    first = deployment.start_worker("index")
    deployment.wait_until_drained()
    first.stop()
    assert deployment.count("articles") == 2

    second = deployment.start_worker("index", keep_days=30)
    send("old-on-arrival", days=50)

    second.wait_for(
        lambda: kept_on(deployment, deployment.topics.ranked).keys() == {b"young"}, "the tombstones"
    )
    deployment.wait_until_drained()
    assert (deployment.count("articles"), list(deployment.store.get(["young"]))) == (1, ["young"])
    assert not deployment.store.is_erasure_due()
