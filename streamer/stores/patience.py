"""The one way to wait for a store that can't be used just now."""

import itertools
import logging
import time
from collections.abc import Callable
from typing import TypeVar

from streamer.monitoring import metrics
from streamer.monitoring.health import StepHealth
from streamer.stores.errors import StoreUnavailableError

log = logging.getLogger(__name__)

Result = TypeVar("Result")

_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 5.0


def patiently(
    call: Callable[[], Result],
    *,
    seconds: float = float("inf"),
    is_wanted: Callable[[], bool] = lambda: True,
    health: StepHealth | None = None,
) -> Result:
    """Calls until the store answers. Raises its last error after `seconds`, or when no longer wanted."""
    deadline = time.monotonic() + seconds
    try:
        for failures in itertools.count():
            try:
                result = call()
                break
            except StoreUnavailableError as error:
                metrics.STORE_ERRORS.labels(error.code).inc()
                if time.monotonic() >= deadline:
                    raise
                log.warning("Waiting for the store: %s", error, extra={"code": error.code})
                if health:
                    health.wait_for("store", f"waiting for the store ({error.code})")
                time.sleep(min(_FIRST_PAUSE * 2 ** min(failures, 10), _LONGEST_PAUSE))
                if not is_wanted():
                    raise
    finally:
        if health:
            health.resume("store")
    if failures:
        log.info("The store takes writes again.")
    return result
