"""The loop that both agents run: work on a batch, have its outputs confirmed, and only then commit."""

import asyncio
import logging
from collections import deque
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import Any, Protocol

from schemas.rejection import Rejection
from streamer.kafka.faust_fixes.membership import CLIENT_ERRORS, Membership
from streamer.kafka.intake import Intake
from streamer.kafka.messages import Incoming, rejection_message
from streamer.kafka.offsets import Batch
from streamer.kafka.topics import Outgoing, Topics
from streamer.kafka.watch import TopicWatch
from streamer.monitoring import metrics
from streamer.monitoring.health import StepHealth
from streamer.settings.kafka import KafkaSettings
from streamer.settings.service import ServiceSettings
from streamer.stores.errors import StoreUnavailableError
from streamer.stores.patience import patiently

log = logging.getLogger(__name__)

_LAG_INTERVAL = 1.0
_LAG_TIMEOUT = 5.0


@dataclass
class Outputs:
    """What a batch gave. `counts` (by outcome) and `arrivals` reach the metrics once it is confirmed."""

    messages: list[Outgoing] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    arrivals: list[datetime] = field(default_factory=list)

    def to_send(self, topics: Topics) -> list[Outgoing]:
        return [*self.messages, *(rejection_message(each, topics) for each in self.rejections)]


@dataclass(frozen=True)
class Work:
    """A batch that has been begun. `finish` is called again after `StoreUnavailableError`."""

    finish: Callable[[], Outputs]
    abandon: Callable[[], object] = lambda: None


class Job(Protocol):
    """What an agent does with its batches. One thread begins them, and another finishes them in order."""

    name: str
    topic: str
    batch_size: int
    most_begun: int  # How many batches it works on at once.
    gathering: float  # The seconds for which a few messages may wait for more.
    exclusive: bool  # Whether one member of the group takes the whole topic.
    health: StepHealth

    def stand_down(self) -> None:
        """Another member may take over. If this one gets partitions again, it is given an empty batch."""

    def begin(self, messages: Sequence[Incoming]) -> Work:
        """Does what needn't wait for the batches before, and changes nothing that lasts."""


