"""The searches that Kibana's saved objects stand for."""

import json

_METRICS = {"sum": "sum", "average": "avg", "unique_count": "cardinality"}


def query_of(source):
    """Knows only the KQL that the objects use: nothing, or `field: value`."""
    if not (kql := source["query"]["query"]):
        return {"match_all": {}}
    field, value = kql.split(": ")
    return {"match": {field: value}}


def search_request(attributes):
    source = json.loads(attributes["kibanaSavedObjectMeta"]["searchSourceJSON"])
    sort = [{field: order} for field, order in attributes["sort"]]
    return {"query": query_of(source), "fields": attributes["columns"], "sort": sort, "_source": False}


def lens_columns(attributes):
    [layer] = attributes["state"]["datasourceStates"]["formBased"]["layers"].values()
    return {name: layer["columns"][name] for name in layer["columnOrder"]}


def lens_request(attributes):
    """Each bucket column holds the next, and the metrics."""
    columns = lens_columns(attributes)
    metrics = {name: _aggregation(column) for name, column in columns.items() if not column["isBucketed"]}
    inner = {}
    for name, column in reversed(columns.items()):
        if column["isBucketed"]:
            inner = {name: _aggregation(column) | {"aggs": metrics | inner}}
    return {"size": 0, "query": query_of(attributes["state"]), "aggs": inner}


def lens_rows(answer, columns):
    """The table that the answer's buckets make, as a list of cells for each row."""
    [(name, column), *others] = columns.items()
    if not column["isBucketed"]:
        return [[_cell(answer[name], column) for name, column in columns.items()]]
    return [
        [bucket["key"], *row] for bucket in answer[name]["buckets"] for row in lens_rows(bucket, dict(others))
    ]


def _aggregation(column):
    field, params = column["sourceField"], column["params"]
    match column["operationType"]:
        case "terms":
            order = {params["orderBy"]["columnId"]: params["orderDirection"]}
            return {"terms": {"field": field, "size": params["size"], "order": order}}
        case "date_histogram":
            return {"date_histogram": {"field": field, "calendar_interval": "1d", "min_doc_count": 1}}
        case "last_value" if params["showArrayValues"]:
            return {"top_hits": {"size": 1, "fields": [field], "sort": {params["sortField"]: "desc"}}}
    return {_METRICS[column["operationType"]]: {"field": field}}


def _cell(answer, column):
    return answer["hits"]["hits"][0]["fields"][column["sourceField"]] if "hits" in answer else answer["value"]
