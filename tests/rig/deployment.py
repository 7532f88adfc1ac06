"""One prefix's topics, indices and workers."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, closing
from functools import cached_property
from pathlib import Path

from kafka import KafkaAdminClient, KafkaProducer, TopicPartition
from kafka.admin import OffsetSpec
from kafka.errors import RetriableError

from streamer.kafka.reader import TopicReader
from streamer.kafka.topics import Topics
from streamer.settings.kafka import KafkaSettings
from streamer.settings.store import StoreSettings
from streamer.stores.elastic.connection import Connection
from streamer.stores.opening import open_elasticsearch
from tests.rig.process import Worker
from tests.waiting import wait_until

ROOT = Path(__file__).parents[2]


class Deployment:
    """Keyword arguments named `settings` become `NEWSRANK_*` variables. Leaving its `with` removes it all."""

    def __init__(self, kafka, elasticsearch, prefix, folder):
        self.prefix, self.folder = prefix, folder
        self.settings = KafkaSettings(kafka=kafka, prefix=prefix, kafka_partitions=4)
        self.topics = Topics(self.settings)
        self.workers = []
        self._store_settings = StoreSettings(elasticsearch=elasticsearch, prefix=prefix)
        self._settings = {"kafka": kafka, "elasticsearch": elasticsearch, "prefix": prefix, "port": 0}
        self._settings |= {"kafka_partitions": 4, "kafka_session_timeout": 4, "processes": 2}
        self._resources = ExitStack()

    def __enter__(self):
        self.store = self._resources.enter_context(open_elasticsearch(self._store_settings))
        self.server = self._resources.enter_context(closing(Connection(self._store_settings)))
        self.admin = self._resources.enter_context(KafkaAdminClient(bootstrap_servers=self.settings.kafka))
        return self

    def __exit__(self, *_):
        with self._resources:
            for worker in self.workers:
                worker.kill()
            if indices := self.server.request("GET", f"/{self.prefix}-*/_alias"):
                self.server.request("DELETE", f"/{','.join(indices)}")
            if topics := [name for name in self.admin.list_topics() if name.startswith(f"{self.prefix}.")]:
                self.admin.delete_topics(topics)

    def environment(self, **settings):
        variables = {
            f"NEWSRANK_{name.upper()}": str(value) for name, value in (self._settings | settings).items()
        }
        own = {
            "SCRIPT": str(self.folder),
            "PYTHONPATH": f"{self.folder}:{ROOT}",
            "XDG_STATE_HOME": str(self.folder),
        }
        return os.environ | variables | own

    def start_worker(self, role="all", *, scripted=True, module=None, seconds_each=0, **settings):
        module = module or ("tests.rig.scripted" if scripted else "streamer")
        worker = Worker(
            [sys.executable, "-m", module, "worker", "--role", role],
            environment=self.environment(**settings) | {"SCRIPT_SECONDS": str(seconds_each)},
            log_file=self.folder / f"worker-{len(self.workers)}.log",
        )
        self.workers.append(worker)
        return worker

    def start_released_worker(self, release, role, **settings):
        worker = Worker(
            release.command("worker", "--role", role, scripted=True),
            environment=release.environment(self.environment(**settings)),
            log_file=self.folder / f"worker-{len(self.workers)}.log",
        )
        self.workers.append(worker)
        return worker

    def run(self, *arguments, **settings):
        """Runs a `newsrank` command to its end."""
        command = [sys.executable, "-m", "streamer", *map(str, arguments)]
        return subprocess.run(
            command, env=self.environment(**settings), capture_output=True, text=True, timeout=900
        )

    def lines(self, *arguments, **settings):
        """The JSON Lines that a command prints."""
        done = self.run(*arguments, **settings)
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    def cue(self, name):
        (self.folder / name).touch()

    def wait_until_held(self, worker):
        worker.wait_for((self.folder / f"held-{worker.pid}").exists, "the worker to be in mid-batch")

    def create_topic(self, name, *, partitions=1, **configs):
        configs = {key.replace("_", "."): str(value) for key, value in configs.items()}
        topic = {"num_partitions": partitions, "replication_factor": 1, "configs": configs}
        self.admin.create_topics({name: topic}, wait_for_metadata=True)

    def recreate_topic(self, name, **options):
        self.admin.delete_topics([name])
        wait_until(lambda: name not in self.admin.list_topics(), f"{name} to go")
        self.create_topic(name, **options)
        vars(self).pop("producer", None)  # It would send to partitions that are gone.

    def new_producer(self, **options):
        self.topics.prepare(self.topics.articles)
        producer = KafkaProducer(bootstrap_servers=self.settings.kafka, max_request_size=2**24, **options)
        self._resources.callback(producer.close, timeout=5)
        return producer

    @cached_property
    def producer(self):
        return self.new_producer(reconnect_backoff_max_ms=500)

    def read(self, topic):
        with TopicReader(self.settings, topic) as reader:
            return list(reader.messages())

    def lag(self, step):
        """By the offsets that the group has committed."""
        topic, group = self.topics.articles if step == "rank" else self.topics.ranked, f"{self.prefix}-{step}"
        try:
            if topic not in self.admin.list_topics():
                return float("inf")
            (described,) = self.admin.describe_topics([topic])
            partitions = [TopicPartition(topic, each["partition_index"]) for each in described["partitions"]]
            committed = self.admin.list_group_offsets(group)[group]
            ends = self.admin.list_partition_offsets(dict.fromkeys(partitions, OffsetSpec.LATEST))
        except RetriableError:  # A broker that has just started is not yet reached, or is loading its groups.
            return float("inf")
        return sum(end.offset - (committed[at].offset if at in committed else 0) for at, end in ends.items())

    def wait_until_drained(self, *steps, timeout=180):
        def explain():
            return "the workers to commit everything. Their logs:\n" + "\n".join(
                each.log for each in self.workers
            )

        for step in steps or ("rank", "index"):
            wait_until(lambda step=step: self.lag(step) == 0, explain, timeout=timeout, pause=0.25)

    def count(self, kind):
        self.store.refresh()
        return self.server.request("GET", f"/{self.prefix}-{kind}/_count")["count"]