class Agent:
    def __init__(
        self,
        job: Job,
        kafka: KafkaSettings,
        service: ServiceSettings,
        topics: Topics,
        watch: TopicWatch,
        *,
        on_failure: Callable[[BaseException], None],
    ) -> None:
        self._job, self._topics, self._on_failure = job, topics, on_failure
        self._patience = service.shutdown_timeout
        self._thread = ThreadPoolExecutor(1, thread_name_prefix=job.name)
        self._intake = Intake(batch_size=job.batch_size, most_begun=job.most_begun)
        self._finished: deque[tuple[Batch, Outputs]] = deque()
        self._working = asyncio.Lock()
        self._tasks: set[asyncio.Task[None]] = set()
        self._delivery: asyncio.Task[None] | None = None
        self._last_commit: asyncio.Task[None] | None = None
        self._ending_generation: int | None = None
        self._stopping = False
        self._group = Membership(
            kafka,
            topics,
            group=f"{kafka.prefix}-{job.name}",
            topic=job.topic,
            topic_id=lambda: watch.id_of(job.topic),
            exclusive=job.exclusive,
            batch_size=job.batch_size,
            gathering=job.gathering,
            handover_timeout=self._patience,
            on_batches=self._consume,
            on_handover=self._hand_over,
            on_failure=self._fail,
        )

    def start(self) -> None:
        self._spawn(self._run())
        self._spawn(self._begin_batches())

    async def stop(self) -> None:
        self._stopping = True
        self._job.health.wait_for("stop", "stopping")
        await self._finish_batch()

    def topic_replaced(self, topic: str) -> None:
        if topic == self._job.topic:
            self._group.start_over()

    async def leave(self) -> None:
        await self._group.leave()

    async def _consume(self, batches: AsyncIterator[Batch]) -> None:
        async for batch in batches:
            await self._intake.put(batch)
            if self._stopping:
                await asyncio.Future()  # Reading on would only fill the memory.

    async def _begin_batches(self) -> None:
        while True:
            batch = await self._intake.take()
            if self._may_begin(batch):
                self._spawn(self._handle(batch, await asyncio.to_thread(self._job.begin, batch.messages)))
            else:
                self._intake.finished()
                self._intake.release(len(batch.messages))

    async def _handle(self, batch: Batch, work: Work) -> None:
        async with self._working:  # Gives turns in the order of asking.
            if outputs := await self._finish(batch, work):
                self._finished.append((batch, outputs))
                if not self._delivery or self._delivery.done():
                    self._delivery = self._spawn(self._deliver_finished())
            else:
                work.abandon()
                self._intake.release(len(batch.messages))
            self._intake.finished()

    async def _finish(self, batch: Batch, work: Work) -> Outputs | None:
        """`None` gives the batch up. It stays uncommitted, for whoever gets its partitions."""
        is_wanted = partial(self._may_begin, batch)
        finish = partial(patiently, work.finish, is_wanted=is_wanted, health=self._job.health)
        with suppress(StoreUnavailableError):
            if is_wanted():
                return await asyncio.get_running_loop().run_in_executor(self._thread, finish)
        return None

    def _may_begin(self, batch: Batch) -> bool:
        return not self._stopping and self._ending_generation != batch.generation == self._group.generation

    async def _deliver_finished(self) -> None:
        """In order, while the next batches are worked on. Those that finish meanwhile go together."""
        while self._finished:
            generation = self._finished[0][0].generation
            read: list[Incoming] = []
            outputs = []
            while self._finished and self._finished[0][0].generation == generation:
                batch, more = self._finished.popleft()
                read += batch.messages
                outputs.append(more)
            await self._deliver(generation, read, outputs)
            self._intake.release(len(read))

    async def _deliver(self, generation: int, read: Sequence[Incoming], outputs: Sequence[Outputs]) -> None:
        messages = [message for each in outputs for message in each.to_send(self._topics)]
        # 1. Ask whether the batch is still ours. A late result would follow its successor's newer ones.
        if messages and not await self._group.is_ours(generation):
            return
        # 2. Have every output confirmed.
        await self._group.send(messages)
        for each in outputs:
            self._report(each)
        # 3. Commit, while the next are delivered. A crash before this repeats the batch.
        self._last_commit = self._spawn(self._commit(generation, read))

    async def _commit(self, generation: int, read: Sequence[Incoming]) -> None:
        await self._group.commit(generation, read)
        self._job.health.advance()

    def _report(self, outputs: Outputs) -> None:
        metrics.count_outcomes(outputs.counts)
        metrics.observe_latencies(self._job.name, outputs.arrivals)
        for rejection in outputs.rejections:
            metrics.count_rejection(rejection.code)
            fields = {"code": rejection.code, "origin": str(rejection.origin), "id": rejection.id}
            log.warning("Rejected %s: %s", rejection.origin, rejection.reason, extra=fields)

    async def _hand_over(self) -> None:
        await self._finish_batch()
        self._thread.submit(self._job.stand_down)

    async def _finish_batch(self) -> None:
        """Begins no more batches in this generation, and gives the one in hand a while to finish."""
        self._ending_generation = self._group.generation
        try:
            async with asyncio.timeout(self._patience), self._working:
                if self._delivery:
                    await asyncio.shield(self._delivery)
                if self._last_commit:
                    await asyncio.shield(self._last_commit)
        except TimeoutError:
            log.warning(
                "Gave up a %s batch after %g s. It will be done again.", self._job.name, self._patience
            )

    async def _run(self) -> None:
        name, group, generation = self._job.name, self._group, None
        await self._group.start()
        while True:
            await self._watch_lag()
            if group.has_joined and generation != group.generation:
                generation, held = group.generation, group.n_partitions
                metrics.PARTITIONS.labels(name).set(held)
                log.info("The %s agent %s.", name, f"holds {held} partition(s)" if held else "stands by")
                self._job.health.resume()
                if held:
                    self._spawn(self._intake.put(Batch(generation, [])))
            await asyncio.sleep(_LAG_INTERVAL if group.has_joined else 0.1)

    async def _watch_lag(self) -> None:
        health = self._job.health
        try:
            lag = await asyncio.wait_for(self._group.measure_lag(), _LAG_TIMEOUT)
        except (TimeoutError, *CLIENT_ERRORS) as error:
            metrics.BROKER_ERRORS.inc()
            health.wait_for("kafka", "waiting for Kafka")
            log.warning("Waiting for Kafka: %s", str(error) or f"no answer in {_LAG_TIMEOUT:g} s")
        else:
            metrics.CONSUMER_LAG.labels(self._job.name).set(lag)
            health.set_backlog(lag)
            if health.resume("kafka"):
                log.info("Kafka answers again.")

    def _spawn(self, work: Coroutine[Any, Any, None]) -> "asyncio.Task[None]":
        async def guarded() -> None:
            try:
                await work
            except Exception as error:
                self._fail(error)

        self._tasks.add(task := asyncio.create_task(guarded()))
        task.add_done_callback(self._tasks.discard)
        return task

    def _fail(self, error: BaseException) -> None:
        self._stopping = True
        self._job.health.fail(f"the agent died of {type(error).__name__}")
        self._on_failure(error)
