"""The pages. Each is whole without scripts, and its address holds all of its state."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from functools import partial

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from pydantic import Field

from schemas.errors import NewsrankError
from schemas.ranked import ENTITY_TYPES, EVENT_TYPES
from streamer.stores.base import Store
from streamer.stores.errors import StoreError
from streamer.stores.figures import Period
from streamer.stores.search import DEEPEST_HIT, Hit
from streamer.views.entity import profile
from streamer.views.stories import find_stories, get_stories
from streamer.views.trends import present, trending
from streamer.web import charts, queries, reading, wording
from streamer.web.activity import recent_steps
from streamer.web.backend import Served, unknown_entity
from streamer.web.rendering import render

router = APIRouter(include_in_schema=False)

_HITS_A_PAGE = 20
_ALERTS_A_PAGE = 25
_ENTITY_LIST = 5
_RECENT_DAYS = (7, 30, 365)


class _SearchPage(queries.SearchFilters):
    page: int = Field(1, ge=1, le=DEEPEST_HIT // _HITS_A_PAGE)


class _AlertsPage(queries.ListQuery):
    page: int = Field(1, ge=1, le=DEEPEST_HIT // _ALERTS_A_PAGE - 1)


@router.get("/")
def now(request: Request, backend: Served) -> HTMLResponse:
    query = queries.TrendQuery.from_link(request.query_params)
    store, status = backend.store, backend.status()
    if not status.articles:
        return render(request, "welcome.html", status=status)
    newest = present(store)
    found = trending(store, at=query.end or newest, window=query.length, type=query.type, limit=query.limit)
    window = timedelta(seconds=found.window_seconds)
    until = found.at + timedelta(milliseconds=1)
    period = Period(until - window, until)
    step, starts = recent_steps(store, at=found.at, window=window)
    steps = [Period(start, min(start + step, until)) for start in starts]
    before = Period(until - 2 * window, until - window)
    articles_before, articles, *counts = store.figures.count_articles([before, period, *steps])
    # Finer than a trend's own sparkline, and on the same axis as the chart above.
    history = store.figures.coverage([trend.id for trend in found.trends], steps, prominent_only=True)
    return render(
        request,
        "now.html",
        status=status,
        measured_over=timedelta(seconds=status.over_seconds),
        at=found.at,
        newest=newest,
        is_stale=datetime.now(UTC) - newest > max(window, timedelta(days=1)),
        window=window,
        window_minutes=found.window_seconds // 60,
        bounds=charts.bounds(until - window, until),
        articles=articles,
        articles_before=articles_before,
        story_count=store.figures.count_stories(period),
        step=step,
        columns=charts.columns(dict(zip(starts, counts, strict=True)), step),
        trends=found.trends,
        sparklines={
            id: charts.sparkline([c.articles * c.salience for c in past]) for id, past in history.items()
        },
        limit=query.limit,
        stories=find_stories(store, period, limit=(query.limit + 1) // 2),
        alerts=store.alerts.latest(Period(until=until), limit=4),
    )


@router.get("/search")
def search(request: Request, backend: Served) -> HTMLResponse:
    store = backend.store
    form = partial(
        render,
        request,
        "search.html",
        type_choices={"": "Any"} | {type: type.capitalize() for type in ENTITY_TYPES},
        event_choices={"": "Any"} | {event: event.capitalize() for event in EVENT_TYPES},
        outlet_choices={"": "Any"} | {outlet: outlet for outlet in backend.outlets()},
    )
    try:
        query = _SearchPage.from_link(request.query_params)
        found = store.search(query.search(offset=(query.page - 1) * _HITS_A_PAGE, limit=_HITS_A_PAGE))
    except StoreError:
        raise
    except NewsrankError as error:
        # The form stays, with what was typed, so that it can be put right.
        return form(status_code=400, problem=str(error), story=None, is_main="main" in request.query_params)
    stories = store.figures.stories({hit.story for hit in found.hits})
    return form(
        problem=None,
        story=next(iter(get_stories(store, [query.story])), None) if query.story else None,
        story_sizes={id: story.articles for id, story in stories.items() if id != query.story},
        is_main=query.main,
        found=found,
        filters=query.model_dump(by_alias=True, exclude_defaults=True, exclude={"page"}),
        page=query.page,
        last_page=-(-min(found.total, DEEPEST_HIT) // _HITS_A_PAGE),
        deepest=DEEPEST_HIT,
    )


@router.get("/alerts")
def alerts(request: Request, backend: Served) -> HTMLResponse:
    query = _AlertsPage.from_link(request.query_params)
    end = query.page * _ALERTS_A_PAGE
    found = backend.store.alerts.latest(
        query.period, entity_id=backend.current_id(query.entity), limit=end + 1
    )
    shown = found[end - _ALERTS_A_PAGE : end]
    return render(request, "alerts.html", alerts=shown, page=query.page, has_more=len(found) > end)


@router.get("/entity")
def entity(request: Request, backend: Served) -> Response:
    query, store = queries.EntityQuery.from_link(request.query_params), backend.store
    if (current := store.current_id(query.id)) != query.id:
        return RedirectResponse(f"?{request.url.include_query_params(id=current).query}")
    found = profile(store, query.id, query.period, limit=query.limit)
    named = (found.name, found.type) if found else store.figures.names([query.id]).get(query.id)
    if not named:
        raise unknown_entity(query.id)
    today = present(store).date()
    page = partial(
        render,
        request,
        "entity.html",
        entity={"id": query.id, "name": named[0], "type": named[1]},
        recent={days: (today - timedelta(days=days - 1)).isoformat() for days in _RECENT_DAYS},
        profile=found,
    )
    if not found:
        return page()
    filters = {"q": query.id, "by": "entity", "from": query.first, "to": query.last}
    # A country is mentioned in every other story, but few are about it.
    about = _hits(store, {**filters, "main": True, "order": "time"}, limit=4 * _ENTITY_LIST)
    own_stories = get_stories(store, list(dict.fromkeys(hit.story for hit in about))[:_ENTITY_LIST])
    relations = defaultdict(list)
    for related in found.relations:
        relations[wording.relation(related.type, related.role)].append(related)
    step, points = timedelta(seconds=found.step_seconds), found.timeline
    columns = charts.columns({point.time: point.articles for point in points}, step)
    return page(
        step=step,
        columns=columns,
        steps=[(column, point) for column, point in zip(columns, points, strict=True) if point.articles],
        relations=relations,
        filters=filters,
        own_stories=own_stories,
        hits=_hits(store, filters, limit=_ENTITY_LIST),
        alerts=store.alerts.latest(query.period, entity_id=query.id, limit=3),
    )


def _hits(store: Store, filters: Mapping[str, object], *, limit: int) -> list[Hit]:
    return store.search(queries.SearchFilters.model_validate(filters).search(offset=0, limit=limit)).hits


@router.get("/article")
def article(request: Request, backend: Served) -> HTMLResponse:
    found = backend.article(queries.ArticleQuery.from_link(request.query_params).id)
    return render(
        request,
        "article.html",
        article=found,
        title=reading.stretches(found, "title"),
        paragraphs=reading.paragraphs(found),
        branches=reading.hierarchy(found),
        by_rank={entity.rank: entity for entity in found.entities},
        story=next(iter(get_stories(backend.store, [found.story])), None),
    )


@router.get("/api")
def reference(request: Request) -> HTMLResponse:
    return render(request, "api.html", described=request.app.openapi())
