"""The topics: their names, their set-up and their limits."""

import logging
import zlib
from collections.abc import Callable, Sequence, Sized
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from kafka import KafkaAdminClient, errors
from kafka.admin import ConfigResource

from streamer.kafka.connection import blocking_client_options, explained, past_dead_brokers
from streamer.settings.kafka import KafkaSettings

log = logging.getLogger(__name__)

# Room for the result of the longest article that is accepted.
MAX_MESSAGE_BYTES = 16 * 2**20
# Hosted services allow less. Confluent Cloud's most is the second, and the last is the broker's own.
_SIZES_TO_ASK_FOR = (MAX_MESSAGE_BYTES, 8 * 2**20, None)
_FRAMING_BYTES = 256
# An indexer that is further behind than this misses a deletion. Kafka's own default is a day.
_TOMBSTONE_MS = 365 * 24 * 3600 * 1000
# The weakest form of each codec, on the smallest blocks that a broker uses.
_BLOCK_BYTES = 32 * 2**10
_ROOM_FOR_ERROR = 1.05


@dataclass(frozen=True)
class Outgoing:
    """A message to send. A `value` of `None` is a tombstone."""

    topic: str
    key: bytes | None
    value: bytes | None
    headers: list[tuple[str, bytes]] = field(default_factory=list)


class Topics:
    def __init__(self, settings: KafkaSettings) -> None:
        self._settings = settings
        self.articles = f"{settings.prefix}.articles"
        self.ranked = f"{settings.prefix}.ranked"
        self.rejected = f"{settings.prefix}.rejected"
        self.alerts = f"{settings.prefix}.alerts"
        self.limits: dict[str, int] = {}
        self._codecs: dict[str, str] = {}

    def prepare(self, *names: str) -> None:
        """Creates those of the topics that are missing, and learns how large a message each takes."""
        with explained(self._settings):
            found = past_dead_brokers(self._settings)(self._create_and_describe, names)
        for name in names:
            config = {key: entry["value"] for key, entry in found["topic"][name].items()}
            self.limits[name] = min(int(config["max.message.bytes"]), MAX_MESSAGE_BYTES)
            self._codecs[name] = config.get("compression.type", "producer")
            if name == self.ranked and "compact" in config["cleanup.policy"]:
                self._keep_tombstones(found["topic"][name].get("delete.retention.ms"))
            elif name == self.ranked:  # As a broker makes it by itself, when it is deleted under a worker.
                log.warning(
                    "%s isn't compacted, so `reindex` will lack old articles. Set its cleanup.policy.", name
                )
            if name == self.articles and config["message.timestamp.type"] != "LogAppendTime":
                log.warning(
                    "%s keeps its producers' timestamps, so their clocks decide which revision is newer. "
                    "Set its message.timestamp.type to LogAppendTime.",
                    name,
                )

    def producer_options(self) -> dict[str, Any]:
        """Idempotence keeps a retried message from being doubled, or overtaken by a later one."""
        return {
            "enable_idempotence": True,
            "compression_type": "gzip",
            "max_request_size": 8 * MAX_MESSAGE_BYTES,
        }

    @property
    def batch_bytes(self) -> int:
        """A topic's limit holds for a producer's whole batch too."""
        return min(2**18, min(self.limits.values()) // 2)

    def fits(self, message: Outgoing) -> bool:
        """Asked before sending, because a broker's refusal would fail the message's neighbours too."""
        room, content = (
            self.limits[message.topic] - _FRAMING_BYTES,
            (message.key or b"") + (message.value or b""),
        )
        if len(content) > 4 * MAX_MESSAGE_BYTES:
            return False
        if len(content) < room * 0.9:
            return True
        # A topic with a codec of its own measures a message as it was sent, and again as it is stored.
        return all(_packed_size(content, codec) < room for codec in {"producer", self._codecs[message.topic]})

    def _keep_tombstones(self, setting: dict[str, Any] | None) -> None:
        """For a topic from before they were kept so long. A time that somebody chose for it stays."""
        if (
            not setting
            or int(setting["value"]) >= _TOMBSTONE_MS
            or setting["config_source"] == "DYNAMIC_TOPIC_CONFIG"
        ):
            return
        change = ConfigResource("topic", self.ranked, {"delete.retention.ms": str(_TOMBSTONE_MS)})
        with explained(self._settings), KafkaAdminClient(**blocking_client_options(self._settings)) as admin:
            answer = admin.alter_configs([change], raise_on_unknown=False)["topic"][self.ranked]
        if answer != "OK":
            log.warning(
                "A slow indexer may miss deletions. Set the delete.retention.ms of %s to %d. Kafka said: %s",
                self.ranked,
                _TOMBSTONE_MS,
                answer,
            )

    def _create_and_describe(self, names: Sequence[str]) -> dict[str, Any]:
        with KafkaAdminClient(**blocking_client_options(self._settings)) as admin:
            for name in sorted(set(names) - set(admin.list_topics())):
                self._create(admin, name)
            resources = [ConfigResource("topic", name) for name in names]
            return admin.describe_configs(resources, config_filter="all")

    def _create(self, admin: KafkaAdminClient, name: str) -> None:
        configs = {
            # The broker's clock orders an article's revisions, whoever sent them.
            self.articles: {"message.timestamp.type": "LogAppendTime"},
            # The newest result of each article stays, to rebuild the indices from.
            self.ranked: {"cleanup.policy": "compact", "delete.retention.ms": str(_TOMBSTONE_MS)},
            # A rejection stays until it is sent again.
            self.rejected: {"cleanup.policy": "compact"},
            self.alerts: {},
        }[name]
        replicas = self._settings.kafka_replicas or min(3, len(admin.describe_cluster()["brokers"]))
        configs["min.insync.replicas"] = "2" if replicas > 2 else "1"
        shape = {
            "num_partitions": self._settings.kafka_partitions if name == self.articles else 1,
            "replication_factor": replicas,
        }
        for size in _SIZES_TO_ASK_FOR:
            sized = configs | {"max.message.bytes": str(size)} if size else configs
            try:
                admin.create_topics({name: shape | {"configs": sized}}, wait_for_metadata=True)
                log.info("Created the topic %s", name)
            except errors.TopicAlreadyExistsError:  # Another process was quicker.
                admin.wait_for_topics([name])
            except (errors.PolicyViolationError, errors.InvalidConfigurationError) as refusal:
                if not size:
                    raise
                log.info("Kafka refused %s with messages of %d MiB: %s", name, size // 2**20, refusal)
                continue
            return


def _packed_size(content: bytes, codec: str) -> float:
    """The most that a broker or a producer is expected to make of it."""
    import cramjam

    packers: dict[str, Callable[[bytes], Sized]] = {
        "producer": partial(zlib.compress, level=1),
        "gzip": partial(zlib.compress, level=1),
        "zstd": partial(cramjam.zstd.compress, level=1),
        "lz4": cramjam.lz4.compress_block,
        "snappy": cramjam.snappy.compress_raw,
    }
    if codec not in packers:
        return len(content)
    blocks = (content[start : start + _BLOCK_BYTES] for start in range(0, len(content), _BLOCK_BYTES))
    return _ROOM_FOR_ERROR * sum(len(packers[codec](block)) for block in blocks)
