"""The items that wait for a model, and the batches that wait for their outcomes."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import NamedTuple

from streamer.ranking.calls import Item, Message, Outcome

# Long articles go to a model few at a time, so that a call's time and memory are bounded.
_CHARACTERS_A_CALL = 500_000


class _Batch:
    def __init__(self, size: int) -> None:
        self.future: Future[list[Outcome]] = Future()
        self.size = size
        self.outcomes: dict[int, Outcome] = {}


class Task(NamedTuple):
    item: Item
    batch: _Batch
    place: int

    @property
    def length(self) -> int:
        return len(self.item.value if isinstance(self.item, Message) else self.item.text)


class Backlog:
    """Items are taken in the order of their arrival, whichever batch they came in."""

    def __init__(self, most_a_call: int) -> None:
        self._most_a_call = most_a_call
        self._changed = threading.Condition()
        self._waiting: deque[Task] = deque()
        self._unfinished: set[Future[list[Outcome]]] = set()
        self._error: BaseException | None = None

    def __len__(self) -> int:
        return len(self._waiting)

    def add(self, items: Sequence[Item]) -> Future[list[Outcome]]:
        batch = _Batch(len(items))
        with self._changed:
            if self._error:
                batch.future.set_exception(self._error)
            elif not items:
                batch.future.set_result([])
            else:
                self._unfinished.add(batch.future)
                # A callback that held the batch would form a cycle, and keep its results until a collection.
                batch.future.add_done_callback(self._unfinished.discard)
                self._waiting.extend(Task(item, batch, place) for place, item in enumerate(items))
                self._changed.notify()
        return batch.future

    def take(self, share_of: Callable[[int], int]) -> list[Task] | None:
        """Blocks until some wait, and takes as many as `share_of` their number. `None` ends it."""
        with self._changed:
            self._changed.wait_for(lambda: self._error or self._waiting)
            if self._error:
                return None
            share = min(self._most_a_call, share_of(len(self._waiting)))
            tasks: list[Task] = []
            length = 0
            while self._waiting and len(tasks) < share:
                if tasks and length + self._waiting[0].length > _CHARACTERS_A_CALL:
                    break
                if not (task := self._waiting.popleft()).batch.future.cancelled():
                    tasks.append(task)
                    length += task.length
            self._changed.notify()
            return tasks

    def finish(self, tasks: Sequence[Task], outcomes: Sequence[Outcome]) -> None:
        with self._changed:
            for (_, batch, place), outcome in zip(tasks, outcomes, strict=True):
                batch.outcomes[place] = outcome
                if len(batch.outcomes) == batch.size:
                    with suppress(InvalidStateError):  # It was cancelled, or has failed.
                        batch.future.set_result([batch.outcomes[each] for each in range(batch.size)])

    def fail(self, error: BaseException) -> None:
        """Every batch, now or later, ends with the first such error."""
        with self._changed:
            self._error = self._error or error
            for future in list(self._unfinished):
                with suppress(InvalidStateError):
                    future.set_exception(self._error)
            self._changed.notify_all()
