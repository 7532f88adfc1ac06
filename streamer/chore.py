"""Work that a service does now and then, beside its articles."""

import logging
import threading
import time
from collections.abc import Callable

from schemas.errors import NewsrankError

log = logging.getLogger(__name__)

# So that a chore which is slow on a large store takes no more than a tenth of the time.
_REST_FACTOR = 9
_RETRY_SECONDS = 30


class Chore:
    """Runs `work` on a thread of its own: at once, and then `every` so many seconds, until it is stopped."""

    def __init__(self, what: str, work: Callable[[], object], *, every: float) -> None:
        self._what, self._work, self._every = what, work, every
        self._stopped, self._woken = threading.Event(), threading.Event()
        threading.Thread(target=self._run, name="chore", daemon=True).start()

    def hasten(self) -> None:
        """Has it run again as soon as it has rested."""
        self._woken.set()

    def stop(self) -> None:
        """Doesn't wait: all chores can be given up at any point, and done by two at once."""
        self._stopped.set()
        self._woken.set()

    def _run(self) -> None:
        while not self._stopped.is_set():
            self._woken.clear()
            start, pause = time.monotonic(), self._every
            try:
                self._work()
            except Exception as error:
                if self._stopped.is_set():
                    return
                is_foreseen = isinstance(error, NewsrankError)
                log.warning(
                    "Couldn't %s, and will try again: %s", self._what, error, exc_info=not is_foreseen
                )
                pause = min(pause, _RETRY_SECONDS)
            if not self._stopped.wait(_REST_FACTOR * (time.monotonic() - start)):
                self._woken.wait(pause)
