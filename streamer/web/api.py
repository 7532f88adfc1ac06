"""The JSON API."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from schemas.alert import Alert
from schemas.stored import StoredArticle
from streamer.spreadsheet import to_csv
from streamer.stores.search import DEEPEST_HIT, Hits
from streamer.stores.watchlists import Watchlist
from streamer.views.brief import Brief
from streamer.views.comparison import DAILY_COLUMNS, Comparison, compare, daily
from streamer.views.entity import Profile, profile
from streamer.views.holdings import chosen_lists, holdings, list_of
from streamer.views.portfolio import Portfolio, portfolio
from streamer.views.stories import EntityLabel, Story, find_stories
from streamer.views.suggestions import completions, near_names
from streamer.views.tables import HIT_COLUMNS, hit_row
from streamer.views.timeline import closed
from streamer.views.trends import Trending, trending
from streamer.web import queries
from streamer.web.backend import Served, ServiceStatus, unknown_entity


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
    return backend.search(query, offset=query.offset, limit=query.limit)


@router.get("/search.csv", response_class=CsvResponse)
def export_search(backend: Served, query: Annotated[queries.SearchFilters, Query()]) -> CsvResponse:
    """A search's first 10,000 hits, for a spreadsheet. The header `X-Total-Count` says how many it has."""
    found = backend.search(query, limit=DEEPEST_HIT)
    name = "newsrank.csv" if found.total <= DEEPEST_HIT else f"newsrank-{DEEPEST_HIT}-of-{found.total}.csv"
    headers = {"Content-Disposition": f'attachment; filename="{name}"', "X-Total-Count": str(found.total)}
    return CsvResponse(to_csv(HIT_COLUMNS, map(hit_row, found.hits)), headers=headers)


@router.get("/names")
def suggest_names(backend: Served, query: Annotated[queries.NamesQuery, Query()]) -> list[EntityLabel]:
    """Stored entities whose names start so or, failing that, are near."""
    return completions(backend.store, query.q) or near_names(backend.store, query.q)


@router.get("/watchlists")
def list_watchlists(backend: Served) -> list[Watchlist]:
    """The lists in the store, and the copies of those in files."""
    return backend.watchlists.all()


@router.get("/portfolio")
def get_portfolio(backend: Served, query: Annotated[queries.DeskQuery, Query()]) -> Portfolio:
    """How each watched name has fared. By default, in the seven days to the newest article."""
    store = backend.store
    return portfolio(store, chosen_lists(store, query.watchlist), closed(store, query.period))


@router.get("/brief")
def get_brief(backend: Served, query: Annotated[queries.DeskQuery, Query()]) -> Brief:
    """What happened to each watched name, with sentences, and who was quiet."""
    return backend.brief(query)


@router.get("/compare")
def get_comparison(backend: Served, query: Annotated[queries.CompareQuery, Query()]) -> Comparison:
    """Share of voice and tone over time for up to six names. By default, over 30 days."""
    return compare(backend.store, query.name, closed(backend.store, query.period, days=queries.DAYS_COMPARED))


@router.get("/daily.csv", response_class=CsvResponse)
def export_days(backend: Served, query: Annotated[queries.DailyQuery, Query()]) -> CsvResponse:
    """A row for each day and each of the names, or else each watched name."""
    store = backend.store
    lists = [list_of(query.name)] if query.name else chosen_lists(store, query.watchlist)
    rows = daily(store, holdings(store, lists), closed(store, query.period))
    headers = {"Content-Disposition": 'attachment; filename="newsrank-daily.csv"'}
    return CsvResponse(to_csv(DAILY_COLUMNS, rows), headers=headers)


@router.get("/trending")
def list_trends(backend: Served, query: Annotated[queries.TrendQuery, Query()]) -> Trending:
    """Entities by their rise against their own past."""
    backend.check_types(query.type)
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
    """How many articles are stored, how fast they arrive, and what needs attention."""
    return backend.status()
