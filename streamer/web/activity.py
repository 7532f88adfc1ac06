"""How much news there is, and how fast it arrives."""

import threading
import time
from collections import deque
from collections.abc import Callable
from datetime import datetime, timedelta

from pydantic import BaseModel, Field

from streamer.moments import start_of_step
from streamer.stores.base import Store
from streamer.views.timeline import TICK, ClosedPeriod, beginning, steps_of

_RATE_SECONDS = 60
_STEPS = [timedelta(hours=hours) for hours in (1, 6, 24, 7 * 24, 30 * 24)]
_FEWEST_STEPS = 12
_MOST_STEPS = 28


class Throughput(BaseModel):
    articles: int = Field(description="How many are stored.")
    per_minute: float = Field(description="How fast that number has grown lately.")
    over_seconds: int = Field(description="The time over which that was measured.")


class Meter:
    """Measures the store's growth between the times it is asked, so it sees any process's writes."""

    def __init__(self, count: Callable[[], int], *, clock: Callable[[], float] = time.monotonic) -> None:
        self._count = count
        self._clock = clock
        self._lock = threading.Lock()
        self._readings = deque([(clock(), count())])

    def read(self) -> Throughput:
        articles = self._count()
        with self._lock:
            now, readings = self._clock(), self._readings
            if now - readings[-1][0] >= 1:
                readings.append((now, articles))
            while len(readings) > 1 and now - readings[1][0] >= _RATE_SECONDS:
                readings.popleft()
            then, before = readings[0]
        seconds = max(1, now - then)
        rate = max(0, articles - before) / seconds * 60
        return Throughput(articles=articles, per_minute=round(rate, 2), over_seconds=round(seconds))


def recent_steps(
    store: Store, *, at: datetime, window: timedelta
) -> tuple[timedelta, dict[datetime, ClosedPeriod]]:
    """A step that shows the window beside its past, and each step up to `at`, by its start."""
    step = next((step for step in _STEPS if window <= 7 * step), _STEPS[-1])
    last = start_of_step(at, step)
    count = min(_MOST_STEPS, max(_FEWEST_STEPS, 1 - (beginning(store, at) - last) // step))
    first = last - (count - 1) * step
    return step, steps_of(step, first, at, whole=ClosedPeriod(first, at + TICK))
