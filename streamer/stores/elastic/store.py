"""The store on a search server."""

from base64 import b64decode
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import islice

from schemas.stored import StoredArticle
from streamer.stores.alerts import ALWAYS
from streamer.stores.base import Refusal, Store, Update
from streamer.stores.counts import Period
from streamer.stores.elastic import erasing
from streamer.stores.elastic.alerts import ElasticsearchAlerts
from streamer.stores.elastic.bulk import action_on, send
from streamer.stores.elastic.connection import Connection, Json
from streamer.stores.elastic.counts import ElasticsearchCounts
from streamer.stores.elastic.digests import ElasticsearchDigests
from streamer.stores.elastic.indices import Indices
from streamer.stores.elastic.notes import ElasticsearchNotes
from streamer.stores.elastic.relinking import ElasticsearchRelinking
from streamer.stores.elastic.search import between, doc_values, match
from streamer.stores.elastic.writing import Writer
from streamer.stores.keys import key_of
from streamer.stores.search import Matches, Search

_ARTICLE_FIELDS = list(StoredArticle.model_fields)
_ARTICLES_SWEPT_AT_ONCE = 25
_IDS_AT_ONCE = 1000
_MOST_HITS = 10_000


class ElasticsearchStore(Store):
    def __init__(self, connection: Connection, indices: Indices) -> None:
        self._connection = connection
        self._indices = indices
        self._aliases = indices.aliases
        self.alerts = ElasticsearchAlerts(connection, self._aliases["alerts"])
        self.notes = ElasticsearchNotes(connection, self._aliases["notes"])
        self.relinking = ElasticsearchRelinking(connection, self._aliases, self._scan)
        self.digests = ElasticsearchDigests(connection, self._aliases)
        self.counts = ElasticsearchCounts(connection, self._aliases)

    def prepare(self) -> None:
        self._indices.create_or_upgrade()

    def check(self) -> None:
        self._indices.check()

    def close(self) -> None:
        self._connection.close()

    def write(self, updates: Iterable[Update]) -> list[Refusal]:
        return Writer(self._connection, self._aliases).write(updates)

    def refresh(self, *, entities: bool = True) -> None:
        # Indices of format 1 can be read before they are upgraded, and are fewer.
        aliases = ",".join(alias for kind, alias in self._aliases.items() if entities or kind != "entities")
        self._connection.request("POST", f"/{aliases}/_refresh?ignore_unavailable=true")

    def get(self, ids: Collection[str]) -> dict[str, StoredArticle]:
        return {article.id: article for article in self.get_by_keys([key_of(id) for id in ids])}

    def get_by_keys(self, keys: Collection[str]) -> list[StoredArticle]:
        # The server sends a whole document as it is, and would have to parse it to leave fields out.
        found = self._connection.fetch(self._aliases["articles"], keys)
        return [
            StoredArticle.model_validate({f: each[f] for f in _ARTICLE_FIELDS if f in each}) for each in found
        ]

    def deletions(self, ids: Collection[str]) -> dict[str, int]:
        found = self._connection.fetch(self._aliases["deletions"], map(key_of, ids), ["id", "revision"])
        return {document["id"]: document["revision"] for document in found}

    def remove_traces(self, ids: Collection[str]) -> None:
        """Of deleted articles, what an indexer wrote in the same moment, or an older one left."""
        writer = Writer(self._connection, self._aliases)
        for kind in ("entities", "alerts"):
            writer.remove_where(kind, {"terms": {"article_id": list(ids)}})

    def remove_stale_entities(self, ids: Collection[str]) -> None:
        """Of these articles, those of a version that one writer stored and another never saw."""
        alias, remaining = self._aliases["entities"], iter(ids)
        self._connection.request("POST", f"/{alias}/_refresh")
        while part := list(islice(remaining, _ARTICLES_SWEPT_AT_ONCE)):
            body = {
                "query": {"terms": {"article_id": part}},
                "_source": False,
                "version": True,
                "size": _MOST_HITS,
            }
            hits = self._connection.search(alias, body)["hits"]["hits"]
            # Read afterwards, since an article is always written before its entities.
            listed = {
                key_of(each.id, entity.id) for each in self.get(part).values() for entity in each.entities
            }
            stale = (hit for hit in hits if hit["_id"] not in listed)
            send(
                self._connection, (action_on(hit["_id"], alias, hit["_id"], hit["_version"]) for hit in stale)
            )

    def forget_deletions(self, *, before: datetime) -> None:
        (older,) = between(Period(until=before))
        Writer(self._connection, self._aliases).remove_where("deletions", older)

    def is_erasure_due(self) -> bool:
        return erasing.due_since(self._connection, self._aliases) is not None

    def erase(self) -> bool:
        return erasing.erase(self._connection, self._aliases)

    def count(self) -> int:
        return self._connection.request("GET", f"/{self._aliases['articles']}/_count")["count"]

    def export(self, period: Period = ALWAYS) -> Iterator[StoredArticle]:
        body = {
            "query": {"bool": {"filter": between(period)}},
            "sort": [{"revision": "asc"}, {"key": "asc"}],
            "_source": _ARTICLE_FIELDS,
            "size": 200,
        }
        return (StoredArticle.model_validate(hit["_source"]) for hit in self._scan(body))

    def sketches(self, limit: int) -> Iterator[tuple[str, bytes]]:
        self._connection.request("POST", f"/{self._aliases['articles']}/_refresh")
        body = {
            "query": {"bool": {"must_not": {"exists": {"field": "duplicate_of"}}}},
            "sort": [{"revision": "desc"}, {"key": "desc"}],
            **doc_values("id", "sketch"),
            "size": min(limit, 5000),
        }
        for hit in islice(self._scan(body), limit):
            (article_id,), (sketch,) = hit["fields"]["id"], hit["fields"]["sketch"]
            yield article_id, b64decode(f"{sketch}==")  # OpenSearch leaves out the padding.

    def revisions(self) -> Iterator[tuple[str, int]]:
        """Each article's id and revision."""
        body = {
            "sort": [{"revision": "asc"}, {"key": "asc"}],
            **doc_values("id"),
            "size": 5000,
        }
        return ((hit["fields"]["id"][0], hit["sort"][0]) for hit in self._scan(body))

    def lacking(self, revisions: Iterable[tuple[str, int]]) -> dict[str, int]:
        """Those of which it has neither that version, nor a later one, nor a deletion."""
        remaining, lacking = iter(revisions), dict[str, int]()
        while part := dict(islice(remaining, _IDS_AT_ONCE)):
            for kind in ("articles", "deletions"):
                for found in self._connection.fetch(
                    self._aliases[kind], map(key_of, part), ["id", "revision"]
                ):
                    if found["revision"] >= part[found["id"]]:
                        del part[found["id"]]
            lacking |= part
        return lacking

    @contextmanager
    def rebuilding(self) -> Iterator["ElasticsearchStore"]:
        """An empty store to fill. If the block ends well, it takes this one's place in a single step."""
        self.prepare()
        with self._indices.rebuilding() as indices:
            fresh = ElasticsearchStore(self._connection, indices)
            yield fresh
            fresh.refresh()

    def _match(self, search: Search) -> Matches:
        return match(self._connection, self._aliases, search)

    def _scan(self, body: Json) -> Iterator[Json]:
        """Every hit of a search for articles whose order has no ties."""
        body = {**body, "track_total_hits": False}
        while hits := self._connection.search(self._aliases["articles"], body)["hits"]["hits"]:
            yield from hits
            body = {**body, "search_after": hits[-1]["sort"]}
