"""Which articles may not be kept."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from streamer.indexing.indexer import Change
from streamer.stores.base import Store
from streamer.stores.search import Search

log = logging.getLogger(__name__)

_EXPIRED_AT_ONCE = 500


def erase_if_due(store: Store) -> None:
    if store.is_erasure_due() and store.erase():
        log.info("Erased the deleted articles from the store's files.")


class Retention:
    """With no `keep_days`, none is too old."""

    def __init__(self, store: Store, keep_days: float | None) -> None:
        self._store, self._keep_days = store, keep_days

    @property
    def cutoff(self) -> datetime | None:
        return datetime.now(UTC) - timedelta(days=self._keep_days) if self._keep_days else None

    def is_too_old(self, time: datetime | None) -> bool:
        return bool(time and (cutoff := self.cutoff) and time < cutoff)

    def withheld(self, changes: Sequence[Change]) -> list[Change]:
        """Deletions to make in place of articles that are too old, or that a feed would bring back."""
        polled = {change.id for change in changes if change.is_polled}
        deleted = self._store.deletions(polled)
        gone = deleted.keys() - self._store.get(deleted).keys()
        latest = {}
        for change in sorted(changes, key=lambda change: change.revision):
            latest[change.id] = change
            if change.article is None:
                gone.add(change.id)
            elif not change.is_polled:
                gone.discard(change.id)
        unwanted = {
            id: change
            for id, change in latest.items()
            if change.article and (id in gone or self.is_too_old(change.article.published or change.received))
        }
        held = self._store.get(unwanted)
        return [
            replace(change, article=None)
            for id, change in unwanted.items()
            if id not in held or held[id].revision <= change.revision
        ]

    def expiries(self) -> Iterator[list[Change]]:
        """The deletions that are due, in batches. It ends early unless each is carried out before the next.

        Each has its article's own revision, so a newer version that is on its way still wins.
        """
        if not (cutoff := self.cutoff):
            return
        given: set[str] = set()
        while held := self._store.get(self._store.find_ids(Search(until=cutoff, limit=_EXPIRED_AT_ONCE))):
            if not given.isdisjoint(held):
                return
            given = set(held)
            yield [
                Change(id=each.id, revision=each.revision, received=each.received, article=None)
                for each in held.values()
                if each.time < cutoff
            ]
            self._store.refresh(entities=False)
        # A replay of what they deleted would be too old as well.
        self._store.forget_deletions(before=cutoff)
