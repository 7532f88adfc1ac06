"""Rebuilds the indices from the ranked topic, while searches and the workers go on."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial

from schemas.errors import NewsrankError, UnusableArticleError
from streamer.indexing.indexer import Indexer
from streamer.kafka.reader import TopicReader
from streamer.kafka.topics import Topics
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
        self._index = index
        self.tally: Counter[str] = Counter()

    def run(self, live: ElasticsearchStore, *, force: bool = False) -> int:
        """How many articles the new indices hold."""
        topic = Topics(self._kafka).ranked
        with TopicReader(self._kafka, topic) as reader:
            live.prepare()
            n_before = _count_if_whole(live, force=force)
            with live.rebuilding() as fresh:
                n_after = self._catch_up(reader, fresh, earlier=None if n_before is None else live)
                if n_after + self.tally["deleted"] < (n_before or 0) and not force:
                    raise NewsrankError(
                        f"{topic} gives {n_after:,} articles and the indices hold {n_before:,}, "
                        "so nothing was changed. Give --force to lose the difference."
                    )
            # What the active indexer wrote since the last read went to the old indices.
            shared: set[str] = set()
            n_articles = self._catch_up(reader, live, on_read=shared.update)
            # That indexer writes these too, and each clears away only the version that it saw.
            live.remove_stale_entities(shared)
            return n_articles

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
                    self.tally["deleted"] += outcome.deleted
                    self._on_progress(len(batch))
        store.refresh()
        return store.count()

    def _skip(self, what: object, reason: str) -> None:
        log.warning("Left out %s: %s", what, reason)
        self.tally["skipped"] += 1


def _count_if_whole(live: Store, *, force: bool) -> int | None:
    """`None` for indices that have lost a shard, which only `force` goes on without."""
    try:
        next(live.export(), None)  # Unlike a count, it fails if any shard does.
        return live.count()
    except StoreUnavailableError as error:
        if error.code != "failed":
            raise
        if not force:
            raise NewsrankError(
                f"{error}. Give --force to rebuild without what the old indices hold."
            ) from error
        log.warning("The old indices can't be read, so the stories are formed anew: %s", error)
        return None
