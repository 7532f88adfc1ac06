"""The index step, the same in a worker and in the embedded service."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import tee

from schemas.alert import Alert
from schemas.ranked import RankedArticle
from schemas.stored import Deletion, StoredArticle
from streamer.indexing.alerts.alerter import Alerter
from streamer.indexing.knowledge_guard import KnowledgeGuard
from streamer.indexing.stories.tracker import Arrival, Tracker
from streamer.monitoring import metrics
from streamer.settings.index import IndexSettings
from streamer.stores.base import Refusal, Store, Update
from streamer.stores.shortfall import note_shortfall

log = logging.getLogger(__name__)

_SKETCHES_A_STEP = 10_000
_STILL_NEWS = timedelta(days=1)


@dataclass(frozen=True, kw_only=True)
class Change:
    """A version of an article or, with no article, its deletion."""

    id: str
    revision: int  # The higher wins. The same again is a replay.
    received: datetime
    article: RankedArticle | None
    is_polled: bool = False  # A feed gave it, and nobody chose to send it.


@dataclass(frozen=True, kw_only=True)
class Indexed:
    """What became of a batch. Each change is counted once, or refused."""

    stored: int = 0
    deleted: int = 0
    outdated: int = 0
    refused: list[Refusal] = field(default_factory=list)
    overtaken: list[str] = field(default_factory=list)  # The ids whose last change was not their newest.
    alerts: list[Alert] = field(default_factory=list)  # A replay gives the same again.


class Indexer:
    """Puts articles in their stories, stores them and raises alerts. One is active for a store at a time.

    Args:
        earlier: In a rebuild, the store that is being replaced. Its articles keep their stories.
        relinking: Whether to relink a result that other knowledge than the store's made, or only to say so.
        alerting: Whether to raise alerts, and to send those that wait.
        on_progress: Called now and then while the story window loads, which may take minutes.
    """

    def __init__(
        self,
        store: Store,
        settings: IndexSettings,
        *,
        earlier: Store | None = None,
        relinking: bool = False,
        alerting: bool = True,
        on_progress: Callable[[], None] = lambda: None,
    ) -> None:
        self._store = store
        self._settings = settings
        self._earlier = earlier
        self._on_progress = on_progress
        self._tracker: Tracker | None = None
        self._noted: tuple[int | None] | None = None
        self._guard = KnowledgeGuard(earlier or store, relinking=relinking)
        self._alerter = Alerter(store, settings, store.knowledge) if alerting else None

    def index(self, changes: Sequence[Change]) -> Indexed:
        """Durable when it returns. After `StoreUnavailableError`, call it again with the same changes."""
        tracker = self._tracker = self._tracker or self._load_tracker()
        if self._alerter:
            self._alerter.prepare()
        self._guard.prepare()
        latest = {change.id: change for change in sorted(changes, key=lambda change: change.revision)}
        held, deleted = self._store.get(latest), self._store.deletions(latest)
        before = held | self._earlier.get(latest) if self._earlier else held
        newest = {
            id: max(change.revision, deleted.get(id, 0), held[id].revision if id in held else 0)
            for id, change in latest.items()
        }
        due = [
            replace(
                change, article=self._guard.linked(change.article, change.revision, before.get(change.id))
            )
            for change in latest.values()
            if change.revision == newest[change.id]
        ]

        # Made one by one, so that the store can start on the first.
        to_write, updates = tee(_updates(due, tracker, held, before))
        try:
            refused = self._store.write(to_write)
        except Exception:
            # The batch may come again in parts, and a full window takes minutes to load anew.
            for article_id in latest.keys() - held.keys():
                tracker.forget(article_id)
            raise
        refused_ids = {refusal.id for refusal in refused}
        for article_id in refused_ids - held.keys():
            tracker.forget(article_id)
        written = [update.new for update in updates if update.new.id not in refused_ids]
        stored = [article for article in written if isinstance(article, StoredArticle)]
        self._report_window(tracker)
        alerts = []
        if self._alerter:
            seen_before = {(each.id, each.revision) for each in changes if each.id in held}
            old_results = [old for id, old in held.items() if _is_old_news_ranked_anew(old, latest[id])]
            alerts = self._alerter.check(stored, seen_before=seen_before, old_results=old_results)
        last = {change.id: change.revision for change in changes}
        return Indexed(
            stored=len(stored),
            deleted=len(written) - len(stored),
            outdated=len(changes) - len(due),
            refused=refused,
            overtaken=[id for id, revision in last.items() if revision < newest[id]],
            alerts=alerts,
        )

    def watch(self, articles: Sequence[StoredArticle]) -> list[Alert]:
        """Raises the alerts that a crash kept stored articles from."""
        if not (self._alerter and articles):
            return []
        self._alerter.prepare()
        return self._alerter.check_stored(articles)

    def finish_posting(self) -> bool:
        """Waits for the destinations while they make progress, and says whether they took every alert."""
        return self._alerter.dispatch.finish() if self._alerter else True

    def forget(self) -> None:
        """For when another indexer may write, or have written, to the store. The next `index` catches up."""
        self._tracker = self._noted = None
        metrics.STORY_WINDOW_HOURS.set(0)
        metrics.STORY_WINDOW_SHORT.set(0)
        if self._alerter:
            self._alerter.pause()

    def close(self) -> None:
        if self._alerter:
            self._alerter.close()

    def _load_tracker(self) -> Tracker:
        self._store.refresh(entities=False)
        capacity, span = self._settings.story_capacity, timedelta(days=self._settings.story_days)
        return Tracker(self._sketches(), self._store.get_by_keys, capacity=capacity, span=span)

    def _sketches(self) -> Iterator[tuple[str, bytes]]:
        for count, saved in enumerate(self._store.sketches(self._settings.story_capacity)):
            if not count % _SKETCHES_A_STEP:
                self._on_progress()
            yield saved

    def _report_window(self, tracker: Tracker) -> None:
        hours, is_short = tracker.window.minutes_held / 60, tracker.window.is_short
        metrics.STORY_WINDOW_HOURS.set(hours)
        metrics.STORY_WINDOW_SHORT.set(is_short)
        shortfall = int(hours) if is_short else None
        # A rebuild's window says nothing of the live one.
        if self._alerter and self._noted != (shortfall,):
            note_shortfall(self._store.notes, shortfall)
            if is_short and self._noted in (None, (None,)):
                log.warning(
                    "The story window is full, and holds only %.1f hours: raise story_capacity.", hours
                )
            self._noted = (shortfall,)


def _is_old_news_ranked_anew(old: StoredArticle, change: Change) -> bool:
    return (
        (new := change.article) is not None
        and new.model != old.model
        and change.received - old.received > _STILL_NEWS
        and (new.title, new.text) == (old.title, old.text)
    )


def _updates(
    changes: Sequence[Change],
    tracker: Tracker,
    held: Mapping[str, StoredArticle],
    before: Mapping[str, StoredArticle],
) -> Iterator[Update]:
    arrivals, versions = [], []
    for change in changes:
        old, earlier = held.get(change.id), before.get(change.id)
        if change.article is None:
            tracker.forget(change.id)
            yield Update(Deletion(id=change.id, revision=change.revision, time=change.received), old)
            continue
        is_revision = old is not None and old.revision < change.revision
        arrivals.append(Arrival(change.article, (earlier or change).received, earlier, is_revision))
        versions.append(change)
    for change, arrival, placement in zip(versions, arrivals, tracker.place(arrivals), strict=True):
        new = StoredArticle(
            **vars(arrival.article),
            story=placement.story,
            duplicate_of=placement.duplicate_of,
            novelty=placement.novelty,
            new_fact=placement.new_fact,
            revision=change.revision,
            received=arrival.received,
        )
        yield Update(new, held.get(change.id), placement.sketch)
