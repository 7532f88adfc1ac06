"""Fetches, commits and counts generations, in the thread where Faust keeps its aiokafka consumer."""

import asyncio
from collections.abc import Coroutine, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from aiokafka import AIOKafkaConsumer, TopicPartition, errors
from aiokafka.consumer.fetcher import OffsetResetStrategy
from faust.transport.drivers import aiokafka as driver

from streamer.kafka.messages import Incoming
from streamer.kafka.offsets import Batch, OpenOffsets

if TYPE_CHECKING:
    from streamer.kafka.faust_fixes.app import App

NO_GENERATION = -1


class ConsumerThread(driver.AIOKafkaConsumerThread):
    app: "App"
    ready_generation: int | None = None
    _brokers_generation: int | None = None
    _n_assignments = 0
    _topic_id: str | None = None  # Which topic the positions are in, once they have been checked.

    def _create_worker_consumer(self, transport: driver.Transport) -> AIOKafkaConsumer:
        self._unfinished: OpenOffsets[TopicPartition] = OpenOffsets()
        self._committed: dict[TopicPartition, int] = {}
        return AIOKafkaConsumer(**self.app.consumer_options)

    @property
    def generation(self) -> int:
        """Counted here, because the broker gives the same number again to a member that rejoins alone."""
        held = self._brokers_generation
        is_member = held is not None and held == self._ensure_consumer()._coordinator.generation
        return self._n_assignments if is_member else NO_GENERATION

    @property
    def is_ready(self) -> bool:
        return self.generation == self.ready_generation and not self.app.rebalancing

    async def on_partitions_assigned(self, assigned: Any, generation_id: int = 0) -> None:
        self._unfinished, self._committed, self._topic_id = OpenOffsets(), {}, None
        self._n_assignments += 1
        self._brokers_generation, self.app.consumer_generation_id = generation_id, self._n_assignments
        await super().on_partitions_assigned(assigned, self._n_assignments)

    async def on_partitions_revoked(self, revoked: Any) -> None:
        await super().on_partitions_revoked(revoked)
        self._brokers_generation = None

    async def getmany(self, active_partitions: Any, timeout: float) -> Any:
        self.consumer._read_offset.clear()  # Or it would drop all that comes after a seek back (11).
        try:
            return await self.call_thread(self._fetch, timeout)
        except Exception as error:
            self.app.on_failure(error)  # 8
            return await asyncio.Future()

    async def _fetch(self, timeout: float) -> Mapping[TopicPartition, Sequence[Any]]:
        consumer, generation = self._ensure_consumer(), self.generation
        if not self.is_ready:  # 5
            await asyncio.sleep(0.05)
            return {}
        if self._topic_id is None:
            await self._take_positions()
            return {}
        fetched = await consumer.getmany(timeout_ms=int(timeout * 1000))
        if not fetched or generation != self.generation:
            return {}  # The next generation takes its positions anew.
        messages = []
        for partition, records in fetched.items():
            self._unfinished.open(partition, (record.offset for record in records))
            messages += [Incoming.of(record, timestamp_ms=record.timestamp) for record in records]
        return {partition: [replace(records[-1], value=Batch(generation, messages))]}  # 12

    async def _take_positions(self) -> None:
        """11. A commit that names no topic is an operator's or an older worker's, and is taken as it is."""
        consumer, generation, topic_id = self._ensure_consumer(), self.generation, self.app.topic_id()
        commits = await self._within(
            generation, consumer._coordinator.fetch_committed_offsets(consumer.assignment())
        )
        if generation == self.generation:
            for partition in consumer.assignment():
                if partition in commits and commits[partition].metadata in ("", None, topic_id):
                    consumer.seek(partition, commits[partition].offset)
                else:
                    consumer._fetcher.request_offset_reset([partition], OffsetResetStrategy.EARLIEST)
            self._topic_id = topic_id

    async def _within(self, generation: int, request: Coroutine[Any, Any, Any]) -> Any:
        """aiokafka would go on retrying for partitions that have moved, or no longer exist."""
        task = asyncio.create_task(request)
        try:
            while generation == self.generation:
                if (await asyncio.wait([task], timeout=0.25))[0]:
                    return task.result()
        finally:
            task.cancel()

    def start_over(self) -> None:
        self._brokers_generation = None
        self._ensure_consumer()._coordinator.request_rejoin()

    async def commit_finished(self, generation: int, finished: Sequence[Incoming]) -> bool:
        if generation != self.generation:
            return False
        for message in finished:
            self._unfinished.close(
                TopicPartition(message.origin.topic, message.origin.partition), message.origin.offset
            )
        offsets = self._safe_offsets()
        try:
            if offsets:  # Just after a rebalance no position is known.
                named = {partition: (offset, self._topic_id) for partition, offset in offsets.items()}
                await self._within(generation, self._ensure_consumer().commit(named))
        except (errors.CommitFailedError, errors.IllegalStateError):
            return False
        self._committed = offsets
        return generation == self.generation

    async def measure_lag(self) -> int:
        consumer = self._ensure_consumer()
        if not self._safe_offsets():  # There is nothing else to show whether the broker is there.
            await consumer._client.fetch_all_metadata()
            return 0
        if self.is_ready and self._safe_offsets() != self._committed:
            await self.commit_finished(self.generation, ())
        ends = await consumer.end_offsets(list(self._safe_offsets()))
        return sum(
            max(0, ends.get(partition, 0) - offset) for partition, offset in self._safe_offsets().items()
        )

    async def leave(self) -> None:
        self.ready_generation = None
        await self._ensure_consumer()._coordinator.close()

    def _safe_offsets(self) -> dict[TopicPartition, int]:
        assignment = self._ensure_consumer()._subscription.subscription
        assignment = assignment and assignment.assignment
        states = (
            {partition: assignment.state_value(partition) for partition in assignment.tps}
            if assignment and self._topic_id is not None
            else {}
        )
        return {
            partition: self._unfinished.safe_offset(partition, position=state.position)
            for partition, state in states.items()
            if state.has_valid_position
        }

    def verify_event_path(self, now: float, tp: Any) -> None:
        """It would only log, and of acknowledgements that are off."""


class Consumer(driver.Consumer):
    _thread: ConsumerThread

    def _new_consumer_thread(self) -> ConsumerThread:
        return ConsumerThread(self, loop=self.loop, beacon=self.beacon)

    async def perform_seek(self) -> None:
        """The last step of a rebalance. Nothing was dropped, so there is nothing to seek back to (5)."""
        self._thread.ready_generation = self.app.consumer_generation_id

    def on_buffer_full(self, tp: Any) -> None:
        """Lets the buffer block, where Faust would pause the partition and sleep (7)."""
