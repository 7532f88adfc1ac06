"""Measures real workers on real servers: `python -m benchmarks.worker MEASURE ARTICLES`.

throughput  articles a second of `newsrank rank`, then of a worker
latency     from publish to the ranked topic, at a third of a worker's capacity
scaling     a worker's pool of one and of two, and where the CPU went
overhead    results for a CPU second of the worker's own, with a model that costs nothing. ARTICLES is what
            `newsrank rank` printed
noticing    seconds until a new partition, and a recreated topic, are read. Takes no ARTICLES
indexing    the index step alone. ARTICLES is what `newsrank rank` printed
memory      growth over short articles with ever new names. Takes no ARTICLES

It starts its own servers, unless TEST_KAFKA and TEST_ELASTICSEARCH name running ones.
"""

import argparse
import json
import os
import random
import re
import secrets
import statistics
import string
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import psutil
from kafka import KafkaConsumer

from schemas.article import Article
from schemas.ranked import RankedArticle
from streamer.kafka.publisher import Publisher
from streamer.kafka.topics import Outgoing
from streamer.ranking.machine import Machine
from streamer.settings.sources import SourceSettings
from streamer.sources import GoodRecord, Inputs
from tests.rig.deployment import Deployment
from tests.rig.traffic import Traffic
from tests.servers.broker import Kafka
from tests.servers.search import chosen_search_server

WORDS = 400
WARM_UP = 32
PARTITIONS = 12
TURNS = 4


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
        """Seconds from first publish to last result, and each article's own from publish to result."""
        sent = {}

        def publish():
            due = time.perf_counter()
            for number, article in enumerate(articles):
                due += pause()
                time.sleep(max(0, due - time.perf_counter()))
                key = article["id"].encode()
                sent[key] = time.perf_counter()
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
                arrived |= {
                    record.key: time.perf_counter() for records in fetched.values() for record in records
                }
        return max(arrived.values()) - min(sent.values()), [arrived[key] - sent[key] for key in sent]

    def rate(self, articles):
        return len(articles) / self.send(articles)[0]


def rate_of_rank_command(deployment, articles):
    """Timed like a worker: from the first article sent to a warm process, to the last result."""
    command = [sys.executable, "-m", "streamer", "rank", "-"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        subprocess.Popen(
            command, env=deployment.environment(processes=Machine.measure().cores), **pipes
        ) as process,
        ThreadPoolExecutor() as pool,
    ):

        def write(batch):
            process.stdin.writelines(json.dumps(article).encode() + b"\n" for article in batch)
            process.stdin.flush()

        for batch in (articles[:WARM_UP], articles):
            started = time.perf_counter()
            pool.submit(write, batch)
            assert len(list(islice(process.stdout, len(batch)))) == len(batch)
        return len(articles) / (time.perf_counter() - started)


def throughput(deployment, path, count):
    """They take turns, so that a slow spell of the machine falls on all alike."""
    count, road, rates = count or 256, Road(deployment), defaultdict(list)
    everything = read_articles(path, TURNS * count)
    for turn in range(TURNS):
        articles = everything[turn * count : (turn + 1) * count]
        rates["newsrank rank"].append(rate_of_rank_command(deployment, articles))
        for role in ("all", "rank"):
            worker = road.start(role)
            road.send(articles[:WARM_UP])
            if role == "all":  # The last turn's results are still waiting to be indexed.
                deployment.wait_until_drained()
            rates[f"worker --role {role}"].append(road.rate(articles))
            worker.stop()
    alone = statistics.harmonic_mean(rates["newsrank rank"])
    for name, each in rates.items():
        rate, turns = statistics.harmonic_mean(each), ", ".join(f"{rate:.1f}" for rate in each)
        print(f"{name}: {rate:.1f} articles/s, or {rate / alone:.0%}. By turn: {turns}")


