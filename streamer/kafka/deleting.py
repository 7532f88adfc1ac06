"""Deletes articles from the topics and the indices."""

import json
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from schemas.article import read_article
from schemas.dates import read_time
from schemas.errors import UnusableArticleError
from schemas.rejection import Rejection
from schemas.stored import Deletion
from streamer.forgetting.selection import Selection
from streamer.kafka.messages import arrival_ms, rejection_key, revision_headers
from streamer.kafka.publisher import Publisher
from streamer.kafka.rejections import open_rejections
from streamer.kafka.topics import Outgoing, Topics
from streamer.settings.kafka import KafkaSettings
from streamer.stores.base import Update
from streamer.stores.elastic.store import ElasticsearchStore
from streamer.stores.errors import StoreError


class RejectedArticle(NamedTuple):
    """What can be told of the article in a message that could not be used."""

    id: str | None
    source: str | None
    time: datetime


def rejected_article(rejection: Rejection) -> RejectedArticle:
    fields: dict[str, str | int] = {}
    with suppress(ValueError, RecursionError, AttributeError):
        record = json.loads(rejection.value or b"")
        fields = {name: value for name, value in record.items() if isinstance(value, str | int)}
    with suppress(
        UnusableArticleError, ValueError, RecursionError
    ):  # It may be in another shape, and fine but for the model.
        fields |= read_article(json.loads(rejection.value or b"")).model_dump(mode="json", exclude_none=True)
    time = datetime.fromtimestamp(arrival_ms(rejection.revision) / 1000, UTC)
    with suppress(KeyError, ValueError):
        time = read_time(fields["published"])
    id = rejection.id or (rejection.key or b"").decode(errors="replace").strip() or fields.get("id")
    return RejectedArticle(str(id) if id else None, str(fields.get("source", "")), time)


def tombstone(topic: str, id: str, revision: int | None = None) -> Outgoing:
    """With no revision, the broker's clock gives it one."""
    return Outgoing(topic, id.encode(), None, [] if revision is None else revision_headers(revision))


def close_rejections(kafka: KafkaSettings, topics: Topics, keys: Sequence[bytes]) -> None:
    if keys:
        with Publisher(kafka, topics) as publisher:
            for key in keys:
                publisher.send(Outgoing(topics.rejected, key, None))


class Deleter:
    """It works whether the workers are running or not."""

    def __init__(self, kafka: KafkaSettings, store: ElasticsearchStore) -> None:
        self._kafka, self._store, self._topics = kafka, store, Topics(kafka)
        self._topics.prepare(self._topics.articles, self._topics.ranked, self._topics.rejected)
        store.prepare()

    def delete(self, ids: Sequence[str]) -> list[str]:
        """Gives those that were stored. If it is cut short, the workers finish what it began."""
        held, now = self._store.get(ids), datetime.now(UTC)
        deletions = [Deletion(id=id, revision=old.revision + 1, time=now) for id, old in held.items()]
        with Publisher(self._kafka, self._topics) as publisher:
            # 1. Hide the stored version from `reindex`.
            for deletion in deletions:
                publisher.send(tombstone(self._topics.ranked, deletion.id, deletion.revision))
            publisher.flush()
            # 2. Follow any version that is still on its way.
            for id in ids:
                publisher.send(tombstone(self._topics.articles, id))
        # 3. Don't wait for the indexer.
        for refusal in self._store.write(Update(deletion, held[deletion.id]) for deletion in deletions):
            raise StoreError(f"can't delete {refusal.id!r}: {refusal.reason}")
        self._store.remove_traces(ids)
        return list(held)

    def delete_rejected(self, selection: Selection, deleted: set[str]) -> list[str | None]:
        """Closes the rejections of the `deleted` and of others in the selection, and gives their ids."""
        wanted, chosen = deleted.union(selection.ids), {}
        for rejection in open_rejections(self._kafka):
            id, source, time = rejected_article(rejection)
            # A rejected tombstone holds no words, and has its own work still to do.
            if rejection.value and (id in wanted or selection.takes(source=source, time=time)):
                chosen[rejection_key(rejection)] = id
        close_rejections(self._kafka, self._topics, list(chosen))
        return list(chosen.values())
