"""The Faust app, with its producer and its way of sharing out partitions."""

import sys
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping
from functools import partial
from typing import Any

import faust
from aiokafka import AIOKafkaProducer
from aiokafka.codec import gzip_encode
from aiokafka.coordinator.assignors.roundrobin import RoundRobinPartitionAssignor
from aiokafka.coordinator.protocol import ConsumerProtocolMemberAssignment, ConsumerProtocolMemberMetadata
from aiokafka.record.default_records import DefaultRecordBatchBuilder
from faust.transport.drivers import aiokafka as driver

from streamer.kafka.faust_fixes.consumer import Consumer

# 13. A quarter more bytes than at level 9, in a fifth of the time.
vars(sys.modules[DefaultRecordBatchBuilder.__module__])["gzip_encode"] = partial(gzip_encode, compresslevel=1)


class _Producer(driver.Producer):
    app: "App"

    def _new_producer(self, transactional_id: str | None = None) -> AIOKafkaProducer:
        return AIOKafkaProducer(**self.app.producer_options)

    async def flush(self) -> None:
        """The agent awaits its own messages, with a deadline where it needs one (6)."""


class _Transport(driver.Transport):
    Consumer = Consumer
    Producer = _Producer


class App(faust.App):
    consumer_options: dict[str, Any]
    producer_options: dict[str, Any]
    topic_id: Callable[[], str]
    on_handover: Callable[[], Awaitable[None]]
    on_failure: Callable[[BaseException], None]

    def _new_transport(self) -> _Transport:
        return _Transport(self.conf.broker_consumer, self)

    _new_producer_transport = _new_transport

    def _create_directories(self) -> None:
        """They are for tables, and the working folder may be read-only."""

    async def _on_partitions_revoked(self, revoked: Any) -> None:
        await self.on_handover()  # 6
        await super()._on_partitions_revoked(revoked)


class OldestTakesAll(RoundRobinPartitionAssignor):
    """10. A standby that joins leaves the active member in place."""

    name = "newsrank-oldest"
    _born = time.time_ns().to_bytes(8)

    @classmethod
    def metadata(cls, topics: Iterable[str]) -> ConsumerProtocolMemberMetadata:
        return ConsumerProtocolMemberMetadata(cls.version, list(topics), cls._born)

    @classmethod
    def assign(cls, cluster: Any, members: Mapping[str, Any]) -> dict[str, Any]:
        oldest = min(members, key=lambda member: (members[member].user_data, member))
        idle = {member: ConsumerProtocolMemberAssignment(cls.version, [], b"") for member in members}
        return idle | super().assign(cluster, {oldest: members[oldest]})
