"""Sends articles through real workers, for `benchmarks.worker`."""

import json
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from typing import NamedTuple

from kafka import KafkaConsumer

from streamer.kafka.messages import Incoming, arrival_ms
from streamer.settings.sources import SourceSettings
from streamer.sources import GoodRecord, Inputs

WORDS = 400
PARTITIONS = 12


def read_articles(path, count):
    """Articles cut to `WORDS` words, with ids that give every partition the same number."""
    start = re.compile(rf"\s*(?:\S+\s+){{{WORDS}}}")
    records = (record for record in Inputs([path], SourceSettings.load()) if isinstance(record, GoodRecord))
    cut = (
        (record.article.title, found[0]) for record in records if (found := start.match(record.article.text))
    )
    articles = [
        {"id": str(n), "title": title, "text": text}
        for n, (title, text) in enumerate(islice(cycle(cut), count))
    ]
    if not articles:
        sys.exit(f"{path} has no article of {WORDS} words or more.")
    return articles


class Trip(NamedTuple):
    """When an article was sent and stored by the broker, and when its result was sent and seen."""

    sent: float
    stored: float
    ranked: float
    seen: float

    @classmethod
    def of(cls, sent, result, seen):
        revision = Incoming.of(result, timestamp_ms=result.timestamp).revision
        return cls(sent, arrival_ms(revision) / 1000, result.timestamp / 1000, seen)


class Road:
    """Publishes articles, and sees their results arrive."""

    def __init__(self, deployment):
        self.deployment = deployment
        deployment.create_topic(
            deployment.topics.articles, partitions=PARTITIONS, message_timestamp_type="LogAppendTime"
        )
        deployment.topics.prepare(deployment.topics.ranked)
        self._results = KafkaConsumer(
            deployment.topics.ranked,
            bootstrap_servers=deployment.settings.kafka,
            auto_offset_reset="earliest",
        )

    def start(self, role, **settings):
        options = {"scripted": False, "kafka_session_timeout": 15, "processes": "", **settings}
        worker = self.deployment.start_worker(role, **options).wait_until_ready()
        worker.wait_for_metric("newsrank_assigned_partitions", PARTITIONS, step="rank")
        return worker

    def send(self, articles, *, pause=lambda: 0):
        """Each article's `Trip`."""
        sent = {}

        def publish():
            due = time.time()
            for number, article in enumerate(articles):
                due += pause()
                time.sleep(max(0, due - time.time()))
                key = article["id"].encode()
                sent[key] = time.time()
                self.deployment.producer.send(
                    self.deployment.topics.articles,
                    json.dumps(article).encode(),
                    key,
                    partition=number % PARTITIONS,
                )

        with ThreadPoolExecutor() as pool:
            publishing = pool.submit(publish)
            arrived = {}
            while len(arrived) < len(articles):
                fetched = self._results.poll(timeout_ms=120_000)
                if not fetched:
                    publishing.result()
                    sys.exit(f"Results stopped coming. A worker's log:\n{self.deployment.workers[-1].log}")
                arrived |= {each.key: (each, time.time()) for records in fetched.values() for each in records}
        return [Trip.of(sent[key], *arrived[key]) for key in sent]

    def rate(self, articles):
        trips = self.send(articles)
        return len(articles) / (max(trip.seen for trip in trips) - trips[0].sent)
