"""Aggregations with a bucket for each of some values.

A `terms` aggregation first numbers all the values that its field has in the index, and does so again after
each write. Only entities' ids are numbered ahead. So a few values get a filter each, and a few documents are
grouped with `AMONG_FEW`, which is slow for many.
"""

from collections.abc import Collection, Sequence
from typing import Any

from streamer.stores.elastic.connection import Connection, Json
from streamer.stores.elastic.search import doc_values

FEW_GROUPS = 25
_FILTERS_AT_ONCE = 1000  # A server may refuse more than 1,024.
AMONG_FEW = {"execution_hint": "map"}
USUAL_NAME = {field: {"terms": {"field": field, "size": 1, **AMONG_FEW}} for field in ("name", "type")}


def aggregate(
    connection: Connection, index: str, filters: Sequence[Json], aggregations: Json, **options: object
) -> Json:
    body = {"size": 0, "track_total_hits": False, "query": {"bool": {"filter": filters}}, **options}
    return connection.search(index, {**body, "aggs": aggregations})["aggregations"]


def for_each(
    connection: Connection,
    index: str,
    field: str,
    groups: Sequence[Collection[str]],
    filters: Sequence[Json],
    within: Json,
) -> list[Json | None]:
    """For each group, the bucket of the documents that have any of its values, if there are some."""
    found: dict[str, Json] = {}

    def ask(values: list[str], grouping: Json) -> Any:
        wanted, grouped = [{"terms": {field: values}}, *filters], {"groups": {**grouping, "aggs": within}}
        return aggregate(connection, index, wanted, grouped)["groups"]["buckets"]

    lone = {value for group in groups if len(group) == 1 for value in group}
    by_terms = sorted(lone) if len(lone) > FEW_GROUPS else []
    if by_terms:  # The field has one value a document, so no other takes a bucket.
        terms = {"terms": {"field": field, "size": len(by_terms)}}
        found |= {bucket["key"]: bucket for bucket in ask(by_terms, terms)}
    rest = [list(group) for group in groups if len(group) > 1 or (group and not by_terms)]
    for start in range(0, len(rest), _FILTERS_AT_ONCE):
        part = rest[start : start + _FILTERS_AT_ONCE]
        each = {"filters": {"filters": {" ".join(group): {"terms": {field: group}} for group in part}}}
        buckets = ask([value for group in part for value in group], each)
        found |= {key: bucket for key, bucket in buckets.items() if bucket["doc_count"]}
    return [found.get(" ".join(group)) for group in groups]


def usual_name(bucket: Json) -> tuple[str, str] | None:
    """The name and the type that `USUAL_NAME` found."""
    names, types = bucket["name"]["buckets"], bucket["type"]["buckets"]
    return (names[0]["key"], types[0]["key"]) if names else None


def top_hits(order: Sequence[Json], fields: Sequence[str], *, size: int = 1) -> Json:
    return {"top_hits": {"sort": order, "size": size, **doc_values(*fields)}}
