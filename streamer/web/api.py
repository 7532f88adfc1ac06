"""The JSON API."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from schemas.alert import Alert
from schemas.stored import StoredArticle
from streamer.stores.search import DEEPEST_HIT, Hits
from streamer.views.entity import Profile, profile
from streamer.views.stories import Story, find_stories
from streamer.views.trends import Trending, trending
from streamer.web import queries
from streamer.web.backend import Served, ServiceStatus, unknown_entity
from streamer.web.spreadsheet import to_csv


class Problem(BaseModel):
    error: str = Field(description="What is wrong.")


class CsvResponse(Response):
    media_type = "text/csv"


_PROBLEM = {"content": {"application/json": {"schema": Problem.model_json_schema()}}}

router = APIRouter(
    prefix="/api",
    tags=["news"],
    generate_unique_id_function=lambda route: route.name,
    responses={
        "4XX": {"description": "A parameter is wrong (400), or an id unknown (404).", **_PROBLEM},
        503: {"description": "The store can't be read just now.", **_PROBLEM},
    },
)


@router.get("/search")
def search(backend: Served, query: Annotated[queries.SearchQuery, Query()]) -> Hits:
    """Articles with a matching entity, and then those that only hold the words. With no `q`, the newest."""
    return backend.store.search(query.search(offset=query.offset, limit=query.limit))


@router.get("/search.csv", response_class=CsvResponse)
def export_search(backend: Served, query: Annotated[queries.SearchFilters, Query()]) -> CsvResponse:
    """A search's first 10,000 hits, for a spreadsheet. The header `X-Total-Count` says how many it has."""
    found = backend.store.search(query.search(offset=0, limit=DEEPEST_HIT))
    name = "newsrank.csv" if found.total <= DEEPEST_HIT else f"newsrank-{DEEPEST_HIT}-of-{found.total}.csv"
    headers = {"Content-Disposition": f'attachment; filename="{name}"', "X-Total-Count": str(found.total)}
    return CsvResponse(to_csv(found.hits), headers=headers)


@router.get("/trending")
def list_trends(backend: Served, query: Annotated[queries.TrendQuery, Query()]) -> Trending:
    """Entities by their rise against their own past."""
    return trending(backend.store, at=query.end, window=query.length, type=query.type, limit=query.limit)


@router.get("/stories")
def list_stories(backend: Served, query: Annotated[queries.StoryQuery, Query()]) -> list[Story]:
    """Stories with an article in the period."""
    return find_stories(
        backend.store,
        query.period,
        entity_id=backend.current_id(query.entity),
        order=query.order,
        limit=query.limit,
    )


@router.get("/alerts")
def list_alerts(backend: Served, query: Annotated[queries.ListQuery, Query()]) -> list[Alert]:
    """Alerts on watched entities, the last raised first."""
    return backend.store.alerts.latest(
        query.period, entity_id=backend.current_id(query.entity), limit=query.limit
    )


@router.get("/entity")
def get_entity(backend: Served, query: Annotated[queries.EntityQuery, Query()]) -> Profile:
    """An entity's salience and tone over time, its events, companions, relations and stories."""
    found = profile(backend.store, backend.store.current_id(query.id), query.period, limit=query.limit)
    if found is None:
        raise unknown_entity(query.id)
    return found


@router.get("/article")
def get_article(backend: Served, query: Annotated[queries.ArticleQuery, Query()]) -> StoredArticle:
    """An article with its ranked entities, their mentions and their relations."""
    return backend.article(query.id)


@router.get("/status")
def get_status(backend: Served) -> ServiceStatus:
    """How many articles are stored, and how fast they arrive."""
    return backend.status()
