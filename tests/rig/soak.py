"""`make soak`: mixes every fault under steady traffic, on servers of its own, and reconciles the ids."""

import argparse
import random
import signal
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

from tests.release import Release
from tests.rig.deployment import Deployment
from tests.rig.proxy import FaultyProxy
from tests.rig.scripted import CRASH, RAISE
from tests.rig.traffic import Traffic
from tests.servers.broker import Kafka
from tests.servers.search import chosen_search_server

N_WORKERS = 2
SESSION_TIMEOUT = 6


class Faults:
    """Each public method but `check_workers` is a fault, and mends it before it returns. `upgrade` comes once."""

    def __init__(self, chance, deployment, traffic, kafka, search, proxy):
        self._chance, self._deployment, self._traffic = chance, deployment, traffic
        self._kafka, self._search, self._proxy = kafka, search, proxy
        release = Release(deployment.folder / "release-0.1.0")
        self._workers = [
            deployment.start_released_worker(
                release, "all", kafka_session_timeout=SESSION_TIMEOUT
            ).wait_until_ready()
            for _ in range(N_WORKERS)
        ]

    def upgrade(self):
        """One at a time, so that an old indexer meets newer results."""
        for old in list(self._workers):
            self._workers.append(self._start().wait_until_ready())
            time.sleep(self._chance.uniform(3, 8))
            self._workers.remove(old)
            assert old.stop() == 0

    def delete_articles(self):
        """Some are stored by then, and some may still be on their way."""
        ids = self._traffic.articles(5)
        self._deployment.producer.flush()
        done = self._deployment.run("delete", *ids)
        assert done.returncode in (0, 1), done.stderr
        self._traffic.titles |= dict.fromkeys(ids)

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

    def _start(self):
        settings = {"kafka_session_timeout": SESSION_TIMEOUT, "shutdown_timeout": 5}
        return self._deployment.start_worker(seconds_each=0.02, elasticsearch=self._proxy.url, **settings)

    def _take_one(self):
        return self._workers.pop(self._chance.randrange(len(self._workers)))


def send_traffic(traffic, chance, stopped):
    ids = traffic.articles(10)
    n_sent = len(ids)
    while not stopped.wait(chance.expovariate(20)):
        n_sent += 1
        roll = chance.random()
        if roll < 0.002:
            traffic.article(cue=CRASH, rejected="model_crash")
        elif roll < 0.01:
            traffic.article(cue=RAISE, rejected="model_error")
        elif roll < 0.03:
            traffic.message(b"{" + chance.randbytes(8).hex().encode(), rejected="invalid_json")
        elif roll < 0.1:
            traffic.tombstone(chance.choice(ids[-100:]))
        elif roll < 0.35:
            traffic.article(chance.choice(ids[-100:]))
        else:
            ids.append(traffic.article())
    return n_sent


def soak(seed, minutes, folder):
    chance, stopped, tally = random.Random(seed), Event(), Counter()
    names = [name for name in vars(Faults) if not name.startswith(("_", "check", "upgrade"))]
    with (
        Kafka() as kafka,
        chosen_search_server() as search,
        FaultyProxy(search.url) as proxy,
        Deployment(kafka.address, search.url, "soak", folder) as deployment,
        ThreadPoolExecutor() as pool,
    ):
        traffic = Traffic(deployment)
        faults = Faults(chance, deployment, traffic, kafka, search, proxy)
        sending = pool.submit(send_traffic, traffic, random.Random(seed), stopped)
        started = time.monotonic()
        try:
            faults.upgrade()
            # Whole rounds, so that even a short run has each fault.
            while not tally or time.monotonic() - started < minutes * 60:
                for name in chance.sample(names, len(names)):
                    time.sleep(chance.uniform(1, 6))
                    print(f"{time.monotonic() - started:5.0f} s  {name.replace('_', ' ')}", flush=True)
                    getattr(faults, name)()
                    faults.check_workers()
                    tally[name] += 1
        finally:
            stopped.set()
        n_sent = sending.result()
        n_repeats = traffic.reconcile(timeout=600)
        faults.check_workers()
        print(
            f"Seed {seed}: {n_sent:,} messages through {tally.total()} faults. "
            f"{deployment.count('articles'):,} articles are indexed, each once and in its last version. "
            f"None was lost or wrongly rejected; {n_repeats:,} results were repeated on the ranked topic."
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--minutes", type=float, default=10)
    arguments = parser.parse_args()
    logs = Path(tempfile.mkdtemp(prefix="newsrank-soak-"))
    print(f"The workers' logs are in {logs}")
    soak(arguments.seed, arguments.minutes, logs)
