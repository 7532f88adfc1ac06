"""A worker's life: set up, run the agents, and end within a known time."""

import asyncio
import logging
import os
import signal
import sys
from collections.abc import Collection, Sequence
from contextlib import ExitStack, suppress
from typing import NoReturn

from schemas.errors import NewsrankError
from streamer.garbage import collect_seldom
from streamer.kafka.agent import Agent, Job
from streamer.kafka.faust_fixes.membership import CLIENT_ERRORS
from streamer.kafka.jobs import IndexJob, RankJob
from streamer.kafka.topics import Topics
from streamer.kafka.upkeep import Upkeep
from streamer.kafka.watch import TopicWatch
from streamer.monitoring.health import Health, StepHealth
from streamer.monitoring.server import create_app, serve
from streamer.settings.base import Settings
from streamer.settings.kafka import KafkaSettings
from streamer.settings.service import ServiceSettings
from streamer.settings.sources import SourceSettings
from streamer.settings.store import StoreSettings
from streamer.stores.opening import open_elasticsearch
from streamer.stores.patience import patiently
from streamer.wiring.steps import open_index_step, open_rank_step

log = logging.getLogger(__name__)

FAILED = 2
_LEAVE_TIMEOUT = 2.0
_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)


def run_worker(steps: Collection[str], settings: Settings) -> NoReturn:
    """Runs the agents of `steps` (`rank`, `index` or both) until a signal or a failure ends the process."""
    kafka, service = settings.get(KafkaSettings), settings.get(ServiceSettings)
    for stop in _STOP_SIGNALS:
        signal.signal(stop, lambda *_: sys.exit(0))
    health = Health(stall_timeout=service.stall_timeout)
    healths = {step: health.add_step(step) for step in steps}
    topics = Topics(kafka)
    jobs: list[Job] = []
    with ExitStack() as resources:
        resources.enter_context(serve(create_app(health), service))
        if "index" in steps:
            jobs.append(_index_job(resources, settings, topics, healths["index"]))
        topics.prepare(topics.articles, topics.ranked, topics.rejected, topics.alerts)
        if "rank" in steps:
            jobs.append(_rank_job(resources, settings, topics, healths["rank"]))
        watch = TopicWatch(kafka, topics, list(healths.values()))
        collect_seldom()
        asyncio.run(_run_agents(jobs, kafka, service, topics, watch))


def _index_job(resources: ExitStack, settings: Settings, topics: Topics, health: StepHealth) -> Job:
    kafka, chosen = settings.get(KafkaSettings), settings.get(StoreSettings)
    store = resources.enter_context(open_elasticsearch(chosen))
    indexer = resources.enter_context(open_index_step(store, settings, health))
    store.prepare()
    # An index that another worker has only just created can't be searched yet.
    log.info("The knowledge is %s", patiently(store.knowledge, seconds=chosen.elasticsearch_timeout).version)
    upkeep = Upkeep(kafka, topics, store, keep_days=chosen.keep_days)
    return IndexJob(indexer, topics, health, batch_size=kafka.index_batch_size, upkeep=upkeep)


def _rank_job(resources: ExitStack, settings: Settings, topics: Topics, health: StepHealth) -> Job:
    log.info("Loading the model")
    step = resources.enter_context(open_rank_step(settings, health))
    step.start(whole=True)
    batch_size = settings.get(ServiceSettings).batch_size * step.n_processes
    return RankJob(step, topics, health, batch_size=batch_size, fields=settings.get(SourceSettings).field)


async def _run_agents(
    jobs: Sequence[Job], kafka: KafkaSettings, service: ServiceSettings, topics: Topics, watch: TopicWatch
) -> NoReturn:
    ended = asyncio.Event()
    failures: list[BaseException] = []

    def fail(error: BaseException) -> None:
        is_explained = isinstance(error, (NewsrankError, *CLIENT_ERRORS))
        log.error("The worker stops: %s", error, exc_info=None if is_explained else error)
        failures.append(error)
        ended.set()

    for stop in _STOP_SIGNALS:
        asyncio.get_running_loop().add_signal_handler(stop, ended.set)
    agents = [Agent(job, kafka, service, topics, watch, on_failure=fail) for job in jobs]

    def tell_agents(replaced: str) -> None:
        for agent in agents:
            agent.topic_replaced(replaced)

    async def watch_topics() -> None:
        try:
            await watch.run(tell_agents)
        except Exception as error:
            fail(error)

    try:
        for agent in agents:
            agent.start()
        watching = asyncio.create_task(watch_topics())
        await ended.wait()
        watching.cancel()
        log.info("Stopping")
        await asyncio.gather(*(agent.stop() for agent in agents))
        with suppress(TimeoutError, *CLIENT_ERRORS):
            await asyncio.wait_for(asyncio.gather(*(agent.leave() for agent in agents)), _LEAVE_TIMEOUT)
    finally:
        # An orderly exit would wait for threads that may hang on a server. The models follow by themselves.
        os._exit(FAILED if failures else 0)
