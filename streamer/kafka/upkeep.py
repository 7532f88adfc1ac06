"""What the active indexer does beside indexing. Each chore finds its work afresh, so a crash loses none."""

import logging
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice

from schemas.ranked import RankedArticle
from schemas.rejection import Rejection
from schemas.versions import SCHEMA_VERSION
from streamer.chore import Chore
from streamer.forgetting.retention import Retention, erase_if_due
from streamer.indexing.indexer import Change
from streamer.kafka.agent import Outputs
from streamer.kafka.deleting import close_rejections, rejected_article, tombstone
from streamer.kafka.messages import Incoming, rejection_key, revision_headers
from streamer.kafka.publisher import Publisher
from streamer.kafka.rejections import open_rejections
from streamer.kafka.topics import Outgoing, Topics
from streamer.settings.kafka import KafkaSettings
from streamer.stores.base import Store

log = logging.getLogger(__name__)

_MINUTE, _HOUR = 60, 3600
_DELIVERY_SECONDS = 0.5
_REJECTIONS_AT_ONCE = 100

Index = Callable[[Sequence[Incoming]], Outputs | None]


class Upkeep:
    def __init__(
        self, kafka: KafkaSettings, topics: Topics, store: Store, *, keep_days: float | None
    ) -> None:
        self._kafka, self._topics, self._store = kafka, topics, store
        self._retention = Retention(store, keep_days)
        self._chores: list[Chore] = []
        self._after_deletions: list[Chore] = []

    def withheld(self, changes: Sequence[Change]) -> list[Change]:
        """Deletions to make in place of the articles that may not be kept."""
        withheld = self._retention.withheld(changes)
        if withheld:
            log.info(
                "Left out %d article(s), such as %r: too old, or deleted.", len(withheld), withheld[0].id
            )
        return withheld

    def restore(self, ids: Sequence[str]) -> list[Outgoing]:
        """Their newest versions, to send again where an older one came last, since compaction keeps the last.

        An expiry's tombstone can cross a revision in that way, and so can two partitions' results.
        """
        topic, held, deleted = self._topics.ranked, self._store.get(ids), self._store.deletions(ids)
        messages = []
        for id in ids:
            if (article := held.get(id)) and article.revision >= deleted.get(id, 0):
                result = article.model_dump_json(include=set(RankedArticle.model_fields)).encode()
                messages.append(Outgoing(topic, id.encode(), result, revision_headers(article.revision)))
            elif id in deleted:
                messages.append(tombstone(topic, id, deleted[id]))
        return list(filter(self._topics.fits, messages))

    @property
    def is_running(self) -> bool:
        return bool(self._chores)

    def follow(self, changes: Sequence[Change], *, index: Index) -> None:
        """Called after each batch. The first starts the chores."""
        if not self._chores:
            review = partial(self._review_rejections, index)
            self._after_deletions = [
                Chore(f"go through {self._topics.rejected}", review, every=_HOUR),
                Chore("erase deleted articles", partial(erase_if_due, self._store), every=_MINUTE),
            ]
            self._chores = [*self._after_deletions, Chore("expire old articles", self._expire, every=_MINUTE)]
        elif any(change.article is None for change in changes):
            for chore in self._after_deletions:
                chore.hasten()

    def stop(self) -> None:
        while self._chores:
            self._chores.pop().stop()

    def _review_rejections(self, index: Index) -> None:
        """Closes those of deleted and expired articles, and indexes what an older indexer left."""
        time.sleep(_DELIVERY_SECONDS)  # A rejection may be a moment behind the tombstone that followed it.
        rejections, n_taken_up = open_rejections(self._kafka), 0
        while batch := list(islice(rejections, _REJECTIONS_AT_ONCE)):
            ids = [rejected_article(each).id or "" for each in batch]
            deleted, unwanted, left = self._store.deletions(ids), [], []
            for id, each in zip(ids, batch, strict=True):
                if each.revision < deleted.get(id, 0) or self._retention.is_too_old(each.rejected_at):
                    unwanted.append(rejection_key(each))
                elif _was_left_by_an_older_indexer(each):
                    left.append(each)
            close_rejections(self._kafka, self._topics, unwanted)
            n_taken_up += self._take_up(left, index) if left else 0
        if n_taken_up:
            log.info("Took up %d results that an older indexer had rejected.", n_taken_up)

    def _take_up(self, rejections: Sequence[Rejection], index: Index) -> int:
        """They aren't sent again, since on the compacted topic they could displace a newer version."""
        outputs = index([Incoming(each.origin, each.key, each.value, each.revision) for each in rejections])
        if outputs is None:
            return 0
        with Publisher(self._kafka, self._topics) as publisher:
            for message in outputs.to_send(self._topics):
                publisher.send(message)
        done = set(map(rejection_key, rejections)) - set(map(rejection_key, outputs.rejections))
        close_rejections(self._kafka, self._topics, list(done))
        return len(done)

    def _expire(self) -> None:
        """The tombstones come back to the indexer, so the topic and the store can't come to differ."""
        for changes in self._retention.expiries():
            with Publisher(self._kafka, self._topics) as publisher:
                for change in changes:
                    publisher.send(tombstone(self._topics.ranked, change.id, change.revision))
            deadline = time.monotonic() + _MINUTE
            while changes and self._store.get([changes[-1].id]) and time.monotonic() < deadline:
                time.sleep(0.1)


def _was_left_by_an_older_indexer(rejection: Rejection) -> bool:
    """It could not read a newer result, or what a newer indexer had stored of the article."""
    is_older = rejection.schema_version < SCHEMA_VERSION
    return is_older and rejection.code in ("newer_format", "store_refused") and not rejection.truncated
