import json

from streamer.kafka.messages import revision_headers


def test_the_newest_version_wins_also_on_the_topic_when_an_older_one_comes_last(deployment, traffic):
    revised, deleted, restored = traffic.articles(3)
    worker = deployment.start_worker()
    traffic.reconcile()
    first_versions = deployment.read(deployment.topics.ranked)
    traffic.article(revised)
    traffic.tombstone(deleted)
    traffic.tombstone(restored)
    traffic.article(restored)
    traffic.tombstone("never-sent")
    traffic.reconcile()

    outdated = worker.metric("newsrank_articles_total", outcome="outdated")
    for old in first_versions:
        deployment.producer.send(deployment.topics.ranked, old.value, old.key, revision_headers(old.revision))
    worker.wait_for_metric("newsrank_articles_total", outdated + 3, outcome="outdated")
    traffic.reconcile()

    # The tombstone of its first version's expiry, which crossed the revision.
    (first,) = (each for each in first_versions if each.key == revised.encode())
    deployment.producer.send(
        deployment.topics.ranked, None, first.key, revision_headers(first.revision)
    ).get()
    traffic.reconcile()


def test_the_later_of_two_versions_on_different_partitions_wins(deployment, traffic):
    traffic.article("moved", partition=3)
    traffic.flush()
    traffic.articles(20, partition=0)
    traffic.flush()
    deployment.read(
        deployment.topics.articles
    )  # Versions in one millisecond have no order across partitions.
    traffic.article("moved", partition=1)
    traffic.flush()
    deployment.start_worker()
    traffic.reconcile()


def test_a_result_in_a_newer_format_is_rejected_as_such(deployment):
    deployment.start_worker("index").wait_until_ready()
    deployment.producer.send(
        deployment.topics.ranked, json.dumps({"schema_version": 3}).encode(), b"new"
    ).get(60)
    deployment.wait_until_drained("index")
    (rejection,) = deployment.lines("rejected")
    assert rejection["code"] == "newer_format" and "upgrade" in rejection["reason"]
