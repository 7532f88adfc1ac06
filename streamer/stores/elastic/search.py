"""A search in Elasticsearch's query language."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from schemas.errors import NewsrankError
from schemas.stored import DEVELOPMENT
from streamer.stores.counts import Period
from streamer.stores.elastic.connection import Connection, Json
from streamer.stores.query import Term
from streamer.stores.search import Matches, Search

_MOST_EXACT_COUNT = 40_000  # The highest precision that the server allows.
_MOST_JOINED = 60_000  # It takes 65,536 values in a filter.


def match(connection: Connection, aliases: Mapping[str, str], search: Search) -> Matches:
    named = _match_entities(connection, aliases, search) if search.finds_entities else Matches(0, [])
    if not search.finds_articles:
        return named
    rest = replace(search, offset=max(0, search.offset - named.total), limit=search.limit - len(named.page))
    others = _match_articles(connection, aliases["articles"], rest)
    return Matches(named.total + others.total, named.page + others.page)


def _match_entities(connection: Connection, aliases: Mapping[str, str], search: Search) -> Matches:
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
    if search.names_entities:
        filters.append(_names_entity(search, id_field="id"))
    if search.relation:
        # Documents of format 1 have them in `links`.
        filters.append(_any({"term": {field: search.relation}} for field in ("relations", "links")))
    query: Json = {"filter": filters, "must_not": [{"term": {"is_development": False}}] * search.new_only}
    _join(query, connection, aliases["articles"], search)
    by_salience = [{"salience": "desc"}] if search.is_by_salience else []
    if search.names and search.is_by_salience:
        query["should"] = {"constant_score": {"filter": {"terms": {"id": search.entity_ids}}}}
        by_salience.insert(0, {"_score": "desc"})
    is_lone = search.is_for_one_entity
    is_narrowed = any(wanted.values()) or search.relation
    articles = {"cardinality": {"field": "article_key", "precision_threshold": _MOST_EXACT_COUNT}}
    answer = connection.search(
        aliases["entities"],
        {
            "query": {"bool": query},
            "collapse": {"field": "article_key"},
            "sort": [*by_salience, {"time": "desc"}, {"article_key": "asc"}, {"rank": "asc"}],
            "from": search.offset,
            "size": search.limit,
            "_source": ["article_id", "id"],
            "track_total_hits": is_lone,
            "aggs": {"articles": articles} if is_narrowed and not is_lone else {},
        },
    )
    page = [(found["article_id"], found["id"]) for found in sources(answer)]
    if is_lone:
        return Matches(answer["hits"]["total"]["value"], page)
    # That count of distinct keys may be out by a few in tens of thousands, so it is the last resort.
    if is_narrowed:
        return Matches(answer["aggregations"]["articles"]["value"], page)
    filters = [*_article_filters(search), *_needed(search), _names_entity(search, id_field="entity_ids")]
    query = {"bool": {"filter": filters, "must_not": _unwanted(search)}}
    answer = connection.search(aliases["articles"], {"query": query, "size": 0, "track_total_hits": True})
    return Matches(answer["hits"]["total"]["value"], page)


def _join(query: Json, connection: Connection, articles: str, search: Search) -> None:
    """An entity's document knows neither its article's words nor its companions, so those go by key."""
    needed, unwanted = _needed(search), _excluded(search)
    if not (needed or unwanted):
        return
    filters = _article_filters(search)
    if search.names_entities:
        filters.append(_names_entity(search, id_field="entity_ids"))
    chosen = (
        {"filter": filters + needed, "must_not": unwanted}
        if needed
        else {"filter": [*filters, _any(unwanted)]}
    )
    keys = {"keys": {"terms": {"field": "key", "size": _MOST_JOINED}}}
    found = connection.search(articles, {"size": 0, "query": {"bool": chosen}, "aggs": keys})["aggregations"]
    if found["keys"]["sum_other_doc_count"]:
        raise NewsrankError(f"this search joins over {_MOST_JOINED:,} articles: give it a shorter period")
    listed = {"terms": {"article_key": [bucket["key"] for bucket in found["keys"]["buckets"]]}}
    query["filter" if needed else "must_not"].append(listed)


def _needed(search: Search) -> list[Json]:
    """Of an article that has a matching entity."""
    return _contents(search) if search.among is not None else _beside(search)


def _excluded(search: Search) -> list[Json]:
    return [_holding([term]) for term in search.query.excluded]


def _unwanted(search: Search) -> list[Json]:
    return _excluded(search) + [{"range": {"novelty": {"lt": DEVELOPMENT}}}] * search.new_only


def _contents(search: Search) -> list[Json]:
    words = [_any(_holding(each.terms) for each in search.query.alternatives)] if search.words else []
    return words + _beside(search)


def _beside(search: Search) -> list[Json]:
    return [{"term": {"entity_ids": search.beside}}] if search.beside else []


def _holding(terms: Iterable[Term]) -> Json:
    filters: list[Json] = []
    for term in terms:
        filters += [{"terms": {"words": forms}} for forms in term.forms]
        if term.is_phrase:
            filters.append(_any({"match_phrase": {field: term.text}} for field in ("title", "text")))
    return {"bool": {"filter": filters}}


def _any(queries: Iterable[Json]) -> Json:
    return {"bool": {"should": list(queries)}}


def _match_articles(connection: Connection, articles: str, search: Search) -> Matches:
    filters = [*_article_filters(search), *_contents(search)]
    if search.entity_kind:
        filters.append({"term": {"entity_kinds": search.entity_kind}})
    unwanted = _unwanted(search)
    if search.finds_entities:  # Those were given already.
        unwanted.append(_names_entity(search, id_field="entity_ids"))
    answer = connection.search(
        articles,
        {
            "query": {"bool": {"filter": filters, "must_not": unwanted}},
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


def doc_values(*fields: str) -> Json:
    """Asks for just these fields, so that no document is unpacked. `hit_fields` reads the answer."""
    return {"stored_fields": "_none_", "docvalue_fields": fields}


def hit_fields(answer: Json) -> list[Json]:
    """Each field has a list of values."""
    return [hit["fields"] for hit in answer["hits"]["hits"]]


def time_range(period: Period, lower: str, upper: str) -> dict[str, str]:
    ends = {lower: period.since, upper: period.until}
    return {name: time.isoformat(timespec="milliseconds") for name, time in ends.items() if time}


def between(period: Period) -> list[Json]:
    """The filter on time, if there is one."""
    bounds = time_range(period, "gte", "lt")
    return [{"range": {"time": bounds}}] if bounds else []


def _names_entity(search: Search, *, id_field: str) -> Json:
    by_name = [{"match_phrase": {"name_words": name}} for name in search.names]
    return _any([*by_name, {"terms": {id_field: search.entity_ids}}])


def _article_filters(search: Search) -> list[Json]:
    filters = between(search.period)
    if search.source:
        filters.append({"term": {"source": {"value": search.source, "case_insensitive": True}}})
    if search.story:
        filters.append({"term": {"story": search.story}})
    return filters
