"""A search in Elasticsearch's query language."""

from collections.abc import Mapping
from dataclasses import replace

from streamer.stores.elastic.connection import Connection, Json
from streamer.stores.figures import Period
from streamer.stores.search import Matches, Search

_MOST_EXACT_COUNT = 40_000  # The highest precision that the server allows.


def match(connection: Connection, aliases: Mapping[str, str], search: Search) -> Matches:
    named = (
        _match_entities(connection, aliases["entities"], search) if search.finds_entities else Matches(0, [])
    )
    if not search.finds_articles:
        return named
    rest = replace(search, offset=max(0, search.offset - named.total), limit=search.limit - len(named.page))
    others = _match_articles(connection, aliases["articles"], rest)
    return Matches(named.total + others.total, named.page + others.page)


def _match_entities(connection: Connection, entities: str, search: Search) -> Matches:
    wanted = {
        "type": search.type,
        "main": search.main_only,
        "tone_label": search.tone,
        "events": search.event,
    }
    filters = [
        *_article_filters(search),
        *({"term": {name: value}} for name, value in wanted.items() if value),
    ]
    if search.words:
        filters.append(_names_entity(search, id_field="id"))
    by_salience = [{"salience": "desc"}] if search.is_by_salience else []
    articles = {"cardinality": {"field": "article_key", "precision_threshold": _MOST_EXACT_COUNT}}
    answer = connection.search(
        entities,
        {
            "query": {"bool": {"filter": filters}},
            "collapse": {"field": "article_key"},
            "sort": [*by_salience, {"time": "desc"}, {"article_key": "asc"}, {"rank": "asc"}],
            "from": search.offset,
            "size": search.limit,
            "_source": ["article_id", "id"],
            "aggs": {"articles": articles},
        },
    )
    page = [(found["article_id"], found["id"]) for found in sources(answer)]
    return Matches(answer["aggregations"]["articles"]["value"], page)


def _match_articles(connection: Connection, articles: str, search: Search) -> Matches:
    filters = [*_article_filters(search), *({"term": {"words": word}} for word in search.words)]
    if search.entity_kind:
        filters.append({"term": {"entity_kinds": search.entity_kind}})
    given_already = [_names_entity(search, id_field="entity_ids")] if search.finds_entities else []
    answer = connection.search(
        articles,
        {
            "query": {"bool": {"filter": filters, "must_not": given_already}},
            "sort": [{"time": "desc"}, {"key": "asc"}],
            "from": search.offset,
            "size": search.limit,
            "_source": ["id"],
            "track_total_hits": True,
        },
    )
    return Matches(answer["hits"]["total"]["value"], [(found["id"], None) for found in sources(answer)])


def sources(answer: Json) -> list[Json]:
    return [hit["_source"] for hit in answer["hits"]["hits"]]


def time_range(period: Period, lower: str, upper: str) -> dict[str, str]:
    ends = {lower: period.since, upper: period.until}
    return {name: time.isoformat(timespec="milliseconds") for name, time in ends.items() if time}


def between(period: Period) -> list[Json]:
    """The filter on time, if there is one."""
    bounds = time_range(period, "gte", "lt")
    return [{"range": {"time": bounds}}] if bounds else []


def _names_entity(search: Search, *, id_field: str) -> Json:
    by_name = [{"match_phrase": {"name_words": " ".join(search.name_words)}}] if search.name_words else []
    return {"bool": {"should": [*by_name, {"terms": {id_field: search.entity_ids}}]}}


def _article_filters(search: Search) -> list[Json]:
    filters = between(search.period)
    if search.source:
        filters.append({"term": {"source": {"value": search.source, "case_insensitive": True}}})
    if search.story:
        filters.append({"term": {"story": search.story}})
    return filters
