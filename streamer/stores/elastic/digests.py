"""Digests as Elasticsearch aggregations."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from streamer.stores.digests import Digest, Digests, Group, Headline, Known
from streamer.stores.elastic.connection import Connection, Json
from streamer.stores.elastic.search import between, sources, time_range
from streamer.stores.figures import Period, by_count

# The server allows 65,536 buckets in an answer, and a digest has some twenty.
_DIGESTS_AT_ONCE = 2000
_MOST_LABELS = 100
_ARTICLES = {"articles": {"cardinality": {"field": "article_key", "precision_threshold": 3000}}}
_LATEST = {
    "size": 1,
    "sort": [
        {"main": "desc"},
        {"is_development": {"order": "desc", "unmapped_type": "boolean", "missing": 0}},
        {"time": "desc"},
    ],
    "_source": ["article_id", "id", "title", "time", "main"],
}


class ElasticsearchDigests(Digests):
    def __init__(self, connection: Connection, aliases: Mapping[str, str]) -> None:
        self._connection = connection
        self._alias = aliases["entities"]

    def of(self, groups: Sequence[Group], periods: Sequence[Period]) -> list[list[Digest]]:
        found: list[list[Digest]] = [[] for _ in groups]
        # A lone entity has one document an article, which is exact and needs no memory.
        for are_several in (False, True):
            numbers = [n for n, group in enumerate(groups) if (len(group) > 1) == are_several]
            at_once = _DIGESTS_AT_ONCE // (20 if are_several else 1)
            for first in range(0, len(numbers), at_once):
                part = numbers[first : first + at_once]
                step = at_once // len(part)
                for start in range(0, len(periods), step):
                    answers = self._of([groups[n] for n in part], periods[start : start + step], are_several)
                    for number, digests in zip(part, answers, strict=True):
                        found[number] += digests
        return found

    def _of(
        self, groups: Sequence[Group], periods: Sequence[Period], are_several: bool
    ) -> list[list[Digest]]:
        count = _ARTICLES if are_several else {}
        figures = {
            **count,
            "stories": {"cardinality": {"field": "story", "precision_threshold": 500}},
            **{field: {"avg": {"field": field}} for field in ("salience", "tone")},
            **{
                field: {"terms": {"field": field, "size": _MOST_LABELS}, "aggs": count}
                for field in ("tone_label", "events")
            },
        }
        ranges = [{"key": str(n), **time_range(period, "from", "to")} for n, period in enumerate(periods)]
        by_period = {"date_range": {"field": "time", "keyed": True, "ranges": ranges}, "aggs": figures}
        found = self._each(groups, Period(periods[0].since, periods[-1].until), {"periods": by_period})
        return [[_digest(each["periods"]["buckets"][span["key"]]) for span in ranges] for each in found]

    def headlines(self, groups: Sequence[Group], period: Period) -> list[Headline | None]:
        found = self._each(groups, period, {"latest": {"top_hits": _LATEST}}) if groups else []
        return [next(map(_headline, sources(each["latest"])), None) for each in found]

    def named(self, words: Sequence[str], *, limit: int) -> list[Known]:
        filters = [
            *({"term": {"name_words": word}} for word in words[:-1]),
            {"prefix": {"name_words": words[-1]}},
        ]
        usual = {field: {"terms": {"field": field, "size": 1}} for field in ("name", "type")}
        found = self._buckets(filters, {"terms": {"field": "id", "size": limit}, "aggs": usual})
        return [
            Known(each["key"], each["name"]["buckets"][0]["key"], each["type"]["buckets"][0]["key"])
            for each in found
            if each["name"]["buckets"]
        ]

    def _each(self, groups: Sequence[Group], period: Period, within: Json) -> list[Json]:
        filters = [{"terms": {"id": [id for group in groups for id in group]}}, *between(period)]
        each = {"filters": [{"terms": {"id": list(group)}} for group in groups]}
        return self._buckets(filters, {"filters": each, "aggs": within})

    def _buckets(self, filters: Sequence[Json], groups: Json) -> list[Json]:
        query = {"bool": {"filter": filters}}
        body = {"size": 0, "track_total_hits": False, "query": query, "aggs": {"groups": groups}}
        return self._connection.search(self._alias, body)["aggregations"]["groups"]["buckets"]


def _articles(bucket: Json) -> int:
    return bucket["articles"]["value"] if "articles" in bucket else bucket["doc_count"]


def _digest(bucket: Json) -> Digest:
    tones, events = (
        by_count({each["key"]: _articles(each) for each in bucket[field]["buckets"]})
        for field in ("tone_label", "events")
    )
    stories, salience, tone = (bucket[field]["value"] for field in ("stories", "salience", "tone"))
    return Digest(_articles(bucket), stories, salience, tone, tones, events)


def _headline(found: Json) -> Headline:
    time = datetime.fromisoformat(found["time"]).astimezone(UTC)
    return Headline(found["article_id"], found["id"], found["title"], time, found["main"])
