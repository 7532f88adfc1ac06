"""Digests as Elasticsearch aggregations."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from streamer.stores.counts import Period, by_count
from streamer.stores.digests import CLEAR_TONES, Digest, Digests, Group, Headline, Known, Report
from streamer.stores.elastic.connection import Connection, Json
from streamer.stores.elastic.grouping import AMONG_FEW, USUAL_NAME, aggregate, for_each, top_hits, usual_name
from streamer.stores.elastic.search import between, hit_fields, time_range

# The server allows 65,536 buckets in an answer, and a digest has some twenty.
_DIGESTS_AT_ONCE = 2000
# Each count of distinct articles takes memory.
_OF_SEVERAL_AT_ONCE = 100
_MOST_LABELS = 100
_APPEARANCES_COMPARED = 1000
_ARTICLES = {"articles": {"cardinality": {"field": "article_key", "precision_threshold": 3000}}}
_LATEST = top_hits(
    [
        {"main": "desc"},
        {"is_development": {"order": "desc", "unmapped_type": "boolean", "missing": 0}},
        {"time": "desc"},
    ],
    ["article_id", "id", "title", "time", "main"],
)
_REPORT = ("article_id", "id", "story", "time", "main", "is_development", "prominent", "tone_label", "events")
_KINDS_OF_REPORT: dict[str, tuple[Json, list[Json]]] = {
    "main": ({"main": True}, [{"time": "desc"}]),
    **{tone: ({"tone_label": tone}, [{"salience": "desc"}, {"time": "desc"}]) for tone in CLEAR_TONES},
}


class ElasticsearchDigests(Digests):
    def __init__(self, connection: Connection, aliases: Mapping[str, str]) -> None:
        self._connection = connection
        self._aliases = aliases

    def of(self, groups: Sequence[Group], periods: Sequence[Period]) -> list[list[Digest]]:
        found: list[list[Digest]] = [[] for _ in groups]
        # A lone entity has one document an article, which is exact and needs no memory.
        for are_several, at_once in ((False, _DIGESTS_AT_ONCE), (True, _OF_SEVERAL_AT_ONCE)):
            numbers = [n for n, group in enumerate(groups) if (len(group) > 1) == are_several]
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
            "stories": {"cardinality": {"field": "story", "precision_threshold": 500}},
            **{field: {"avg": {"field": field}} for field in ("salience", "tone")},
            **{
                field: {"terms": {"field": field, "size": _MOST_LABELS}, "aggs": count}
                for field in ("tone_label", "events")
            },
        }
        found = self._by_period("entities", groups, periods, figures)
        articles = self._by_period("articles", groups, periods, {}) if are_several else found
        return [list(map(_digest, *both)) for both in zip(found, articles, strict=True)]

    def count(self, groups: Sequence[Group], period: Period) -> list[int]:
        lone = self._each("entities", [group if len(group) == 1 else () for group in groups], period, {})
        several = self._each("articles", [group if len(group) > 1 else () for group in groups], period, {})
        return [sum(each["doc_count"] for each in both if each) for both in zip(lone, several, strict=True)]

    def reports(self, groups: Sequence[Group], period: Period, *, limit: int) -> list[list[Report]]:
        kinds = {
            kind: {"filter": {"term": term}, "aggs": {"best": top_hits(order, _REPORT, size=limit)}}
            for kind, (term, order) in _KINDS_OF_REPORT.items()
        }
        return [
            [_report(fields) for kind in kinds if each for fields in hit_fields(each[kind]["best"])]
            for each in self._each("entities", groups, period, kinds)
        ]

    def headlines(self, groups: Sequence[Group], period: Period) -> list[Headline | None]:
        found = self._each("entities", groups, period, {"latest": _LATEST})
        return [_headline(hit_fields(each["latest"])[0]) if each else None for each in found]

    def named(self, words: Sequence[str], *, limit: int, is_finished: bool = False) -> list[Known]:
        filters = [
            *({"term": {"name_words": word}} for word in words[:-1]),
            {"term" if is_finished else "prefix": {"name_words": words[-1]}},
        ]
        named = {"named": {"terms": {"field": "id", "size": limit, **AMONG_FEW}, "aggs": USUAL_NAME}}
        alias = self._aliases["entities"]
        found = aggregate(self._connection, alias, filters, named, terminate_after=_APPEARANCES_COMPARED)
        return [Known(each["key"], *name) for each in found["named"]["buckets"] if (name := usual_name(each))]

    def _by_period(
        self, kind: str, groups: Sequence[Group], periods: Sequence[Period], within: Json
    ) -> list[list[Json | None]]:
        whole = Period(periods[0].since, periods[-1].until)
        if len(periods) == 1:
            return [[each] for each in self._each(kind, groups, whole, within)]
        ranges = [{"key": str(n), **time_range(period, "from", "to")} for n, period in enumerate(periods)]
        by_period = {"date_range": {"field": "time", "keyed": True, "ranges": ranges}, "aggs": within}
        return [
            [each and each["periods"]["buckets"][span["key"]] for span in ranges]
            for each in self._each(kind, groups, whole, {"periods": by_period})
        ]

    def _each(self, kind: str, groups: Sequence[Group], period: Period, within: Json) -> list[Json | None]:
        field = "id" if kind == "entities" else "entity_ids"
        return for_each(self._connection, self._aliases[kind], field, groups, between(period), within)


def _articles(bucket: Json) -> int:
    return bucket["articles"]["value"] if "articles" in bucket else bucket["doc_count"]


def _digest(bucket: Json | None, of_articles: Json | None) -> Digest:
    if not (bucket and of_articles):
        return Digest()
    tones, events = (
        by_count({each["key"]: _articles(each) for each in bucket[field]["buckets"]})
        for field in ("tone_label", "events")
    )
    stories, salience, tone = (bucket[field]["value"] for field in ("stories", "salience", "tone"))
    return Digest(of_articles["doc_count"], stories, salience, tone, tones, events)


def _report(fields: Json) -> Report:
    first = {name: values[0] for name, values in fields.items()}
    return Report(
        article_id=first["article_id"],
        entity_id=first["id"],
        story=first["story"],
        time=datetime.fromisoformat(first["time"]),
        is_main=first["main"],
        is_development=first.get("is_development", False),
        is_prominent=first["prominent"],
        tone=first.get("tone_label"),
        events=fields.get("events", []),
    )


def _headline(fields: Json) -> Headline:
    first = {name: values[0] for name, values in fields.items()}
    time = datetime.fromisoformat(first["time"])
    return Headline(first["article_id"], first["id"], first["title"], time, first["main"])