def latency(deployment, path, count):
    articles, road, chance = read_articles(path, count or 200), Road(deployment), random.Random(1)
    road.start("all")
    road.send(articles[:WARM_UP])
    capacity = road.rate(articles)
    deployment.wait_until_drained()
    _, seconds = road.send(articles, pause=lambda: chance.expovariate(capacity / 3))
    cuts = statistics.quantiles(seconds, n=100, method="inclusive")
    print(f"capacity {capacity:.1f} articles/s. At a third, with Poisson arrivals: ", end="")
    print(f"p50 {cuts[49]:.2f} s, p95 {cuts[94]:.2f} s, longest {max(seconds):.2f} s")


def cpu_seconds(worker):
    """Used so far by the models, by the worker around them, and by the whole machine."""
    parent = psutil.Process(worker.pid)
    machine = psutil.cpu_times()
    used = [sum(sum(process.cpu_times()[:2]) for process in group) for group in (parent.children(), [parent])]
    return [*used, machine.user + machine.nice + machine.system]


def scaling(deployment, path, count):
    articles, road, rates = read_articles(path, count or 256), Road(deployment), []
    for n_processes in (1, 2):
        worker = road.start("rank", threads=n_processes)
        road.send(articles[:WARM_UP])
        before = cpu_seconds(worker)
        seconds, _ = road.send(articles)
        models, agents, machine = (
            (now - then) / seconds for now, then in zip(cpu_seconds(worker), before, strict=True)
        )
        rates.append(len(articles) / seconds)
        print(
            f"A pool of {n_processes}: {rates[-1]:.1f} articles/s, {rates[-1] / rates[0]:.2f} times one. ",
            end="",
        )
        print(f"Cores: models {models:.2f}, agents {agents:.2f}, all else {machine - models - agents:.2f}")
        worker.stop()


