"""Empties the outbox into one destination."""

import logging
import threading
import time
from collections.abc import Sequence
from itertools import accumulate

from schemas.alert import UNDELIVERED, Alert
from schemas.errors import NewsrankError
from streamer.indexing.delivery.alert_text import describe
from streamer.indexing.delivery.receivers import DeliveryError, Receiver, RefusedError
from streamer.monitoring import metrics
from streamer.stores.alerts import AlertFilter, AlertLog

log = logging.getLogger(__name__)

_FIRST_PAUSE, _LONGEST_PAUSE = 1.0, 300.0
# Another process may put alerts back into the outbox.
_IDLE_SECONDS = 5.0
_FAILURES_BEFORE_LEAVING = 3
_FAILURES_BEFORE_PROBING = 4
_ALERTS_AT_ONCE = 50


class Courier:
    """Works in a thread of its own, so that a slow receiver holds up neither indexing nor another receiver.

    An alert leaves the outbox after the receiver has taken it, so a crash can repeat one but loses none.
    """

    def __init__(self, name: str, receiver: Receiver, outbox: AlertLog, waiting: AlertFilter) -> None:
        self._name, self._receiver, self._outbox, self._waiting = name, receiver, outbox, waiting
        self._state = threading.Condition()
        self._is_active = self._is_closed = self._is_sending = self._is_finishing = False
        self._has_work = True
        self._failures = self._refusals = 0
        self._last_message = -float("inf")
        threading.Thread(target=self._run, name="courier", daemon=True).start()

    def resume(self, *, has_news: bool) -> None:
        with self._state:
            self._has_work |= has_news or not self._is_active
            self._is_active = True
            self._state.notify_all()

    def pause(self) -> None:
        with self._state:
            self._is_active = False

    def finish(self) -> bool:
        """Waits while the outbox is being emptied, and says whether the receiver has taken all of it."""
        self._is_finishing = True
        self.resume(has_news=False)
        with self._state:
            self._state.wait_for(lambda: self._is_idle or self._failures >= _FAILURES_BEFORE_LEAVING)
            return self._is_idle and not self._refusals

    def close(self) -> None:
        with self._state:
            self._is_active, self._is_closed = False, True
            self._state.notify_all()

    @property
    def _is_idle(self) -> bool:
        return not (self._has_work or self._is_sending)

    def _run(self) -> None:
        while True:
            with self._state:
                self._state.wait_for(
                    lambda: self._is_closed or (self._is_active and self._has_work), _IDLE_SECONDS
                )
                if self._is_closed:
                    return
                if not self._is_active:
                    continue
                self._has_work, self._is_sending = False, True
            pause = self._try_to_empty_outbox()
            with self._state:
                self._has_work |= pause > 0
                self._is_sending = False
                self._state.notify_all()
                self._state.wait_for(lambda: self._is_closed, timeout=pause)

    def _try_to_empty_outbox(self) -> float:
        """The seconds to wait before trying again, or 0 if there is no need."""
        try:
            while self._await_turn() and (alerts := self._next_message()):
                self._deliver(alerts)
        except Exception as error:  # If this thread ended, alerts would stop unnoticed.
            self._failures += 1
            backoff = _FIRST_PAUSE * 2 ** min(self._failures - 1, 20)
            pause = min(_LONGEST_PAUSE, max(backoff, getattr(error, "retry_after", 0)))
            cause = error if isinstance(error, NewsrankError) else type(error).__name__
            log.warning(
                "Can't send alerts to %s: %s. They are kept; next try in %g s.", self._name, cause, pause
            )
            metrics.WEBHOOK_POSTS.labels("failed").inc()
            return pause
        return 0

    def _await_turn(self) -> bool:
        """Alerts that are raised meanwhile go into the same message. Says whether to go on."""
        with self._state:
            while self._is_active:
                interval = min(self._receiver.interval, 1) if self._is_finishing else self._receiver.interval
                if (left := self._last_message + interval - time.monotonic()) <= 0:
                    return True
                self._state.wait(left)
            return False

    def _next_message(self) -> list[Alert]:
        longest = self._receiver.longest_message
        alerts = self._outbox.find(self._waiting, limit=_ALERTS_AT_ONCE if longest else 1, oldest_first=True)
        if not alerts or self._failures:
            metrics.UNDELIVERED_ALERTS.set(self._outbox.count(AlertFilter(deliveries=UNDELIVERED)))
        lengths = accumulate(len(describe(alert)) + 2 for alert in alerts)
        return alerts[: max(1, sum(length <= longest for length in lengths))]

    def _deliver(self, alerts: Sequence[Alert], *, is_up: bool = False) -> None:
        """Not every receiver tells a refusal from an outage. So after several failures a newer alert is
        tried, and if that gets through, what fails next counts as refused."""
        try:
            self._send(alerts)
        except DeliveryError as error:
            if is_up or isinstance(error, RefusedError):
                metrics.WEBHOOK_POSTS.labels("refused").inc()
                self._set_aside(alerts, error, is_up=is_up)
                return
            is_stuck = self._failures >= _FAILURES_BEFORE_PROBING and not error.retry_after
            newest = self._outbox.find(self._waiting, limit=1) if is_stuck else []
            rest = [alert for alert in alerts if alert not in newest]
            if not (newest and rest and self._await_turn()):
                raise
            self._deliver(newest)
            if self._await_turn():
                self._deliver(rest, is_up=not self._failures)

    def _set_aside(self, alerts: Sequence[Alert], error: DeliveryError, *, is_up: bool) -> None:
        if len(alerts) > 1:
            for half in (alerts[: len(alerts) // 2], alerts[len(alerts) // 2 :]):
                if self._await_turn():
                    self._deliver(half, is_up=is_up)
            return
        self._outbox.mark(alerts, "refused")
        self._refusals += 1
        log.error(
            "The alert %s was refused by %s: %s. `newsrank alerts --send-again` tries once more.",
            *(alerts[0].id, self._name, error),
        )

    def _send(self, alerts: Sequence[Alert]) -> None:
        try:
            self._receiver.send(alerts)
        finally:
            self._last_message = time.monotonic()
        self._outbox.mark(alerts, "sent")
        self._failures = 0
        metrics.WEBHOOK_POSTS.labels("sent").inc()
