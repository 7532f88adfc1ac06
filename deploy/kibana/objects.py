"""Kibana's saved objects. `make generate` writes them to objects.ndjson, which is what Kibana imports."""

import json
from pathlib import Path
from typing import Any

Json = dict[str, Any]

FILE = Path(__file__).with_suffix(".ndjson")
ARTICLES, ENTITIES, ALERTS = "news-articles", "news-entities", "news-alerts"
DASHBOARD = "newsrank"
SAMPLE_DAYS = ("2026-03-01T00:00:00.000Z", "2026-03-17T00:00:00.000Z")

# The formats written here. Kibana migrates them to its own as it imports.
_FORMATS = {"index-pattern": "8.0.0", "search": "8.0.0", "lens": "8.9.0", "dashboard": "8.9.0"}
_LAYER = "main"
_SEARCH_INDEX = "kibanaSavedObjectMeta.searchSourceJSON.index"
_GRID_WIDTH, _NOTE_HEIGHT, _ROW_HEIGHT = 48, 3, 16


def saved_objects() -> list[Json]:
    # Every panel reads an index with a `name` field, so that choosing an entity narrows them all.
    articles = _column("unique_count", "article_id", "Articles")
    by_time = _column("date_histogram", "time", "Time", "date", bucket="interval", interval="auto")
    rows = [
        [
            _table(
                "top-entities",
                "Top entities by salience",
                "prominent: true",
                entity=_top("id", "Entity id", 20),
                name=_latest("name", "Name"),
                value=_sum("salience", "Salience"),
                articles=articles,
            ),
            _chart(
                "entity-over-time",
                "Entities over time",
                "prominent: true",
                "line",
                split=_top("id", "Entity id", 5),
                x=by_time,
                value=_sum("salience", "Salience"),
            ),
        ],
        [
            _table(
                "bad-news",
                "Bad news",
                "tone_label: bad",
                entity=_top("name", "Entity", 20),
                value=_column("unique_count", "story", "Stories"),
                tone=_column("average", "tone", "Tone", format={"id": "number", "params": {"decimals": 2}}),
                headline=_latest("title", "Latest headline"),
            ),
            _chart(
                "tone-over-time",
                "Tone over time",
                "main: true",
                "bar_stacked",
                split=_top("tone_label", "Tone", 3),
                x=by_time,
                value=articles,
            ),
            _chart("events", "Events", "", "bar_horizontal", x=_top("events", "Event", 20), value=articles),
        ],
        [
            _table(
                "together",
                "Who appears with whom",
                "main: true",
                entity=_top("name", "Entity", 20),
                other=_top("other_main", "Appears with", 5),
                value=articles,
            ),
            _chart(
                "sources", "Sources", "", "bar_horizontal", x=_top("source", "Source", 15), value=articles
            ),
        ],
        [
            _table(
                "stories",
                "Stories",
                "",
                story=_top("story", "Story", 20),
                headline=_latest("title", "Latest headline"),
                value=articles,
                sources=_column("unique_count", "source", "Sources"),
            )
        ],
        [_search("alerts", "Alerts", ALERTS, "", "watched", "salience", "sentence", "title", "url")],
        [
            _search(
                "sentences",
                "Supporting sentences",
                ENTITIES,
                "prominent: true",
                *("name", "ticker", "salience", "tone", "events", "sentence", "title", "source", "url"),
            )
        ],
    ]
    views = [
        _saved("index-pattern", alias, {"title": alias, "timeFieldName": "time"})
        for alias in (ARTICLES, ENTITIES, ALERTS)
    ]
    return [*views, *(panel for row in rows for panel in row), _dashboard(rows)]


def render() -> str:
    return "".join(json.dumps(saved) + "\n" for saved in saved_objects())


def _saved(kind: str, id: str, attributes: Json, *references: Json) -> Json:
    return {
        "type": kind,
        "id": id,
        "attributes": attributes,
        "references": references,
        "coreMigrationVersion": "8.8.0",
        "typeMigrationVersion": _FORMATS[kind],
    }


def _view(alias: str, name: str) -> Json:
    return {"type": "index-pattern", "id": alias, "name": name}


def _kql(query: str) -> Json:
    return {"language": "kuery", "query": query}


def _search_source(query: str, **more: str) -> Json:
    return {"searchSourceJSON": json.dumps({"query": _kql(query), "filter": [], **more})}


def _column(
    operation: str, field: str, label: str, gives: str = "number", *, bucket: str = "", **params: Any
) -> Json:
    """`bucket` is the scale of a column that groups documents."""
    return {
        "operationType": operation,
        "sourceField": field,
        "label": label,
        "customLabel": True,
        "dataType": gives,
        "isBucketed": bool(bucket),
        "scale": bucket or ("ratio" if gives == "number" else "ordinal"),
        "params": params,
    }


def _top(field: str, label: str, size: int) -> Json:
    """The field's values with the most of the column named `value`."""
    order = {"orderBy": {"type": "column", "columnId": "value"}, "orderDirection": "desc"}
    return _column("terms", field, label, "string", bucket="ordinal", size=size, otherBucket=False, **order)


