"""Alerts in Elasticsearch."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from pydantic_core import to_json

from schemas.alert import Alert
from streamer.stores.alerts import AlertFilter, AlertLog
from streamer.stores.elastic.bulk import Action, send
from streamer.stores.elastic.connection import Connection, Json
from streamer.stores.elastic.search import between, sources, time_range
from streamer.stores.errors import StoreUnavailableError

_TRIES_ON_CONFLICT = 10
_MOST_MATCHED = 30_000  # Each takes two of the 65,536 buckets that the server allows.


class ElasticsearchAlerts(AlertLog):
    def __init__(self, connection: Connection, alias: str) -> None:
        self._connection = connection
        self._alias = alias
        self._may_hide_writes = False

    def add(self, alerts: Sequence[Alert]) -> None:
        self._write([self._action("create", alert.id, _with_unsent(dict(alert))) for alert in alerts])

    def amend(self, changes: Mapping[str, Mapping[str, object]]) -> None:
        self._write(
            [
                self._action(
                    "update", id, {"doc": _with_unsent(changes[id])}, retry_on_conflict=_TRIES_ON_CONFLICT
                )
                for id in self.get(changes)
            ]
        )

    def get(self, ids: Collection[str]) -> dict[str, Alert]:
        found = self._connection.fetch(self._alias, ids, [*Alert.model_fields, "unsent"])
        return {document["id"]: _read(document) for document in found}

    def count(self, wanted: AlertFilter) -> int:
        return self._search(wanted, size=0, track_total_hits=True)["hits"]["total"]["value"]

    def find(
        self, wanted: AlertFilter, *, limit: int, oldest_first: bool = False, after: Alert | None = None
    ) -> list[Alert]:
        way = "asc" if oldest_first else "desc"
        order = [{"raised": {"order": way}}, {"revision": way}, {"id": way}]
        page: Json = {}
        if after:
            page["search_after"] = [after.raised.isoformat(timespec="milliseconds"), after.revision, after.id]
        return [_read(found) for found in sources(self._search(wanted, sort=order, size=limit, **page))]

    def matched(self, watchlist: str) -> dict[str, str]:
        def latest(field: str, size: int, **within: Json) -> Json:
            terms = {"field": field, "size": size, "order": {"raised": "desc"}}
            return {"terms": terms, "aggs": {"raised": {"max": {"field": "raised"}}, **within}}

        entities = {"entities": latest("entity_id", _MOST_MATCHED, rows=latest("watched", 1))}
        found = self._search(AlertFilter(watchlists=[watchlist]), size=0, aggs=entities)["aggregations"]
        return {each["key"]: each["rows"]["buckets"][0]["key"] for each in found["entities"]["buckets"]}

    def _search(self, wanted: AlertFilter, **options: object) -> Json:
        if self._may_hide_writes:
            self._refresh()
        filters = [*between(wanted.published), *(_one_of(*choice) for choice in wanted.choices().items())]
        if bounds := time_range(wanted.raised, "gte", "lt"):
            filters.append({"range": {"raised": bounds}})
        query = {"bool": {"filter": filters, "must_not": _one_of("watchlist", wanted.except_watchlists)}}
        return self._connection.search(self._alias, {"query": query, **options})

    def _action(self, verb: str, alert_id: str, body: Json, **options: object) -> Action:
        head = {verb: {"_index": self._alias, "_id": alert_id, **options}}
        return Action(alert_id, b"%b\n%b\n" % (to_json(head), to_json(body)))

    def _write(self, actions: Sequence[Action]) -> None:
        if not actions:
            return
        try:
            refused = send(self._connection, actions).refused
        finally:
            self._may_hide_writes = True
        self._refresh()
        for alert_id, reason in refused.items():
            raise StoreUnavailableError("failed", f"can't store the alert {alert_id}: {reason}")

    def _refresh(self) -> None:
        self._connection.request("POST", f"/{self._alias}/_refresh")
        self._may_hide_writes = False


def _one_of(field: str, values: Iterable[str]) -> Json:
    listed = list(values)
    terms = {"terms": {field: listed}}
    if field == "delivery" and "waiting" in listed:
        return {"bool": {"should": [terms, {"term": {"unsent": True}}]}}
    return terms


def _with_unsent(fields: Mapping[str, object]) -> Json:
    return {**fields, "unsent": fields["delivery"] == "waiting"} if "delivery" in fields else dict(fields)


def _read(document: Json) -> Alert:
    return Alert.model_validate({**document, "delivery": "waiting"} if document.get("unsent") else document)
