import json

from streamer.stores.alerts import AlertFilter
from tests.rig.alerting import EXPECTED, PEOPLE, REASONS, KillingWebhook, articles_due
from tests.waiting import wait_until


def test_kills_lose_no_alert_of_any_kind_and_raise_none_twice(deployment, traffic):
    watchlist, webhook = deployment.folder / "people.txt", KillingWebhook()
    watchlist.write_text("\n".join(PEOPLE))
    with webhook.serving() as url:
        settings = {"watchlist": watchlist, "webhook": url, "kafka_session_timeout": 2}
        worker = deployment.start_worker(**settings).wait_until_ready()
        for done, reason in enumerate(REASONS, 1):
            webhook.victim = worker
            for article in articles_due(reason):
                traffic.message(json.dumps(article).encode(), key=article["id"].encode())
            traffic.flush()
            wait_until(lambda: webhook.victim is None, "the kill")
            worker = deployment.start_worker(**settings)
            deployment.wait_until_drained()
            worker.wait_for(lambda done=done: len(webhook.taken) >= done * len(PEOPLE), "the posts")

    stored = {alert.id for alert in deployment.store.alerts.every(AlertFilter())}
    assert sorted(webhook.taken.values()) == EXPECTED
    assert {message.key.decode() for message in deployment.read(deployment.topics.alerts)} == stored
    assert webhook.taken.keys() == stored