def overhead(deployment, path, count):
    count, topics = count or 30_000, deployment.topics
    os.environ["RESULTS"] = str(Path(path).resolve())
    lines = Path(path).read_bytes().splitlines()
    articles = cycle(Article.model_validate_json(line) for line in lines)
    topics.prepare(topics.articles)
    with Publisher(deployment.settings, topics) as publisher:
        for number, article in enumerate(islice(articles, count)):
            value = article.model_copy(update={"id": str(number)}).model_dump_json().encode()
            publisher.send(Outgoing(topics.articles, str(number).encode(), value))
    worker = deployment.start_worker("rank", module="benchmarks.stand_in", kafka_session_timeout=15)
    done, seconds, _, own, _ = measure_between(worker, "ranked", count // 10, count)
    size = statistics.mean(map(len, lines))
    print(
        f"{done / own:.0f} results for a CPU second of the worker's own, of {size / 1000:.1f} kB each. ",
        end="",
    )
    print(f"{done / seconds:.0f} a second")


def measure_between(worker, outcome, first, last):
    """The articles, the seconds, and `cpu_seconds`, from one count of that outcome to another."""

    def reach(wanted):
        counted = partial(worker.metric, "newsrank_articles_total", outcome=outcome)
        worker.wait_for(lambda: counted() >= wanted, f"{wanted} articles", timeout=1200, pause=0.5)
        return counted(), time.perf_counter(), *cpu_seconds(worker)

    start, end = reach(first), reach(last)
    return [now - then for then, now in zip(start, end, strict=True)]


def noticing(deployment, *_):
    topics, traffic = deployment.topics, Traffic(deployment)
    worker = deployment.start_worker().wait_until_ready()
    changes = {
        "a new partition": (lambda: deployment.admin.create_partitions({topics.articles: 5}), 4),
        "a recreated articles topic": (lambda: deployment.recreate_topic(topics.articles), 0),
        "a recreated ranked topic": (lambda: deployment.recreate_topic(topics.ranked), 0),
    }
    for name, (change, partition) in changes.items():
        traffic.articles(50)
        traffic.flush()
        deployment.wait_until_drained()
        change()
        started = time.perf_counter()
        traffic.article(partition=partition, producer=deployment.new_producer())
        worker.wait_for(lambda: deployment.count("articles") == len(traffic.titles), name, timeout=400)
        print(f"{name}: {time.perf_counter() - started:.1f} s")


def indexing(deployment, path, count):
    """The backlog is written first, as rank workers write it, so that only the index step is timed."""
    warm_up, topics = (count or 9000) // 2, deployment.topics
    total = 3 * warm_up
    results = [RankedArticle.model_validate_json(line) for line in Path(path).read_bytes().splitlines()]
    topics.prepare(topics.ranked)
    with Publisher(deployment.settings, topics) as publisher:
        for number in range(total):
            turn, place = divmod(number, len(results))
            # A year on, a repeat is no copy, and so takes the whole work of finding its story.
            changes = {"id": str(number), "published": datetime(2000 + turn, 1, 1, tzinfo=UTC)}
            value = results[place].model_copy(update=changes).model_dump_json().encode()
            publisher.send(Outgoing(topics.ranked, str(number).encode(), value))
    worker = deployment.start_worker("index", scripted=False, kafka_session_timeout=15).wait_until_ready()
    done, seconds, _, own, machine = measure_between(worker, "indexed", warm_up, total)
    words = statistics.mean(len(result.text.split()) for result in results)
    entities = statistics.mean(len(result.entities) for result in results)
    print(f"{done / seconds:.0f} articles/s, of {words:.0f} words and {entities:.0f} entities. ", end="")
    print(f"{done / own:.0f} for a CPU second of the worker's own")
    print(f"Cores: worker {own / seconds:.2f}, servers and all else {(machine - own) / seconds:.2f}")
    assert deployment.count("articles") == total
    sizes = deployment.server.request("GET", f"/{deployment.prefix}-*/_stats/store")["_all"]["primaries"][
        "store"
    ]
    print(f"{sizes['size_in_bytes'] / total / 1000:.0f} kB an article in the indices")


def memory(deployment, _, count):
    count, road, chance = count or 20_000, Road(deployment), random.Random(1)

    def name():
        return "".join(chance.choices(string.ascii_lowercase, k=chance.randint(4, 9))).title()

    def article(number):
        person, company, town = f"{name()} {name()}", f"{name()} Group", name()
        text = f"{person}, the head of {company}, said on Monday that it would open a factory in {town}."
        return {"id": str(number), "title": f"{company} plans a new factory", "text": text}

    step = count // 10
    worker = road.start("all")
    for done in range(0, count + step, step):
        road.send([article(done + number) for number in range(step)])
        deployment.wait_until_drained()
        agents, model = (
            worker.metric(f"{owner}_memory_bytes") for owner in ("process_resident", "newsrank_model")
        )
        if not done:
            warm = agents + model
        growth = (agents + model) / warm - 1
        print(
            f"{done:6,} more: agents {agents / 1e6:.1f} MB, model {model / 1e6:.1f} MB, {growth:+.1%}",
            flush=True,
        )


MEASURES = (throughput, latency, scaling, overhead, noticing, indexing, memory)


def main():
    measures = {measure.__name__: measure for measure in MEASURES}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("articles", nargs="?")
    parser.add_argument("--count", type=int, help="how many articles, for a shorter or longer run")
    arguments = parser.parse_args()
    if not arguments.articles and arguments.measure not in ("memory", "noticing"):
        parser.error(f"{arguments.measure} needs a file of articles")
    with ExitStack() as stack:
        kafka = os.environ.get("TEST_KAFKA") or stack.enter_context(Kafka()).address
        search = os.environ.get("TEST_ELASTICSEARCH") or stack.enter_context(chosen_search_server()).url
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        deployment = stack.enter_context(Deployment(kafka, search, f"bench-{secrets.token_hex(4)}", folder))
        measures[arguments.measure](deployment, arguments.articles, arguments.count)


if __name__ == "__main__":
    main()
