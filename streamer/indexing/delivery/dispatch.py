"""Gives each destination a courier, and each watchlist its destination."""

import logging

from streamer.indexing.delivery.courier import Courier
from streamer.indexing.delivery.receivers import open_receiver
from streamer.monitoring import metrics
from streamer.settings.index import IndexSettings
from streamer.stores.alerts import AlertFilter, AlertLog

log = logging.getLogger(__name__)


class Dispatch:
    """Lists with one address share a courier, and so its pace. The webhook takes those that have none."""

    def __init__(self, outbox: AlertLog, settings: IndexSettings) -> None:
        addresses = {name: secret.get_secret_value() for name, secret in settings.destinations.items()}
        webhook = settings.webhook.get_secret_value() if settings.webhook else None
        self.watchlists = set(addresses)
        self._has_webhook = webhook is not None
        self._outbox, self._is_active = outbox, False
        self._couriers = []
        for address in {*addresses.values()} - {webhook}:
            own = [name for name in addresses if addresses[name] == address]
            name = f"the destination of {', '.join(own)}"
            waiting = AlertFilter(deliveries=["waiting"], watchlists=own)
            self._couriers.append(Courier(name, open_receiver(address, name), outbox, waiting))
        if webhook:
            others = [name for name in addresses if addresses[name] != webhook]
            waiting = AlertFilter(deliveries=["waiting"], except_watchlists=others)
            self._couriers.append(
                Courier("the webhook", open_receiver(webhook, "the webhook"), outbox, waiting)
            )

    def serves(self, watchlist: str | None) -> bool:
        return self._has_webhook or watchlist in self.watchlists

    def resume(self, *, has_news: bool) -> None:
        if not (self._is_active or self._has_webhook):
            self._report_stranded()
        self._is_active = True
        for courier in self._couriers:
            courier.resume(has_news=has_news)

    def pause(self) -> None:
        self._is_active = False
        for courier in self._couriers:
            courier.pause()
        metrics.UNDELIVERED_ALERTS.set(0)

    def finish(self) -> bool:
        """Waits while the destinations make progress, and says whether they have taken every alert."""
        outcomes = [courier.finish() for courier in self._couriers]
        return all(outcomes)

    def close(self) -> None:
        for courier in self._couriers:
            courier.close()

    def _report_stranded(self) -> None:
        if count := self._outbox.count(
            AlertFilter(deliveries=["waiting"], except_watchlists=self.watchlists)
        ):
            log.warning("Alerts that wait for a destination which is no longer set: %d", count)
            metrics.UNDELIVERED_ALERTS.set(count)
