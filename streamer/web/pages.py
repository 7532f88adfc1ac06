"""The pages. Each is whole without scripts, and its address holds all of its state."""

from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from pydantic import Field

from schemas.alert import UNDELIVERED
from schemas.errors import NewsrankError
from schemas.ranked import ENTITY_TYPES, EVENT_TYPES
from streamer.indexing.watchlists.matching import resolve_row
from streamer.stores.alerts import AlertFilter
from streamer.stores.counts import Period
from streamer.stores.errors import StoreError
from streamer.stores.query import parse
from streamer.stores.search import DEEPEST_HIT, Search
from streamer.views.entity import profile
from streamer.views.stories import find_stories, get_stories
from streamer.views.suggestions import near_names
from streamer.views.timeline import ClosedPeriod, present
from streamer.views.trends import trending
from streamer.views.unread import unread_since
from streamer.web import article_layout, charts, queries, wording
from streamer.web.activity import recent_steps
from streamer.web.backend import Served, unknown_entity
from streamer.web.rendering import render

router = APIRouter(include_in_schema=False)

_HITS_A_PAGE = 20
_ALERTS_A_PAGE = 25
_ENTITY_LIST = 5
_LONGEST_SOUGHT = 200


class _SearchPage(queries.SearchFilters):
    page: int = Field(1, ge=1, le=DEEPEST_HIT // _HITS_A_PAGE)


class _AlertsPage(queries.ListQuery):
    page: int = Field(1, ge=1, le=DEEPEST_HIT // _ALERTS_A_PAGE - 1)
    undelivered: bool = False


@router.get("/")
def now(request: Request, backend: Served) -> HTMLResponse:
    query = queries.TrendQuery.from_link(request.query_params)
    store, status = backend.store, backend.status()
    if not status.articles:
        return render(request, "welcome.html", status=status)
    backend.check_types(query.type)
    newest = present(store)
    found = trending(store, at=query.end or newest, window=query.length, type=query.type, limit=query.limit)
    window = timedelta(seconds=found.window_seconds)
    until = found.at + timedelta(milliseconds=1)
    period = Period(until - window, until)
    step, spans = recent_steps(store, at=found.at, window=window)
    steps, bounds = [span.period for span in spans.values()], charts.bounds(until - window, until)
    latest = store.alerts.latest(Period(until=until), limit=4)
    before = Period(until - 2 * window, until - window)
    articles_before, articles, *counts = store.counts.count_articles([before, period, *steps])
    # Finer than a trend's own sparkline, and on the same axis as the chart above.
    history = store.counts.coverage([trend.id for trend in found.trends], steps, prominent_only=True)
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
        bounds=bounds,
        before=charts.bounds(until - 2 * window, until - window),
        during=bounds if query.at else {},
        articles=articles,
        articles_before=articles_before,
        story_count=store.counts.count_stories(period),
        step=step,
        columns=charts.columns(spans, counts, step),
        trends=found.trends,
        sparklines={
            id: charts.sparkline([c.articles * c.salience for c in past]) for id, past in history.items()
        },
        limit=query.limit,
        stories=find_stories(store, period, limit=(query.limit + 1) // 2),
        alerts=latest,
        mentions=backend.mentions(latest),
        lists=backend.watchlists.all(),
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
        list_choices={"": "Any"} | {each.name: each.name for each in backend.watchlists.all()},
        outlet_choices={"": "Any"} | {outlet: outlet for outlet in backend.outlets()},
    )
    try:
        query = _SearchPage.from_link(request.query_params)
        found = backend.search(query, offset=(query.page - 1) * _HITS_A_PAGE, limit=_HITS_A_PAGE)
    except StoreError:
        raise
    except NewsrankError as error:
        # The form stays, with what was typed, so that it can be put right.
        return form(status_code=400, problem=str(error), story=None, ticked=request.query_params)
    role, type, other = query.relation.split(" ", 2) if query.relation else ("", "", query.beside)
    names = store.counts.names(list(filter(None, [query.q, other])))
    filters = query.model_dump(by_alias=True, exclude_defaults=True, exclude={"page"})
    return form(
        problem=None,
        subject=query.name or names.get(query.q, [""])[0],
        link_to_other=wording.relation(type, role).lower() if type else "with",
        other=other and names.get(other, [other])[0],
        other_id=other,
        near=[] if found.total or not query.q else near_names(store, query.q),
        story=next(iter(get_stories(store, [query.story])), None) if query.story else None,
        story_sizes=store.counts.story_sizes({hit.story for hit in found.hits} - {query.story}),
        ticked=filters,
        found=found,
        filters=filters,
        page=query.page,
        last_page=-(-min(found.total, DEEPEST_HIT) // _HITS_A_PAGE),
        deepest=DEEPEST_HIT,
    )


@router.get("/alerts")
def alerts(request: Request, backend: Served) -> HTMLResponse:
    query = _AlertsPage.from_link(request.query_params)
    end = query.page * _ALERTS_A_PAGE
    entity_id = backend.current_id(query.entity)
    wanted = AlertFilter(
        published=query.period,
        entity_ids=[entity_id] if entity_id else None,
        deliveries=UNDELIVERED if query.undelivered else None,
    )
    shown = backend.store.alerts.find(wanted, limit=end)[end - _ALERTS_A_PAGE :]
    total = backend.store.alerts.count(wanted)
    return render(
        request,
        "alerts.html",
        alerts=shown,
        mentions=backend.mentions(shown),
        total=total,
        unread_since=unread_since(backend.store),
        lists=backend.watchlists.all(),
        page=query.page,
        has_more=total > end,
    )


@router.get("/entity")
def entity(request: Request, backend: Served) -> Response:
    query, store = queries.EntityQuery.from_link(request.query_params), backend.store
    if (current := store.current_id(query.id)) != query.id:
        return RedirectResponse(f"?{request.url.include_query_params(id=current).query}")
    found = profile(store, query.id, query.period, limit=query.limit, with_stories=False)
    named = (found.name, found.type) if found else store.counts.names([query.id]).get(query.id)
    if not named:
        raise unknown_entity(query.id)
    lists, knowledge = backend.watchlists.all(), store.knowledge()
    page = partial(
        render,
        request,
        "entity.html",
        entity={"id": query.id, "name": named[0], "type": named[1]},
        recent=backend.recent_days(7, 30, 365),
        lists=lists,
        watching=[
            w.name for w in lists if any(query.id in resolve_row(row, knowledge).ids for row in w.rows)
        ],
        profile=found,
    )
    if not found:
        return page()
    filters = {"q": query.id, "by": "entity", "from": query.first, "to": query.last}
    # A country is mentioned in every other story, but few are about it.
    n_stories, own = (query.limit + 1) // 2, Search(among=(query.id,), **vars(query.period))
    about = store.search(replace(own, main_only=True, order="time", limit=4 * n_stories))
    story_ids = list(dict.fromkeys(hit.story for hit in about.hits))
    if story_ids:
        stories = get_stories(store, story_ids[:n_stories])
        has_more_stories = len(story_ids) > n_stories or about.total > len(about.hits)
    else:
        stories = find_stories(store, query.period, entity_id=query.id, order="time", limit=query.limit)
        has_more_stories = len(stories) == query.limit
    relations = defaultdict(list)
    for related in found.relations:
        relations[wording.relation(related.type, related.role)].append(related)
    step, points = timedelta(seconds=found.step_seconds), found.timeline
    spans = {point.time: ClosedPeriod(point.since, point.until) for point in points}
    columns = charts.columns(spans, [point.articles for point in points], step)
    latest = store.alerts.latest(query.period, entity_id=query.id, limit=3)
    return page(
        step=step,
        columns=columns,
        steps=[(column, point) for column, point in zip(columns, points, strict=True) if point.articles],
        relations=relations,
        filters=filters,
        stories=stories,
        are_about_it=bool(story_ids),
        has_more_stories=has_more_stories,
        limit=query.limit,
        longer=min(5 * query.limit, queries.MOST_LISTED),
        hits=store.search(replace(own, limit=_ENTITY_LIST)).hits,
        alerts=latest,
        mentions=backend.mentions(latest),
    )


@router.get("/article")
def article(request: Request, backend: Served) -> HTMLResponse:
    found = backend.article(queries.ArticleQuery.from_link(request.query_params).id)
    return render(
        request,
        "article.html",
        article=found,
        title=article_layout.stretches(found, "title"),
        sought=parse(request.query_params.get("q", "")[:_LONGEST_SOUGHT]).forms,
        paragraphs=article_layout.paragraphs(found),
        branches=article_layout.hierarchy(found),
        by_rank={entity.rank: entity for entity in found.entities},
        story=next(iter(get_stories(backend.store, [found.story])), None),
    )


@router.get("/api")
def reference(request: Request) -> HTMLResponse:
    return render(request, "api.html", described=request.app.openapi())
