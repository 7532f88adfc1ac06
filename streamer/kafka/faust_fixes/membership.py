"""What the agents see of Faust."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable, Sequence
from typing import Any, TypeVar, cast

import faust
from aiokafka import errors
from aiokafka.coordinator.assignors.roundrobin import RoundRobinPartitionAssignor

from schemas.errors import NewsrankError
from streamer.kafka.connection import client_options
from streamer.kafka.faust_fixes.app import App, OldestTakesAll
from streamer.kafka.faust_fixes.consumer import NO_GENERATION, ConsumerThread
from streamer.kafka.messages import Incoming
from streamer.kafka.offsets import Batch
from streamer.kafka.topics import Outgoing, Topics
from streamer.settings.kafka import KafkaSettings

Result = TypeVar("Result")

# The clients' errors that say what went wrong with no traceback.
CLIENT_ERRORS = (errors.KafkaError, faust.exceptions.ProducerSendError)
_NEVER_MS = 2**31 - 1
# A broker answers a fetch that may wait as soon as it has this much.
_GATHERED_BYTES = 2**17


class Membership:
    """A Faust app with one agent: this process's place in one consumer group."""

    def __init__(
        self,
        settings: KafkaSettings,
        topics: Topics,
        *,
        group: str,
        topic: str,
        topic_id: Callable[[], str],
        exclusive: bool,
        batch_size: int,
        gathering: float,
        handover_timeout: float,
        on_batches: Callable[[AsyncIterator[Batch]], Awaitable[None]],
        on_handover: Callable[[], Awaitable[None]],
        on_failure: Callable[[BaseException], None],
    ) -> None:
        self._start_timeout = 4 * settings.kafka_timeout + handover_timeout
        self._trusted_seconds = min(1, settings.kafka_session_timeout / 4)
        self._last_commit = NO_GENERATION, 0.0
        self._app = app = App(
            group,
            web_enabled=False,  # 9
            topic_allow_declare=False,
            topic_disable_leader=True,
            stream_wait_empty=False,  # 6
            stream_buffer_maxsize=1,
            stream_recovery_delay=0,
        )
        app.on_handover, app.on_failure, app.topic_id = on_handover, on_failure, topic_id
        app.producer_options = client_options(settings) | topics.producer_options()  # 3
        app.producer_options["max_batch_size"] = topics.batch_bytes
        app.consumer_options = client_options(settings) | {
            "group_id": group,
            "enable_auto_commit": False,
            "auto_offset_reset": "earliest",
            "isolation_level": "read_committed",  # 3
            "partition_assignment_strategy": [OldestTakesAll if exclusive else RoundRobinPartitionAssignor],
            "session_timeout_ms": int(settings.kafka_session_timeout * 1000),
            "heartbeat_interval_ms": int(min(1, settings.kafka_session_timeout / 5) * 1000),
            "rebalance_timeout_ms": int((handover_timeout + 5) * 1000),
            # A slow batch is no reason to leave the group. A stuck one fails the health check.
            "max_poll_interval_ms": _NEVER_MS,
            "max_poll_records": batch_size,
            # One fetch at a time goes to a broker, so an idle partition's wait delays the others.
            "fetch_max_wait_ms": int(1000 * gathering) or 100,
            "fetch_min_bytes": _GATHERED_BYTES if gathering else 1,
        }

        async def batches(stream: faust.StreamT) -> AsyncIterator[Batch]:
            async for event in stream.noack().events():  # type: ignore[attr-defined]
                yield cast(Batch, event.message.value)  # 12

        async def agent(stream: faust.StreamT) -> None:
            try:
                await on_batches(batches(stream))
            except Exception as error:
                on_failure(error)
                await asyncio.Future()  # Or Faust would restart the agent on the next batch.

        source = app.topic(topic, key_serializer="raw", value_serializer="raw", acks=False)  # 1, 2
        app.agent(source, name=group)(agent)

    @property
    def _thread(self) -> ConsumerThread:
        return self._app.consumer._thread  # type: ignore[attr-defined]

    @property
    def generation(self) -> int:
        """Changes as soon as the partitions may have gone to others."""
        return self._thread.generation

    @property
    def has_joined(self) -> bool:
        return self.generation != NO_GENERATION and not self._app.rebalancing

    @property
    def n_partitions(self) -> int:
        return len(self._thread.assignment())

    async def start(self) -> None:
        try:
            await asyncio.wait_for(self._app.start(), self._start_timeout)
        except TimeoutError:
            raise NewsrankError(
                f"Kafka didn't admit the worker to its group in {self._start_timeout:g} s."
            ) from None

    async def send(self, messages: Iterable[Outgoing]) -> None:
        """Returns when the broker has confirmed them all, however long it is away (4)."""
        await asyncio.gather(*[await self._enqueue(message) for message in messages])

    async def commit(self, generation: int, finished: Sequence[Incoming] = ()) -> bool:
        """Commits all that is finished, and says whether the broker still counts this generation as ours."""
        asked = time.time()  # The monotonic clock may stand still while the machine sleeps.
        if is_ours := await self._in_thread(self._thread.commit_finished(generation, finished)):
            self._last_commit = generation, asked
        return is_ours

    async def is_ours(self, generation: int) -> bool:
        """A commit renews the session, so for a moment after one the broker needn't be asked again."""
        committed, at = self._last_commit
        is_renewed = (
            committed == generation == self.generation and 0 <= time.time() - at < self._trusted_seconds
        )
        return is_renewed or await self.commit(generation)

    async def measure_lag(self) -> int:
        """Also commits past what no batch will ever hold: aborted records and transactions' markers."""
        if self._app.crashed:
            raise self._app.crash_reason or RuntimeError("Faust stopped")  # 8
        return await self._in_thread(self._thread.measure_lag())

    def start_over(self) -> None:
        """For when the topic has been replaced: gives up all that was fetched from the old one (11)."""
        if self._app.rebalancing_count:
            self._thread.thread_loop.call_soon_threadsafe(self._thread.start_over)

    async def leave(self) -> None:
        """Lets the others take over at once. The process must then end, without unwinding the stream."""
        if self._app.rebalancing_count:
            await self._in_thread(self._thread.leave())

    async def _enqueue(self, message: Outgoing) -> Awaitable[Any]:
        while True:
            try:
                return await self._app.producer.send(
                    message.topic, message.key, message.value, None, None, message.headers
                )
            except faust.exceptions.ProducerSendError as error:
                # The queue is full, or the topic is gone for now.
                if not isinstance(
                    error.__cause__, errors.KafkaTimeoutError | errors.UnknownTopicOrPartitionError
                ):
                    raise

    async def _in_thread(self, call: Coroutine[Any, Any, Result]) -> Result:
        """Faust's own way into the thread has two lanes, and the fetch keeps one of them."""
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(call, self._thread.thread_loop))
