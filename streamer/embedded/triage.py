"""Decides which records call for work. The inputs are read from their start at each run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from schemas.stored import StoredArticle
from streamer.forgetting.retention import Retention
from streamer.sources import DeletionRecord, GoodRecord
from streamer.stores.keys import key_of
from streamer.stores.sqlite.history import SeenVersion
from streamer.stores.sqlite.store import SqliteStore


@dataclass
class Piles:
    """Each article is in one of these."""

    due: list[GoodRecord] = field(default_factory=list)
    finished: list[StoredArticle] = field(default_factory=list)
    withheld: list[str] = field(default_factory=list)  # Deleted, or too old.


class Triage:
    """What is read again where it stood before undoes nothing that came after it.

    Args:
        recipe: Stands for the model and its options. Results of another recipe are ranked again.
    """

    def __init__(self, store: SqliteStore, retention: Retention, *, recipe: str) -> None:
        self._store, self._history, self._retention = store, store.history, retention
        self.first_revision = self._history.next_revision()
        self._recipe_since = self._history.adopt_recipe(recipe)

    def likely_due(self, latest: Mapping[str, GoodRecord]) -> list[GoodRecord]:
        """A cheap guess, for while earlier batches are still to be stored."""
        seen = {version[:2] for version in self._history.seen(latest)}
        barred = self._barred(latest)
        return [
            each for id, each in latest.items() if id not in barred and self._version(each)[:2] not in seen
        ]

    def sort(self, latest: Mapping[str, GoodRecord]) -> Piles:
        held, deleted = self._store.get(latest), self._store.deletions(latest)
        seen, barred, result = self._history.seen(latest), self._barred(latest), Piles()
        for id, record in latest.items():
            stored = held.get(id)
            revision = stored.revision if stored else deleted.get(id, self.first_revision)
            is_replay = revision < self.first_revision and self._version(record) in seen
            if id in barred or (is_replay and not stored):
                result.withheld.append(id)
            elif stored and revision >= self._recipe_since and (is_replay or _is_stored_as(record, stored)):
                result.finished.append(stored)
            else:
                result.due.append(record)
        return result

    def due_deletions(self, records: Sequence[DeletionRecord]) -> list[str]:
        ids = [record.id for record in records]
        held, seen = self._store.get(ids), self._history.seen(ids)
        return [
            each.id
            for each in records
            if each.id in held
            and (held[each.id].revision >= self.first_revision or self._version(each) not in seen)
        ]

    def note(self, records: Sequence[GoodRecord | DeletionRecord]) -> None:
        """Their work is done."""
        versions = list(map(self._version, records))
        seen = self._history.seen({version.id for version in versions})
        self._history.note([version for version in versions if version not in seen])

    def _barred(self, latest: Mapping[str, GoodRecord]) -> set[str]:
        too_old = {id for id, each in latest.items() if self._retention.is_too_old(each.article.published)}
        return too_old | self._history.deleted_for_good(latest)

    def _version(self, record: GoodRecord | DeletionRecord) -> SeenVersion:
        origin = key_of(record.origin)
        if isinstance(record, DeletionRecord):
            return SeenVersion(record.id, key_of(origin, str(self._recipe_since)), origin)
        fingerprint = key_of(record.article.model_dump_json(), str(self._recipe_since))
        return SeenVersion(record.article.id, fingerprint, origin)


def _is_stored_as(record: GoodRecord, stored: StoredArticle) -> bool:
    return all(getattr(stored, name) == value for name, value in record.article)
