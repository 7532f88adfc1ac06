"""Topics that change under a running worker, and topics that aren't as newsrank would make them."""

import json
import random

import pytest
from kafka import KafkaAdminClient, TopicPartition, errors
from kafka.admin import ConfigResource
from kafka.structs import OffsetAndMetadata

from streamer.kafka.publisher import Publisher
from streamer.kafka.topics import Outgoing
from tests.rig.scripted import HOLD
from tests.waiting import wait_until

# The clients' own default is five minutes. The benchmarks measure the real delay.
SOON = {"timeout": 120}


def config(deployment, topic, name):
    described = deployment.admin.describe_configs([ConfigResource("topic", topic)], config_filter="all")
    return described["topic"][topic][name]["value"]


def wait_until_indexed(deployment, traffic, worker):
    traffic.flush()
    worker.wait_for(lambda: deployment.count("articles") == len(traffic.titles), "every article", **SOON)


@pytest.mark.parametrize(
    ("n_new", "partitions"), [(40, 1), (4, 2)], ids=["past the old offsets", "short of them"]
)
def test_nothing_is_skipped_when_the_articles_topic_is_recreated_in_mid_batch(
    deployment, traffic, n_new, partitions
):
    worker = deployment.start_worker().wait_until_ready()
    for partition in range(4):
        traffic.articles(10, partition=partition)
    traffic.reconcile()
    in_hand = traffic.article(cue=HOLD, partition=3)
    deployment.wait_until_held(worker)

    deployment.recreate_topic(deployment.topics.articles, partitions=partitions)
    traffic.articles(n_new - 1)
    traffic.article(in_hand)
    traffic.flush()
    deployment.cue("release")

    wait_until_indexed(deployment, traffic, worker)
    traffic.reconcile()
    assert "was created anew" in worker.log


def test_a_commit_that_outlived_its_topic_is_void_and_one_by_an_operator_holds(deployment, traffic):
    for partition in (0, 1):
        ids = traffic.articles(5, partition=partition)
    traffic.flush()
    topic = deployment.topics.articles
    commits = {
        TopicPartition(topic, 0): OffsetAndMetadata(3, "the id of an earlier topic", -1),
        TopicPartition(topic, 1): OffsetAndMetadata(2, "", -1),
    }
    deployment.admin.alter_group_offsets(f"{deployment.prefix}-rank", commits)
    for skipped in ids[:2]:
        del traffic.titles[skipped]
    deployment.start_worker()
    traffic.reconcile()


def test_a_new_partition_and_a_recreated_ranked_topic_are_noticed(deployment, traffic):
    topics, worker = deployment.topics, deployment.start_worker().wait_until_ready()
    traffic.articles(20)
    traffic.reconcile()

    deployment.admin.delete_topics([topics.ranked])
    worker.wait_for(
        lambda: f"waiting for {topics.ranked}" in worker.get("/readyz")[1], "it to say so", **SOON
    )
    traffic.articles(5)
    deployment.create_topic(topics.ranked)
    deployment.admin.create_partitions({topics.articles: 5})
    wait_until(lambda: len(deployment.admin.describe_topics([topics.articles])[0]["partitions"]) == 5, "five")
    traffic.articles(30, partition=4, producer=deployment.new_producer())

    wait_until_indexed(deployment, traffic, worker)
    traffic.check_indices()
    worker.wait_until_ready()


@pytest.mark.parametrize("codec", ["producer", "uncompressed", "gzip", "snappy", "lz4", "zstd"])
def test_whatever_fits_is_taken_by_a_topic_with_a_codec_of_its_own(deployment, codec):
    topics, chance = deployment.topics, random.Random(1)
    deployment.create_topic(topics.ranked, compression_type=codec, max_message_bytes=100_000)
    topics.prepare(topics.ranked)
    mentions = [
        {"start": chance.randrange(10**6), "text": f"Firm {chance.randrange(999)}"} for _ in range(30_000)
    ]
    content = json.dumps(mentions).encode()
    messages = (Outgoing(topics.ranked, b"a", content[:size]) for size in range(600_000, 0, -5_000))
    largest = next(filter(topics.fits, messages))
    with Publisher(deployment.settings, topics) as publisher:
        publisher.send(largest)
    assert len(largest.value) > (90_000 if codec == "uncompressed" else 200_000)


def test_tombstones_stay_for_a_year_also_on_an_older_topic_unless_a_time_was_chosen(deployment):
    topics, year = deployment.topics, str(365 * 86_400_000)
    topics.prepare(topics.ranked)
    assert config(deployment, topics.ranked, "delete.retention.ms") == year
    for chosen, expected in [({}, year), ({"delete_retention_ms": 5}, "5")]:
        deployment.recreate_topic(topics.ranked, cleanup_policy="compact", **chosen)
        topics.prepare(topics.ranked)
        wait_until(
            lambda ms=expected: config(deployment, topics.ranked, "delete.retention.ms") == ms, "the time"
        )


def test_a_ranked_topic_that_is_not_compacted_is_warned_of(deployment, caplog):
    deployment.create_topic(deployment.topics.ranked)
    deployment.topics.prepare(deployment.topics.ranked)
    assert "isn't compacted" in caplog.text


def test_a_service_that_refuses_large_messages_is_asked_for_smaller_ones(deployment, monkeypatch):
    create = KafkaAdminClient.create_topics

    def as_a_hosted_service(admin, wanted, **options):
        if any(int(each["configs"].get("max.message.bytes", 0)) > 8 * 2**20 for each in wanted.values()):
            raise errors.PolicyViolationError("max.message.bytes exceeded max limit of 8388608")
        return create(admin, wanted, **options)

    monkeypatch.setattr(KafkaAdminClient, "create_topics", as_a_hosted_service)
    deployment.topics.prepare(deployment.topics.ranked)
    assert deployment.topics.limits[deployment.topics.ranked] == 8 * 2**20
