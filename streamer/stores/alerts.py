"""Where alerts are kept."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from schemas.alert import Alert, Delivery
from streamer.stores.counts import Period

ALWAYS = Period()
_ALERTS_AT_ONCE = 1000


@dataclass(frozen=True, kw_only=True)
class AlertFilter:
    """An alert must pass each part that is given."""

    published: Period = ALWAYS
    raised: Period = ALWAYS
    entity_ids: Collection[str] | None = None
    article_ids: Collection[str] | None = None
    stories: Collection[str] | None = None
    deliveries: Collection[Delivery] | None = None
    watchlists: Collection[str] | None = None
    except_watchlists: Collection[str] = ()

    def choices(self) -> dict[str, Collection[str]]:
        """The values that each field may have."""
        fields = {
            "entity_id": self.entity_ids,
            "article_id": self.article_ids,
            "story": self.stories,
            "delivery": self.deliveries,
            "watchlist": self.watchlists,
        }
        return {field: values for field, values in fields.items() if values is not None}


class AlertLog(ABC):
    """It is also the outbox, so that an alert outlasts a crash and an outage. A write is durable, and seen
    by every reader, when it returns."""

    @abstractmethod
    def add(self, alerts: Sequence[Alert]) -> None:
        """An alert that is there already stays as it is."""

    @abstractmethod
    def amend(self, changes: Mapping[str, Mapping[str, object]]) -> None:
        """Sets fields, other than the times, by the alerts' ids. A change to other fields isn't undone."""

    @abstractmethod
    def get(self, ids: Collection[str]) -> dict[str, Alert]: ...

    @abstractmethod
    def count(self, wanted: AlertFilter) -> int: ...

    @abstractmethod
    def find(
        self, wanted: AlertFilter, *, limit: int, oldest_first: bool = False, after: Alert | None = None
    ) -> list[Alert]:
        """By when they were raised, newest first. `after` is the last one of the page before."""

    @abstractmethod
    def matched(self, watchlist: str) -> dict[str, str]:
        """Each entity that the list has alerted on, with the row that last did. The latest comes first."""

    def every(self, wanted: AlertFilter) -> Iterator[Alert]:
        """However many there are, oldest first."""
        last = None
        while True:
            page = self.find(wanted, limit=_ALERTS_AT_ONCE, oldest_first=True, after=last)
            yield from page
            if len(page) < _ALERTS_AT_ONCE:
                return
            last = page[-1]

    def latest(self, period: Period, *, entity_id: str | None = None, limit: int) -> list[Alert]:
        """The last to be raised on the articles of a period."""
        wanted = AlertFilter(published=period, entity_ids=[entity_id] if entity_id else None)
        return self.find(wanted, limit=limit)

    def mark(self, alerts: Sequence[Alert], delivery: Delivery) -> None:
        self.amend({alert.id: {"delivery": delivery} for alert in alerts})

    def send_again(self, wanted: AlertFilter) -> int:
        """Puts the refused ones back for the active indexer to send. Says how many now wait."""
        self.mark(list(self.every(replace(wanted, deliveries=["refused"]))), "waiting")
        return self.count(replace(wanted, deliveries=["waiting"]))
