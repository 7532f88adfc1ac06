"""When a long-running process looks for reference cycles."""

import gc
from functools import cache

from streamer.chore import Chore

_SECONDS_BETWEEN = 60


def collect_seldom(objects_between: int = 200_000) -> None:
    """Articles are many objects and form no cycles. Searching them would take a fifth of a worker's time,
    and double that of every few pages."""
    gc.freeze()
    gc.set_threshold(objects_between)
    _collect_by_the_clock()


@cache
def _collect_by_the_clock() -> Chore:
    """A cycle of few objects, such as a traceback, may hold a whole batch of text."""
    return Chore("collect garbage", gc.collect, every=_SECONDS_BETWEEN)
