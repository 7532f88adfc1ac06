"""Which alerts are new. The mark is the store's, so all who read one page share it."""

from datetime import datetime

from streamer.stores.alerts import AlertFilter
from streamer.stores.base import Store
from streamer.stores.counts import Period
from streamer.views.timeline import TICK

_NOTE = ("status", "alerts_read")


def unread_since(store: Store) -> datetime | None:
    content = store.notes.get(*_NOTE).content
    return datetime.fromisoformat(content) if content else None


def count_unread(store: Store) -> int:
    return store.alerts.count(AlertFilter(raised=Period(since=unread_since(store))))


def mark_read(store: Store, last_raised: datetime) -> None:
    """Up to the last that the reader saw, so that one which came meanwhile stays unread."""
    since = last_raised + TICK
    store.notes.edit(
        *_NOTE, lambda old: max(since, datetime.fromisoformat(old) if old else since).isoformat()
    )
