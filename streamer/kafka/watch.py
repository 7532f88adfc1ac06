"""Notices a topic that is deleted, or created again under the same name."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress

from kafka import KafkaAdminClient, errors

from schemas.errors import NewsrankError
from streamer.kafka.connection import blocking_client_options, explained, past_dead_brokers
from streamer.kafka.topics import Topics
from streamer.monitoring.health import StepHealth
from streamer.settings.kafka import KafkaSettings

log = logging.getLogger(__name__)

_INTERVAL = 2.0


class TopicWatch:
    """Goes by the id that Kafka gives each topic, which aiokafka doesn't know of."""

    def __init__(self, settings: KafkaSettings, topics: Topics, healths: Sequence[StepHealth]) -> None:
        self._topics, self._healths = topics, healths
        self._names = list(topics.limits)
        self._missing: set[str] = set()
        with explained(settings):
            self._admin = KafkaAdminClient(**blocking_client_options(settings))
            self._ids = past_dead_brokers(settings)(self._describe)

    def id_of(self, topic: str) -> str:
        """The last one seen. Empty before Kafka 2.8, which has none."""
        return self._ids.get(topic, "")

    async def run(self, on_replaced: Callable[[str], None]) -> None:
        while True:
            await asyncio.sleep(_INTERVAL)
            with suppress(errors.KafkaError, NewsrankError):  # The agents report an outage.
                found = await asyncio.to_thread(self._describe)
                self._note_missing(set(self._names) - found.keys())
                for name in (name for name in found if found[name] != self._ids.get(name)):
                    await asyncio.to_thread(self._topics.prepare, name)
                    log.warning("%s was created anew. All that it holds will be read.", name)
                    self._ids[name] = found[name]
                    on_replaced(name)

    def _describe(self) -> dict[str, str]:
        described = self._admin.describe_topics(self._names)
        return {each["name"]: str(each.get("topic_id") or "") for each in described if not each["error_code"]}

    def _note_missing(self, missing: set[str]) -> None:
        for name in sorted(missing - self._missing):
            log.warning("The topic %s is gone. Create it, or restart a worker, which does.", name)
        self._missing = missing
        for health in self._healths:
            if missing:
                health.wait_for("topics", f"waiting for {', '.join(sorted(missing))}")
            else:
                health.resume("topics")
