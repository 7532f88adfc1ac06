"""`make soak`: mixes every fault under steady traffic, on servers of its own, and reconciles the ids."""

import argparse
import random
import signal
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from threading import Event, Lock

from tests.release import Release
from tests.rig.deployment import Deployment
from tests.rig.proxy import FaultyProxy
from tests.rig.scripted import CRASH, RAISE
from tests.rig.traffic import Traffic
from tests.servers.broker import Kafka
from tests.servers.search import chosen_search_server
from tests.waiting import wait_until

N_WORKERS = 2
SESSION_TIMEOUT = 6


class Faults:
    """Each public method but `check_workers` is a fault, and mends it before it returns.

    The workers start as the last release, so `upgrade` comes first, and once.
    """

    def __init__(self, chance, deployment, sender, kafka, search, proxy):
        self._chance, self._deployment, self._sender = chance, deployment, sender
        self._kafka, self._search, self._proxy = kafka, search, proxy
        release = Release(deployment.folder / "release-0.1.0")
        start_released = partial(deployment.start_released_worker, release, "all", **self._settings())
        self._workers = [start_released().wait_until_ready() for _ in range(N_WORKERS)]

    def upgrade(self):
        """A rolling one, in which an old indexer is active while a new worker ranks."""
        for _ in range(N_WORKERS):
            time.sleep(self._chance.uniform(5, 10))
            self._workers.append(self._start().wait_until_ready())
            time.sleep(self._chance.uniform(5, 10))
            assert self._workers.pop(0).stop() == 0

    def delete_articles(self):
        ids = self._sender.retire(self._chance, 20)
        done = self._deployment.run("delete", *ids)
        # Status 1 is for an article that is still on its way to the store.
        assert done.returncode in (0, 1) and "Deleted" in done.stderr, done.stderr

    def recreate_the_articles_topic(self):
        """Only what the workers hadn't read would go with the topic, so they read it all first."""
        with self._sender.paused() as traffic:
            self._deployment.wait_until_drained("rank", timeout=600)
            partitions, topic = self._chance.randint(2, 6), self._deployment.topics.articles
            self._deployment.recreate_topic(
                topic, partitions=partitions, message_timestamp_type="LogAppendTime"
            )
            self._wait_for(traffic.articles(300))

    def recreate_the_ranked_topic(self):
        """Its owner then publishes the articles again, so that the indices can still be rebuilt."""
        with self._sender.paused() as traffic:
            self._deployment.wait_until_drained(timeout=600)
            self._deployment.recreate_topic(self._deployment.topics.ranked, cleanup_policy="compact")
            traffic.titles = {id: title for id, title in traffic.titles.items() if title}
            self._wait_for([traffic.article(id) for id in list(traffic.titles)])

    def kill_a_worker(self):
        self._take_one().kill()
        self._workers.append(self._start().wait_until_ready())

    def replace_a_worker(self):
        self._workers.append(self._start().wait_until_ready())
        assert self._take_one().stop() == 0

    def freeze_a_worker(self):
        worker = self._chance.choice(self._workers)
        worker.send(signal.SIGSTOP)
        time.sleep(2 * SESSION_TIMEOUT)
        worker.send(signal.SIGCONT)

    def restart_the_broker(self):
        self._kafka.stop(self._chance.choice([signal.SIGKILL, signal.SIGTERM]))
        time.sleep(self._chance.uniform(0, 15))
        self._kafka.start()

    def stop_the_search_server_for_a_minute(self):
        self._search.stop()
        time.sleep(60)
        self._search.start()

    def overload_or_hang_the_store(self):
        self._proxy.fault = self._chance.choice(["overloaded", "hang"])
        time.sleep(self._chance.uniform(3, 12))
        self._proxy.fault = None

    def make_an_index_read_only(self):
        index = f"{self._deployment.prefix}-{self._chance.choice(['articles', 'entities'])}"
        self._deployment.server.request("PUT", f"/{index}/_settings", {"index.blocks.write": True})
        time.sleep(self._chance.uniform(3, 12))
        self._deployment.server.request("PUT", f"/{index}/_settings", {"index.blocks.write": None})

    def reindex(self):
        done = self._deployment.run("reindex")
        assert done.returncode == 0, done.stderr

    def check_workers(self):
        for worker in self._workers:
            assert worker.is_running, f"A worker ended by itself:\n{worker.log}"

    def _settings(self):
        return {
            "kafka_session_timeout": SESSION_TIMEOUT,
            "shutdown_timeout": 5,
            "elasticsearch": self._proxy.url,
        }

    def _start(self):
        return self._deployment.start_worker(seconds_each=0.02, **self._settings())

    def _wait_for(self, ids):
        """The lag can't tell: until the workers notice, their commits are the old topic's."""
        titles = {id: self._sender.traffic.titles[id] for id in ids}
        wait_until(
            lambda: {id: each.title for id, each in self._deployment.store.get(ids).items()} == titles,
            "the new topic's articles",
            timeout=600,
            pause=2,
        )

    def _take_one(self):
        return self._workers.pop(self._chance.randrange(len(self._workers)))


