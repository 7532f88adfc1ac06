"""Counts as Elasticsearch aggregations. Stories are counted by HyperLogLog: closely, beyond a few hundred."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime, timedelta

from schemas.stored import DEVELOPMENT
from streamer.stores.counts import (
    MOST_SOURCES,
    NAMES_COMPARED,
    Counts,
    Coverage,
    Period,
    RelationCounts,
    StoryCounts,
    StoryOrder,
    by_count,
    merge_outlets,
)
from streamer.stores.elastic.connection import Connection, Json
from streamer.stores.elastic.grouping import (
    AMONG_FEW,
    FEW_GROUPS,
    USUAL_NAME,
    aggregate,
    for_each,
    top_hits,
    usual_name,
)
from streamer.stores.elastic.search import between, hit_fields, time_range

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_COVERAGE = {
    "stories": {"cardinality": {"field": "story", "precision_threshold": 500}},
    "salience": {"sum": {"field": "salience"}},
    "tone": {"avg": {"field": "tone"}},
}
_SPAN = {"first": {"min": {"field": "time"}}, "last": {"max": {"field": "time"}}}
_MOST_LABELS = 1000
_SAMPLED = 5000
_PROMINENT = {"term": {"prominent": True}}


class ElasticsearchCounts(Counts):
    def __init__(self, connection: Connection, aliases: Mapping[str, str]) -> None:
        self._connection = connection
        self._aliases = aliases

    def time_span(self, period: Period, *, entity_id: str | None = None) -> tuple[datetime, datetime] | None:
        found = self._aggregate("articles", _articles_of(entity_id, period), _SPAN)
        return None if found["first"]["value"] is None else (_time(found["first"]), _time(found["last"]))

    def count_stories(self, period: Period) -> int:
        stories = {"stories": {"cardinality": {"field": "story"}}}
        return self._aggregate("articles", between(period), stories)["stories"]["value"]

    def count_articles(self, periods: Sequence[Period]) -> list[int]:
        if not periods:
            return []
        each = {"filters": {"filters": [_all(between(period)) for period in periods]}}
        found = self._aggregate("articles", [], {"periods": each})
        return [bucket["doc_count"] for bucket in found["periods"]["buckets"]]

    def sources(self, *, limit: int) -> dict[str, int]:
        return merge_outlets(_counts(self._buckets("articles", [], {"field": "source", "size": limit}, {})))

    def names(self, entity_ids: Collection[str]) -> dict[str, tuple[str, str]]:
        if len(entity_ids) > FEW_GROUPS:
            found = self._sample_names(entity_ids)
        else:
            few = {"size": 0, "terminate_after": NAMES_COMPARED, "aggs": USUAL_NAME}
            searches = ({"query": _all([{"term": {"id": id}}]), **few} for id in entity_ids)
            answers = self._connection.search_each(self._aliases["entities"], searches)
            found = {id: answer["aggregations"] for id, answer in zip(entity_ids, answers, strict=True)}
        return {id: name for id, bucket in found.items() if (name := usual_name(bucket))}

    def most_prominent(self, period: Period, *, type: str | None, limit: int) -> list[str]:
        filters = [_PROMINENT, *between(period), *([{"term": {"type": type}}] if type else [])]
        terms = {"field": "id", "size": limit, "order": {"salience": "desc"}}
        return list(self._buckets("entities", filters, terms, {"salience": _COVERAGE["salience"]}))

    def coverage(
        self, entity_ids: Collection[str], periods: Sequence[Period], *, prominent_only: bool
    ) -> dict[str, list[Coverage]]:
        filters = between(Period(periods[0].since, periods[-1].until)) + [_PROMINENT] * prominent_only
        ranges = [{"key": str(n), **time_range(period, "from", "to")} for n, period in enumerate(periods)]
        by_period = {"date_range": {"field": "time", "keyed": True, "ranges": ranges}, "aggs": _COVERAGE}
        found = self._each("entities", "id", entity_ids, filters, {"periods": by_period})
        return {
            id: [
                _coverage(found[id]["periods"]["buckets"][span["key"]]) if id in found else Coverage()
                for span in ranges
            ]
            for id in entity_ids
        }

    def companions(self, entity_id: str, period: Period, *, limit: int) -> dict[str, int]:
        terms = {"field": "main_ids", "size": limit + 1}
        own = _articles_of(entity_id, period)
        chosen = [id for id in self._buckets("articles", own, terms, {}) if id != entity_id][:limit]
        each = {"filters": {"filters": {id: {"term": {"entity_ids": id}} for id in chosen}}}
        return (
            by_count(_counts(self._aggregate("articles", own, {"both": each})["both"]["buckets"]))
            if chosen
            else {}
        )

    def relations(self, entity_id: str, period: Period, *, limit: int) -> dict[str, RelationCounts]:
        latest = {"latest": top_hits([{"time": "desc"}], ["article_id"])}
        # Documents of format 1 have them in `links`.
        both = {
            field: {"terms": {"field": field, "size": 2 * limit, **AMONG_FEW}, "aggs": latest}
            for field in ("links", "relations")
        }
        found = self._aggregate("entities", _appearances_of(entity_id, period), both)
        counts: Counter[str] = Counter()
        articles = {}
        for bucket in (bucket for field in both for bucket in found[field]["buckets"]):
            counts[bucket["key"]] += bucket["doc_count"]
            articles[bucket["key"]] = hit_fields(bucket["latest"])[0]["article_id"][0]
        commonest = sorted(counts, key=lambda relation: (-counts[relation], relation))[:limit]
        return {relation: RelationCounts(counts[relation], articles[relation]) for relation in commonest}

    def tones(self, entity_id: str, period: Period) -> dict[str, int]:
        return self._count_labels("tone_label", entity_id, period)

    def events(self, entity_id: str, period: Period) -> dict[str, int]:
        return self._count_labels("events", entity_id, period)

    def times(self, period: Period, *, limit: int, oldest_first: bool = False) -> list[datetime]:
        order = {"time": "asc" if oldest_first else "desc"}
        body: Json = {"query": _all(between(period)), "sort": order, "size": limit}
        body |= {"stored_fields": "_none_", "track_total_hits": False}
        hits = self._connection.search(self._aliases["articles"], body)["hits"]["hits"]
        return [_time({"value": hit["sort"][0]}) for hit in hits]

    def story_ids(
        self, period: Period, *, entity_id: str | None, order: StoryOrder, limit: int
    ) -> dict[str, int]:
        by_size = [{"_count": "desc"}] if order == "size" else []
        terms = {"field": "story", "size": limit, "order": [*by_size, {"last": "desc"}]}
        return _counts(self._buckets("articles", _articles_of(entity_id, period), terms, _SPAN))

    def story_sizes(self, story_ids: Collection[str]) -> dict[str, int]:
        return by_count(_counts(self._each("articles", "story", story_ids, [], {})))

    def stories(self, story_ids: Collection[str]) -> dict[str, StoryCounts]:
        figures = {
            **_SPAN,
            "first_article": top_hits([{"time": "asc"}, {"revision": "asc"}], ["id"]),
            "developments": {
                "filter": {"range": {"novelty": {"gte": DEVELOPMENT}}},
                "aggs": {"latest": top_hits([{"revision": "desc"}], ["id"])},
            },
            "duplicates": {"filter": {"exists": {"field": "duplicate_of"}}},
            "sources": {"terms": {"field": "source", "size": MOST_SOURCES}},
        }
        return {
            id: StoryCounts(
                id=id,
                first_article=(first := hit_fields(found["first_article"]))[0]["id"][0],
                latest_development=(hit_fields(found["developments"]["latest"]) or first)[0]["id"][0],
                articles=found["doc_count"],
                duplicates=found["duplicates"]["doc_count"],
                sources=list(merge_outlets({b["key"]: b["doc_count"] for b in found["sources"]["buckets"]})),
                first_seen=_time(found["first"]),
                last_seen=_time(found["last"]),
            )
            for id, found in self._each("articles", "story", story_ids, [], figures).items()
        }

    def _sample_names(self, entity_ids: Collection[str]) -> dict[str, Json]:
        """Most documents are of a few entities. So it reads some, and asks again for those it missed."""
        found: dict[str, Json] = {}
        some = {"some": {"sampler": {"shard_size": NAMES_COMPARED}, "aggs": USUAL_NAME}}
        while missing := [id for id in entity_ids if id not in found]:
            each = {"each": {"terms": {"field": "id", "size": len(missing)}, "aggs": some}}
            wanted = [{"terms": {"id": missing}}]
            buckets = self._aggregate("entities", wanted, each, terminate_after=_SAMPLED)["each"]["buckets"]
            found |= {bucket["key"]: bucket["some"] for bucket in buckets}
            if sum(bucket["doc_count"] for bucket in buckets) < _SAMPLED:
                break
        return found

    def _count_labels(self, field: str, entity_id: str, period: Period) -> dict[str, int]:
        terms = {"field": field, "size": _MOST_LABELS}
        return _counts(self._buckets("entities", _appearances_of(entity_id, period), terms, {}))

    def _aggregate(self, kind: str, filters: list[Json], aggregations: Json, **options: object) -> Json:
        return aggregate(self._connection, self._aliases[kind], filters, aggregations, **options)

    def _buckets(self, kind: str, filters: list[Json], terms: Json, within: Json) -> dict[str, Json]:
        found = self._aggregate(kind, filters, {"groups": {"terms": terms, "aggs": within}})
        return {bucket["key"]: bucket for bucket in found["groups"]["buckets"]}

    def _each(
        self, kind: str, field: str, values: Collection[str], filters: list[Json], within: Json
    ) -> dict[str, Json]:
        """A bucket for each of the values that occurs."""
        groups = [[value] for value in values]
        found = for_each(self._connection, self._aliases[kind], field, groups, filters, within)
        return {value: bucket for value, bucket in zip(values, found, strict=True) if bucket}


def _all(filters: list[Json]) -> Json:
    return {"bool": {"filter": filters}}


def _appearances_of(entity_id: str, period: Period) -> list[Json]:
    return [{"term": {"id": entity_id}}, *between(period)]


def _articles_of(entity_id: str | None, period: Period) -> list[Json]:
    return [*between(period), *([{"term": {"entity_ids": entity_id}}] if entity_id else [])]


def _counts(buckets: Mapping[str, Json]) -> dict[str, int]:
    return {key: bucket["doc_count"] for key, bucket in buckets.items()}


def _coverage(bucket: Json) -> Coverage:
    articles = bucket["doc_count"]
    salience = bucket["salience"]["value"] / max(articles, 1)
    return Coverage(articles, bucket["stories"]["value"], salience, bucket["tone"]["value"])


def _time(metric: Json) -> datetime:
    return _EPOCH + timedelta(milliseconds=metric["value"])
