"""Forms an agent's batches from what is fetched, and bounds how much the agent holds."""

import asyncio
from collections import deque
from collections.abc import Callable

from streamer.kafka.offsets import Batch

# An agent holds as many messages as this many full batches: enough that no model runs dry during a delivery.
_FULL_BATCHES_HELD = 3


class Intake:
    """Fetches that arrive while the agent has no room join one batch, so a slow step gets larger ones.

    Args:
        most_begun: How many batches may have been taken and not yet `finished`.
    """

    def __init__(self, *, batch_size: int, most_begun: int) -> None:
        self._batch_size, self._most_begun = batch_size, most_begun
        self._waiting: deque[Batch] = deque()
        self._n_waiting = self._n_begun = self._n_held = 0
        self._changed = asyncio.Event()

    async def put(self, fetched: Batch) -> None:
        await self._until(lambda: self._n_waiting < self._batch_size)
        self._waiting.append(fetched)
        self._n_waiting += len(fetched.messages)
        self._changed.set()

    async def take(self) -> Batch:
        """The caller owes one `finished`, and a `release` of its messages."""
        await self._until(lambda: bool(self._waiting) and self._has_room())
        first = self._waiting.popleft()
        messages = list(first.messages)
        while (
            self._waiting
            and self._waiting[0].generation == first.generation
            and len(messages) + len(self._waiting[0].messages) <= self._batch_size
        ):
            messages += self._waiting.popleft().messages
        self._n_waiting -= len(messages)
        self._n_held += len(messages)
        self._n_begun += 1
        self._changed.set()
        return Batch(first.generation, messages)

    def finished(self) -> None:
        self._n_begun -= 1
        self._changed.set()

    def release(self, n_messages: int) -> None:
        """They are delivered, or given up."""
        self._n_held -= n_messages
        self._changed.set()

    def _has_room(self) -> bool:
        return self._n_begun < self._most_begun and self._n_held < _FULL_BATCHES_HELD * self._batch_size

    async def _until(self, holds: Callable[[], bool]) -> None:
        while not holds():
            self._changed.clear()
            await self._changed.wait()