class Sender:
    """About twenty messages a second, among them revisions, tombstones and some to be rejected."""

    def __init__(self, traffic, chance):
        self.traffic, self._chance = traffic, chance
        self._turn = Lock()
        self._ids = []

    def run(self, stopped):
        while not stopped.wait(self._chance.expovariate(20)):
            with self._turn:
                self._send_one()

    @contextmanager
    def paused(self):
        with self._turn:
            self.traffic.flush()
            yield self.traffic

    def retire(self, chance, count):
        """Articles that are to be deleted by other means, and so get no more messages."""
        with self.paused():
            live = [id for id in self._ids if self.traffic.titles.get(id)]
            chosen = chance.sample(live, count)
            self._ids = [id for id in self._ids if id not in chosen]
            self.traffic.titles |= dict.fromkeys(chosen)
        return chosen

    def _send_one(self):
        traffic, chance = self.traffic, self._chance
        roll = chance.random() if self._ids else 1
        if roll < 0.002:
            traffic.article(cue=CRASH, rejected="model_crash")
        elif roll < 0.01:
            traffic.article(cue=RAISE, rejected="model_error")
        elif roll < 0.03:
            traffic.message(b"{" + chance.randbytes(8).hex().encode(), rejected="invalid_json")
        elif roll < 0.1:
            traffic.tombstone(chance.choice(self._ids[-100:]))
        elif roll < 0.35:
            traffic.article(chance.choice(self._ids[-100:]))
        else:
            self._ids.append(traffic.article())


FAULTS = [name for name in vars(Faults) if not name.startswith(("_", "check", "upgrade"))]


def soak(seed, minutes, names, folder):
    chance, stopped, tally = random.Random(seed), Event(), Counter()
    with (
        Kafka() as kafka,
        chosen_search_server() as search,
        FaultyProxy(search.url) as proxy,
        Deployment(kafka.address, search.url, "soak", folder) as deployment,
        ThreadPoolExecutor() as pool,
    ):
        traffic = Traffic(deployment)
        sender = Sender(traffic, random.Random(seed))
        faults = Faults(chance, deployment, sender, kafka, search, proxy)
        sending = pool.submit(sender.run, stopped)
        started = time.monotonic()
        try:
            # Whole rounds, so that even a short run has each fault.
            while not tally or time.monotonic() - started < minutes * 60:
                for name in ([] if tally else ["upgrade"]) + chance.sample(names, len(names)):
                    time.sleep(chance.uniform(1, 6))
                    print(f"{time.monotonic() - started:5.0f} s  {name.replace('_', ' ')}", flush=True)
                    getattr(faults, name)()
                    faults.check_workers()
                    tally[name] += 1
        finally:
            stopped.set()
        sending.result()
        n_repeats = traffic.reconcile(timeout=600)
        faults.check_workers()
        print(
            f"Seed {seed}: {traffic.n_sent:,} messages through {tally.total()} faults. "
            f"{deployment.count('articles'):,} articles are indexed, each once and in its last version. "
            f"None was lost or wrongly rejected; {n_repeats:,} results were repeated on the ranked topic."
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--only", nargs="+", choices=FAULTS, default=FAULTS, help="after the upgrade")
    arguments = parser.parse_args()
    logs = Path(tempfile.mkdtemp(prefix="newsrank-soak-"))
    print(f"The workers' logs are in {logs}")
    soak(arguments.seed, arguments.minutes, arguments.only, logs)
