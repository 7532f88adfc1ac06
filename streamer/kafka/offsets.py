"""What has been fetched, and which offsets may be committed."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from streamer.kafka.messages import Incoming

Partition = TypeVar("Partition", bound=Hashable)


class OpenOffsets(Generic[Partition]):
    """The messages that were fetched and aren't finished. Gaps in the offsets mean nothing to it."""

    def __init__(self) -> None:
        self._open: defaultdict[Partition, set[int]] = defaultdict(set)

    def open(self, partition: Partition, offsets: Iterable[int]) -> None:
        self._open[partition].update(offsets)

    def close(self, partition: Partition, offset: int) -> None:
        self._open[partition].discard(offset)

    def safe_offset(self, partition: Partition, *, position: int) -> int:
        """Where a successor must start, given the `position` of the next fetch."""
        return min(self._open[partition], default=position)


@dataclass(frozen=True)
class Batch:
    """Messages in their partitions' order. Each rebalance starts a new generation."""

    generation: int
    messages: list[Incoming]
