"""Takes batches of records through the rank step and the index step."""

import itertools
import logging
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from datetime import UTC, datetime
from functools import partial
from operator import itemgetter
from typing import TypeVar

from schemas.article import Article
from streamer.embedded.triage import Triage
from streamer.forgetting.retention import Retention
from streamer.indexing.indexer import Change, Indexed, Indexer
from streamer.monitoring import metrics
from streamer.monitoring.health import StepHealth
from streamer.ranking.calls import Failure, Outcome
from streamer.ranking.step import RankStep
from streamer.sources import BadRecord, DeletionRecord, GoodRecord
from streamer.stores.errors import StoreUnavailableError
from streamer.stores.patience import patiently
from streamer.stores.sqlite.store import SqliteStore
from streamer.stores.troubles import Rejected, note_rejected, rejection

log = logging.getLogger(__name__)

Result = TypeVar("Result")
Records = Sequence[GoodRecord | BadRecord | DeletionRecord]
# Waits for the outcomes of the articles that were ranked ahead.
RankedAhead = Callable[[], dict[Article, Outcome]]


class EmbeddedService:
    """A record is confirmed only once its result is on disk. So after a crash the inputs are simply read
    again, and the articles that are stored as they stand are passed over.

    Args:
        recipe: Stands for the model and its options. Results of another recipe are ranked again.
        tally: Counts the articles by outcome.
        patient: Whether to wait for a store that can't be written to, such as on a full disk.
    """

    def __init__(
        self,
        store: SqliteStore,
        ranking: RankStep,
        indexer: Indexer,
        *,
        recipe: str,
        health: StepHealth,
        tally: Counter[str],
        patient: bool,
        keep_days: float | None = None,
    ) -> None:
        self._store = store
        self._ranking = ranking
        self._indexer = indexer
        self._health = health
        self._tally = tally
        self._patient = patient
        self._retention = Retention(store, keep_days)
        self._triage = Triage(store, self._retention, recipe=recipe)
        self._revisions = itertools.count(self._triage.first_revision)
        self._rejected: list[Rejected] = []
        self._indexing = threading.Lock()
        self._last_deletion = store.history.last_deletion_for_good()

    def rank_ahead(self, batches: Iterable[Records]) -> Iterator[tuple[Records, RankedAhead]]:
        """The arguments for `process`, with the models at work on the batches that follow."""

        def outcomes(articles: list[Article], coming: Future[list[Outcome]]) -> dict[Article, Outcome]:
            return dict(zip(articles, coming.result(), strict=True))

        paired = ((records, self._likely_due(records)) for records in batches)
        for (records, articles), coming in self._ranking.stream(paired, itemgetter(1)):
            yield records, partial(outcomes, articles, coming)

    def process(self, records: Records, ahead: RankedAhead = dict) -> None:
        """Deletions take effect in their place in the order."""
        for _, group in itertools.groupby(records, key=lambda record: isinstance(record, DeletionRecord)):
            run = list(group)
            if deletions := [record for record in run if isinstance(record, DeletionRecord)]:
                self._delete(deletions)
            else:
                self._process([record for record in run if not isinstance(record, DeletionRecord)], ahead)

    def expire(self) -> None:
        """Any thread may call it."""
        for changes in self._retention.expiries():
            self._count(expired=self._index(changes).deleted)

    def patiently(self, call: Callable[[], Result]) -> Result:
        def attempt() -> Result:
            self._health.advance()  # A restart would not help.
            return call()

        return patiently(attempt, health=self._health, seconds=float("inf") if self._patient else 0)

    def _likely_due(self, records: Records) -> list[Article]:
        try:
            return [record.article for record in self._triage.likely_due(_latest(records))]
        except StoreUnavailableError:
            return []

    def _delete(self, records: Sequence[DeletionRecord]) -> None:
        now, ids = datetime.now(UTC), self.patiently(partial(self._triage.due_deletions, records))
        changes = [Change(id=id, revision=next(self._revisions), received=now, article=None) for id in ids]
        self._count(deleted=self.patiently(partial(self._index, changes)).deleted)
        self.patiently(partial(self._triage.note, [record for record in records if record.id in ids]))

    def _process(self, records: Sequence[GoodRecord | BadRecord], ahead: RankedAhead) -> None:
        received = datetime.now(UTC)
        self._set_backlog(len(records))
        good = [record for record in records if isinstance(record, GoodRecord)]
        for record in records:
            if isinstance(record, BadRecord):
                self._reject(record.code, str(record))

        latest = _latest(good)
        work = self.patiently(partial(self._triage.sort, latest))
        if work.withheld and not self._tally["withheld"]:
            log.warning(
                "Leaving out %r, and any other article that was deleted or is too old.", work.withheld[0]
            )
        changes = self._rank(work.due, received, ahead())
        metrics.observe_latencies("rank", [received] * len(changes))
        with metrics.timed_batch("index", len(changes)):
            with self._indexing:
                alerts = self.patiently(partial(self._indexer.watch, work.finished))
            outcome = self.patiently(partial(self._index, changes))
            done = {article.id for article in work.finished} | {change.id for change in changes}
            self.patiently(partial(self._triage.note, [each for each in good if each.article.id in done]))

        self.patiently(partial(note_rejected, self._store.notes, self._rejected))
        self._rejected.clear()
        for record in records:
            record.confirm()
        self._count(ranked=len(changes), indexed=outcome.stored, withheld=len(work.withheld))
        self._count(unchanged=len(work.finished), outdated=len(good) - len(latest))
        self._tally["alerts"] += len(alerts) + len(outcome.alerts)
        metrics.observe_latencies("index", [received] * len(changes))
        self._set_backlog(0)

    def _index(self, changes: Sequence[Change]) -> Indexed:
        with self._indexing:
            # Or a new article could be taken for a copy of one that `newsrank delete` has removed.
            if (last := self._store.history.last_deletion_for_good()) != self._last_deletion:
                self._indexer.forget()
                self._last_deletion = last
            return self._indexer.index(changes)

    def _set_backlog(self, count: int) -> None:
        self._health.set_backlog(count)
        metrics.CONSUMER_LAG.labels("rank").set(count)

    def _rank(
        self, records: Sequence[GoodRecord], received: datetime, outcomes: dict[Article, Outcome]
    ) -> list[Change]:
        changes = []
        missing = [record.article for record in records if record.article not in outcomes]
        outcomes |= zip(missing, self._ranking.rank(missing), strict=True)
        for record in records:
            if isinstance(result := outcomes[record.article], Failure):
                self._reject(result.code, f"{record.origin}: {result.reason}")
                continue
            revision = next(self._revisions)
            changes.append(
                Change(id=result.id, revision=revision, received=received, article=result.article())
            )
        return changes

    def _reject(self, code: str, message: str) -> None:
        log.warning("%s", message)
        metrics.count_rejection(code)
        self._rejected.append(rejection(datetime.now(UTC), code, message))
        self._tally["rejected"] += 1

    def _count(self, **outcomes: int) -> None:
        metrics.count_outcomes(outcomes)
        self._tally.update(outcomes)


def _latest(records: Records) -> dict[str, GoodRecord]:
    return {record.article.id: record for record in records if isinstance(record, GoodRecord)}
