"""Rebuilds the indices from the ranked topic, while searches and the workers go on."""

import logging
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial

from schemas.errors import NewsrankError, UnusableArticleError
from streamer.indexing.indexer import Indexer
from streamer.kafka.reader import TopicReader
from streamer.kafka.topics import Topics
from streamer.knowledge.relinking import last_relink, relink_store
from streamer.settings.index import IndexSettings
from streamer.settings.kafka import KafkaSettings
from streamer.stores.base import Store
from streamer.stores.elastic.store import ElasticsearchStore
from streamer.stores.errors import StoreUnavailableError
from streamer.stores.patience import patiently

log = logging.getLogger(__name__)

# Hours of work shouldn't be lost to a moment's overload.
_PATIENCE_SECONDS = 120


class Reindex:
    def __init__(
        self, kafka: KafkaSettings, index: IndexSettings, *, on_progress: Callable[[int], None]
    ) -> None:
        self._kafka, self._on_progress = kafka, on_progress
        self._index, self._topic = index, Topics(kafka).ranked
        self.n_skipped = 0

    def run(self, live: ElasticsearchStore, *, force: bool = False) -> int:
        """How many articles the new indices hold."""
        with TopicReader(self._kafka, self._topic) as reader:
            live.prepare()
            earlier = live if _is_whole(live, force=force) else None
            relinks, _ = last_relink(live)
            with live.rebuilding() as fresh:
                self._catch_up(reader, fresh, earlier=earlier)
                if not force:
                    self._refuse_to_lose(reader, fresh, live)
            # What the active indexer wrote since the last read went to the old indices.
            shared: set[str] = set()
            n_articles = self._catch_up(reader, live, on_read=shared.update)
            # That indexer writes these too, and each clears away only the version that it saw.
            live.remove_stale_entities(shared)
            _relink_again(live, relinks)
            return n_articles

    def _refuse_to_lose(
        self, reader: TopicReader, fresh: ElasticsearchStore, live: ElasticsearchStore
    ) -> None:
        """It goes by ids, since deletions and new articles would hide a loss from a count."""
        live.refresh()
        if lost := fresh.lacking(live.revisions()):
            self._catch_up(reader, fresh, earlier=live)  # They may only just have arrived.
        if lost := fresh.lacking(lost.items()):
            raise NewsrankError(
                f"{self._topic} lacks {len(lost):,} of the articles in the indices, such as {min(lost)!r}, "
                "so nothing was changed. Give --force to lose them."
            )

    def _catch_up(
        self,
        reader: TopicReader,
        store: Store,
        *,
        earlier: Store | None = None,
        on_read: Callable[[Iterable[str]], None] = lambda _: None,
    ) -> int:
        # These articles have raised their alerts already.
        with closing(Indexer(store, self._index, earlier=earlier, relinking=True, alerting=False)) as indexer:
            # The second pass takes what arrived during the first.
            for _ in range(2):
                for batch in reader.batches(self._kafka.index_batch_size):
                    changes = []
                    for message in batch:
                        try:
                            changes.append(message.change())
                        except UnusableArticleError as error:
                            self._skip(message.origin, error.reason)
                    on_read(change.id for change in changes)
                    outcome = patiently(partial(indexer.index, changes), seconds=_PATIENCE_SECONDS)
                    for refusal in outcome.refused:
                        self._skip(refusal.id, refusal.reason)
                    self._on_progress(len(batch))
        store.refresh()
        return store.count()

    def _skip(self, what: object, reason: str) -> None:
        log.warning("Left out %s: %s", what, reason)
        self.n_skipped += 1


def _relink_again(live: Store, relinks_before: int) -> None:
    """A `relink` that ran meanwhile may have rewritten articles which had been copied already."""
    relinks, version = last_relink(live)
    if relinks == relinks_before:
        return
    if (knowledge := live.knowledge()).version != version:
        log.warning("`newsrank relink` ran during the rebuild, so some of its work is lost. Run it again.")
        return
    for _ in relink_store(live, knowledge, force=True):
        pass


def _is_whole(live: Store, *, force: bool) -> bool:
    """Only `force` goes on without indices that have lost a shard."""
    try:
        next(live.export(), None)  # Unlike a count, it fails if any shard does.
        return True
    except StoreUnavailableError as error:
        if error.code != "failed":
            raise
        if not force:
            raise NewsrankError(
                f"{error}. Give --force to rebuild without what the old indices hold."
            ) from error
        log.warning("The old indices can't be read, so the stories are formed anew: %s", error)
        return False