def _sum(field: str, label: str) -> Json:
    return _column("sum", field, label, format={"id": "number", "params": {"decimals": 1}})


def _latest(field: str, label: str) -> Json:
    return _column("last_value", field, label, "string", sortField="time", showArrayValues=True)


def _table(id: str, title: str, query: str, **columns: Json) -> Json:
    drawing = {"layerId": _LAYER, "layerType": "data", "columns": [{"columnId": name} for name in columns]}
    return _lens(id, title, query, columns, "lnsDatatable", drawing)


def _chart(id: str, title: str, query: str, series: str, **columns: Json) -> Json:
    """Draws the column `value` over `x`, once for each `split`."""
    layer = {"layerId": _LAYER, "layerType": "data", "seriesType": series, "xAccessor": "x"}
    drawing = {
        "layers": [
            layer | {"accessors": ["value"]} | ({"splitAccessor": "split"} if "split" in columns else {})
        ],
        "preferredSeriesType": series,
        "legend": {"isVisible": True, "position": "bottom"},
        "valueLabels": "hide",
        "fittingFunction": "Zero",
    }
    return _lens(id, title, query, columns, "lnsXY", drawing)


def _lens(id: str, title: str, query: str, columns: Json, kind: str, drawing: Json) -> Json:
    layer = {"columns": columns, "columnOrder": list(columns), "incompleteColumns": {}}
    state = {
        "datasourceStates": {"formBased": {"layers": {_LAYER: layer}}},
        "visualization": drawing,
        "query": _kql(query),
        "filters": [],
    }
    attributes = {"title": title, "description": "", "visualizationType": kind, "state": state}
    view = _view(ENTITIES, f"indexpattern-datasource-layer-{_LAYER}")
    return _saved("lens", f"newsrank-{id}", attributes, view)


def _search(id: str, title: str, alias: str, query: str, *columns: str) -> Json:
    attributes = {
        "title": title,
        "description": "",
        "columns": columns,
        "sort": [["time", "desc"]],
        "kibanaSavedObjectMeta": _search_source(query, indexRefName=_SEARCH_INDEX),
    }
    return _saved("search", f"newsrank-{id}", attributes, _view(alias, _SEARCH_INDEX))


def _dashboard(rows: list[list[Json]]) -> Json:
    panels, references = [_note()], [_view(ENTITIES, "controlGroup_entity:optionsListDataView")]
    for number, row in enumerate(rows):
        width, top = _GRID_WIDTH // len(row), _NOTE_HEIGHT + number * _ROW_HEIGHT
        for place, saved in enumerate(row):
            id, kind = saved["id"], saved["type"]
            panel = _panel(id, kind, {}, x=place * width, y=top, w=width, h=_ROW_HEIGHT)
            panels.append(panel | {"panelRefName": f"panel_{id}"})
            references.append({"type": kind, "id": id, "name": f"{id}:panel_{id}"})
    attributes = {
        "title": "newsrank",
        "description": "Who and what the news is about.",
        "panelsJSON": json.dumps(panels),
        "optionsJSON": json.dumps({"useMargins": True, "hidePanelTitles": False}),
        "controlGroupInput": _entity_chooser(),
        "timeRestore": True,
        "timeFrom": "now-7d",
        "timeTo": "now",
        "kibanaSavedObjectMeta": _search_source(""),
    }
    return _saved("dashboard", DASHBOARD, attributes, *references)


def _panel(id: str, kind: str, config: Json, **grid: int) -> Json:
    return {"type": kind, "panelIndex": id, "gridData": {"i": id, **grid}, "embeddableConfig": config}


def _note() -> Json:
    first, last = SAMPLE_DAYS
    link = f"/app/dashboards#/view/{DASHBOARD}?_g=(time:(from:'{first}',to:'{last}'))"
    text = f"Articles are placed by their date of publication. The samples are from [March 2026]({link})."
    drawing = {
        "type": "markdown",
        "params": {"markdown": text, "fontSize": 12, "openLinksInNewTab": False},
        "data": {"aggs": [], "searchSource": {}},
        "uiState": {},
    }
    config = {"savedVis": drawing, "hidePanelTitles": True}
    return _panel("note", "visualization", config, x=0, y=0, w=_GRID_WIDTH, h=_NOTE_HEIGHT)


def _entity_chooser() -> Json:
    chooser = {
        "type": "optionsListControl",
        "order": 0,
        "width": "large",
        "grow": False,
        "explicitInput": {"id": "entity", "fieldName": "name", "title": "Entity"},
    }
    heeded = ("ignoreFilters", "ignoreQuery", "ignoreTimerange", "ignoreValidations")
    return {
        "controlStyle": "oneLine",
        "chainingSystem": "HIERARCHICAL",
        "ignoreParentSettingsJSON": json.dumps(dict.fromkeys(heeded, False)),
        "panelsJSON": json.dumps({"entity": chooser}),
    }


if __name__ == "__main__":
    FILE.write_text(render())
