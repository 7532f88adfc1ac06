"""Takes batches of records through the rank step and the index step."""

import itertools
import logging
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from datetime import UTC, datetime
from functools import partial
from operator import itemgetter
from typing import TypeVar

from schemas.article import Article
from schemas.stored import StoredArticle
from streamer.indexing.indexer import Change, Indexer
from streamer.monitoring import metrics
from streamer.monitoring.health import StepHealth
from streamer.ranking.calls import Failure, Outcome
from streamer.ranking.step import RankStep
from streamer.sources import BadRecord, DeletionRecord, GoodRecord
from streamer.stores.errors import StoreUnavailableError
from streamer.stores.keys import key_of
from streamer.stores.sqlite.ledger import Reading
from streamer.stores.sqlite.store import SqliteStore

log = logging.getLogger(__name__)

Result = TypeVar("Result")
Records = Sequence[GoodRecord | BadRecord | DeletionRecord]
# Waits for the outcomes of the articles that were ranked ahead.
RankedAhead = Callable[[], dict[Article, Outcome]]

_RETRY_SECONDS = 2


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
    ) -> None:
        self._store = store
        self._ranking = ranking
        self._indexer = indexer
        self._health = health
        self._tally = tally
        self._patient = patient
        self._first_revision = store.ledger.next_revision()
        self._revisions = itertools.count(self._first_revision)
        self._recipe_since = store.ledger.adopt_recipe(recipe)

    def rank_ahead(self, batches: Iterable[Records]) -> Iterator[tuple[Records, RankedAhead]]:
        """The arguments for `process`, with the models at work on the batches that follow."""

        def outcomes(articles: list[Article], coming: Future[list[Outcome]]) -> dict[Article, Outcome]:
            return dict(zip(articles, coming.result(), strict=True))

        paired = ((records, self._likely_due(records)) for records in batches)
        for (records, articles), coming in self._ranking.stream(paired, itemgetter(1)):
            yield records, partial(outcomes, articles, coming)

    def _likely_due(self, records: Records) -> list[Article]:
        """A guess, since earlier batches are still to be stored. `process` decides."""
        latest = {record.article.id: record for record in records if isinstance(record, GoodRecord)}
        try:
            known = {reading[:2] for reading in self._store.ledger.readings(latest)}
        except StoreUnavailableError:
            return []
        return [record.article for record in latest.values() if self._reading(record)[:2] not in known]

    def process(self, records: Records, ahead: RankedAhead = dict) -> None:
        """Deletions take effect in their place in the order."""
        for _, group in itertools.groupby(records, key=lambda record: isinstance(record, DeletionRecord)):
            run = list(group)
            if ids := [record.id for record in run if isinstance(record, DeletionRecord)]:
                self._delete(ids)
            else:
                self._process([record for record in run if not isinstance(record, DeletionRecord)], ahead)

    def _delete(self, ids: Sequence[str]) -> None:
        now = datetime.now(UTC)
        changes = [Change(id=id, revision=next(self._revisions), received=now, article=None) for id in ids]
        self._count(deleted=self._patiently(lambda: self._indexer.index(changes)).deleted)

    def _process(self, records: Sequence[GoodRecord | BadRecord], ahead: RankedAhead) -> None:
        received = datetime.now(UTC)
        self._set_backlog(len(records))
        good = [record for record in records if isinstance(record, GoodRecord)]
        for record in records:
            if isinstance(record, BadRecord):
                self._reject(record.code, str(record))

        latest = {record.article.id: record for record in good}
        held = self._patiently(lambda: self._store.get(latest))
        known = self._patiently(lambda: self._store.ledger.readings(latest))
        finished = {
            id: held[id] for id in latest if id in held and self._is_finished(latest[id], held[id], known)
        }
        changes = self._rank(
            [record for id, record in latest.items() if id not in finished], received, ahead()
        )
        with metrics.STAGE_SECONDS.labels("index").time():
            alerts = self._patiently(lambda: self._indexer.watch(list(finished.values())))
            outcome = self._patiently(lambda: self._indexer.index(changes))
            done = finished.keys() | {change.id for change in changes}
            if new := [r for r in map(self._reading, good) if r.id in done and r not in known]:
                self._patiently(lambda: self._store.ledger.note(new))

        for record in records:
            record.confirm()
        self._count(ranked=len(changes), indexed=outcome.stored)
        self._count(unchanged=len(finished), outdated=len(good) - len(latest))
        self._tally["alerts"] += len(alerts) + len(outcome.alerts)
        metrics.BATCH_SIZE.labels("index").observe(len(changes))
        for _ in changes:
            metrics.observe_latency("index", received)
        self._set_backlog(0)

    def _set_backlog(self, count: int) -> None:
        self._health.set_backlog(count)
        metrics.CONSUMER_LAG.labels("rank").set(count)

    def _is_finished(self, record: GoodRecord, stored: StoredArticle, known: set[Reading]) -> bool:
        if stored.revision < self._recipe_since:
            return False
        # An older version, read again where it stood before, doesn't undo its revision.
        is_replay = stored.revision < self._first_revision and self._reading(record) in known
        return is_replay or all(getattr(stored, name) == value for name, value in record.article)

    def _reading(self, record: GoodRecord) -> Reading:
        fingerprint = key_of(record.article.model_dump_json(), str(self._recipe_since))
        return Reading(record.article.id, fingerprint, record.origin)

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
            metrics.observe_latency("rank", received)
            revision = next(self._revisions)
            changes.append(
                Change(id=result.id, revision=revision, received=received, article=result.article())
            )
        return changes

    def _patiently(self, call: Callable[[], Result]) -> Result:
        for attempt in itertools.count():
            try:
                result = call()
                break
            except StoreUnavailableError as error:
                metrics.STORE_ERRORS.labels(error.code).inc()
                if not self._patient:
                    raise
                if not attempt:
                    log.warning("Waiting for the store: %s", error)
                self._health.wait_for("store", str(error))
                self._health.advance()  # A restart would not help.
                time.sleep(_RETRY_SECONDS)
        if self._health.resume("store"):
            log.info("The store works again.")
        return result

    def _reject(self, code: str, message: str) -> None:
        log.warning("%s", message)
        metrics.count_rejection(code)
        self._tally["rejected"] += 1

    def _count(self, **outcomes: int) -> None:
        for outcome, count in outcomes.items():
            metrics.ARTICLES.labels(outcome).inc(count)
            self._tally[outcome] += count
