"""Rewrites articles on a search server, while an indexer may be writing them too."""

import time
from base64 import b64decode
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from schemas.stored import StoredArticle
from streamer.stores.base import Refusal, Update
from streamer.stores.elastic.bulk import action_on, send
from streamer.stores.elastic.connection import Connection, Json
from streamer.stores.elastic.search import doc_values, hit_fields
from streamer.stores.elastic.writing import Writer
from streamer.stores.keys import key_of
from streamer.stores.relinking import Relinking

# An indexer has written a batch within this long of reading it.
_SETTLING_SECONDS = 2
_MOST_VERSIONS = 1000


class ElasticsearchRelinking(Relinking):
    def __init__(
        self,
        connection: Connection,
        aliases: Mapping[str, str],
        scan: Callable[[Json], Iterator[Json]],
    ) -> None:
        self._connection = connection
        self._aliases = aliases
        self._scan = scan
        # When each batch was written, and by article its revision and the entity documents that it gained.
        self._unsettled: deque[tuple[float, dict[str, tuple[int, set[str]]]]] = deque()

    def versions(self) -> set[str]:
        body = {"size": 0, "aggs": {"versions": {"terms": {"field": "knowledge", "size": _MOST_VERSIONS}}}}
        answer = self._connection.search(self._aliases["articles"], body)
        return {bucket["key"] for bucket in answer["aggregations"]["versions"]["buckets"]}

    def ids_not_made_with(self, version: str) -> Iterator[str]:
        body = {
            "query": {"bool": {"must_not": {"term": {"knowledge": version}}}},
            "sort": [{"revision": "desc"}, {"key": "desc"}],
            "_source": ["id"],
            "size": 1000,
        }
        return (hit["_source"]["id"] for hit in self._scan(body))

    def rewrite(self, updates: Sequence[Update]) -> list[Refusal]:
        held = self._held([update.new.id for update in updates])
        due = [
            replace(update, sketch=b64decode(f"{held[update.new.id][1]}=="))
            for update in updates
            if held.get(update.new.id, (None,))[0] == update.new.revision
        ]
        refusals = Writer(self._connection, self._aliases).write(due)
        gained = {
            each.new.id: (each.new.revision, ids) for each in due if (ids := _ids(each.new) - _ids(each.old))
        }
        if gained:
            self._unsettled.append((time.monotonic(), gained))
        while self._unsettled and time.monotonic() - self._unsettled[0][0] > _SETTLING_SECONDS:
            self._settle(self._unsettled.popleft()[1])
        return refusals

    def finish(self) -> None:
        while self._unsettled:
            written, gained = self._unsettled.popleft()
            time.sleep(max(0, written + _SETTLING_SECONDS - time.monotonic()))
            self._settle(gained)

    def _settle(self, gained: Mapping[str, tuple[int, set[str]]]) -> None:
        """An indexer that read an article before it was rewritten didn't know to delete what it gained."""
        fields = ["id", "entities"]
        now = {
            found["id"]: {entity["id"] for entity in found["entities"]}
            for found in self._connection.fetch(self._aliases["articles"], map(key_of, gained), fields)
        }
        left = (
            action_on(id, self._aliases["entities"], key_of(id, entity_id), revision)
            for id, (revision, entity_ids) in gained.items()
            for entity_id in entity_ids - now.get(id, set())
        )
        send(self._connection, left)

    def _held(self, ids: Collection[str]) -> dict[str, tuple[int, str]]:
        """The revision and sketch of each article that is still there."""
        keys = list(map(key_of, ids))
        body = {
            "query": {"ids": {"values": keys}},
            **doc_values("id", "revision", "sketch"),
            "size": len(keys),
        }
        hits = hit_fields(self._connection.search(self._aliases["articles"], body))
        there = {found["id"] for found in self._connection.fetch(self._aliases["articles"], keys, ["id"])}
        return {
            hit["id"][0]: (hit["revision"][0], hit.get("sketch", [""])[0])
            for hit in hits
            if hit["id"][0] in there
        }


def _ids(article: object) -> set[str]:
    return {entity.id for entity in article.entities} if isinstance(article, StoredArticle) else set()
