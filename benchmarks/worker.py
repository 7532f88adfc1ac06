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
import secrets
import statistics
import string
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import psutil

from benchmarks.road import Road, read_articles
from schemas.article import Article
from schemas.ranked import RankedArticle
from streamer.kafka.publisher import Publisher
from streamer.kafka.topics import Outgoing
from streamer.ranking.machine import Machine
from tests.rig.deployment import Deployment
from tests.rig.traffic import Traffic
from tests.servers.broker import Kafka
from tests.servers.search import chosen_search_server

WARM_UP = 32
TURNS = 3


@contextmanager
def rank_command(deployment):
    """Gives its rate on some articles. It is timed like a worker: from the first sent to the last result."""
    command = [sys.executable, "-m", "streamer", "rank", "-"]
    environment = deployment.environment(processes=Machine.measure().cores)
    with (
        subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process,
        ThreadPoolExecutor() as pool,
    ):

        def write(articles):
            process.stdin.writelines(json.dumps(article).encode() + b"\n" for article in articles)
            process.stdin.flush()

        def rate(articles):
            started = time.perf_counter()
            pool.submit(write, articles)
            assert len(list(islice(process.stdout, len(articles)))) == len(articles)
            return len(articles) / (time.perf_counter() - started)

        yield rate


def throughput(deployment, path, count):
    """All stay loaded, and take turns, so that a slow spell of the machine falls on all alike."""
    count, rates = count or 128, defaultdict(list)
    articles = iter(read_articles(path, WARM_UP + TURNS * count))
    (folder := deployment.folder / "rank").mkdir()
    servers = deployment.settings.kafka, deployment.environment()["NEWSRANK_ELASTICSEARCH"]
    with Deployment(*servers, f"{deployment.prefix}r", folder) as other, rank_command(deployment) as command:
        contenders = {"newsrank rank": command}
        for role, road in {"rank": Road(other), "all": Road(deployment)}.items():
            road.start(role)
            contenders[f"worker --role {role}"] = road.rate
        for size in (min(count, WARM_UP), *[count] * TURNS):
            batch = list(islice(articles, size))
            for name, rate in contenders.items():
                rates[name].append(rate(batch))
            deployment.wait_until_drained()
    alone = statistics.harmonic_mean(rates["newsrank rank"][1:])
    for name, (_, *each) in rates.items():
        rate, turns = statistics.harmonic_mean(each), ", ".join(f"{rate:.1f}" for rate in each)
        print(f"{name}: {rate:.1f} articles/s, or {rate / alone:.0%}. By turn: {turns}")


def latency(deployment, path, count):
    count, road, chance = count or 200, Road(deployment), random.Random(1)
    articles = read_articles(path, WARM_UP + 2 * count)
    worker = road.start("all")
    road.send(articles[:WARM_UP])
    capacity = road.rate(articles[WARM_UP:-count])
    deployment.wait_until_drained()
    before = cpu_seconds(worker)
    trips = road.send(articles[-count:], pause=lambda: chance.expovariate(capacity / 3))
    models, agents, machine = (now - then for now, then in zip(cpu_seconds(worker), before, strict=True))
    print(f"capacity {capacity:.1f} articles/s. At a third, with Poisson arrivals:")
    for name, seconds in {
        "publish to result": [trip.seen - trip.sent for trip in trips],
        "  to the broker": [trip.stored - trip.sent for trip in trips],
        "  through the worker": [trip.ranked - trip.stored for trip in trips],
        "  to the reader": [trip.seen - trip.ranked for trip in trips],
    }.items():
        cuts = statistics.quantiles(seconds, n=100, method="inclusive")
        print(f"{name}: p50 {cuts[49]:.2f} s, p95 {cuts[94]:.2f} s, longest {max(seconds):.2f} s")
    each = [f"{1000 * seconds / count:.0f}" for seconds in (models, agents, machine - models - agents)]
    print("CPU ms an article: models {}, agents {}, all else {}".format(*each))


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
        rates.append(road.rate(articles))
        seconds = len(articles) / rates[-1]
        models, agents, machine = (
            (now - then) / seconds for now, then in zip(cpu_seconds(worker), before, strict=True)
        )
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
    count, road, chance = count or 10_000, Road(deployment), random.Random(1)

    def name():
        return "".join(chance.choices(string.ascii_lowercase, k=chance.randint(4, 9))).title()

    def article(number):
        person, company, town = f"{name()} {name()}", f"{name()} Group", name()
        text = f"{person}, the head of {company}, said on Monday that it would open a factory in {town}."
        return {"id": str(number), "title": f"{company} plans a new factory", "text": text}

    step = count // 5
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
