"""The pages on watched names: the portfolio, the brief, comparisons, and the status."""

import math
from datetime import timedelta
from functools import partial
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse
from pydantic import Field

from streamer.views.comparison import MOST_COMPARED, compare
from streamer.views.holdings import chosen_lists
from streamer.views.portfolio import portfolio
from streamer.views.timeline import TICK, ClosedPeriod, closed
from streamer.web import charts, queries
from streamer.web.backend import Backend, Served
from streamer.web.documents import to_html
from streamer.web.rendering import render

router = APIRouter(include_in_schema=False)

_SECTIONS_A_PAGE = 10


class _BriefPage(queries.DeskQuery):
    page: int = Field(1, ge=1)


def _frame(backend: Backend, span: ClosedPeriod) -> dict[str, Any]:
    """What the heading and its choice of periods need."""
    return {
        "first": span.since,
        "last": span.until - TICK,
        "during": charts.bounds(*span),
        "recent": backend.recent_days(1, 7, 30),
    }


@router.get("/portfolio")
def show_portfolio(request: Request, backend: Served) -> HTMLResponse:
    query, store = queries.DeskQuery.from_link(request.query_params), backend.store
    span, lists = closed(store, query.period), chosen_lists(store, query.watchlist)
    return render(
        request,
        "portfolio.html",
        **_frame(backend, span),
        before=charts.bounds(*span.before),
        lists=backend.watchlists.all(),
        editable={watchlist.name for watchlist in lists if not watchlist.file},
        positions=portfolio(store, lists, span).positions,
    )


@router.get("/brief")
def show_brief(request: Request, backend: Served) -> HTMLResponse:
    query = _BriefPage.from_link(request.query_params)
    end, status = query.page * _SECTIONS_A_PAGE, backend.status()
    found = backend.brief(query, slice(end - _SECTIONS_A_PAGE, end), status)
    return render(
        request,
        "brief.html",
        **_frame(backend, ClosedPeriod(found.since, found.until)),
        lists=backend.watchlists.all(),
        brief=found,
        status=status,
        page=query.page,
        last_page=max(1, math.ceil(found.with_news / _SECTIONS_A_PAGE)),
    )


@router.get("/brief.html")
def download_brief(request: Request, backend: Served) -> HTMLResponse:
    found = backend.brief(queries.DeskQuery.from_link(request.query_params))
    name = f"brief-{(found.until - TICK).date()}.html"
    return HTMLResponse(to_html(found), headers={"Content-Disposition": f'attachment; filename="{name}"'})


@router.get("/compare")
def show_comparison(request: Request, backend: Served) -> HTMLResponse:
    query = queries.CompareQuery.from_link(request.query_params)
    span = closed(backend.store, query.period, days=queries.DAYS_COMPARED)
    page = partial(
        render, request, "compare.html", **_frame(backend, span), names=query.name, most=MOST_COMPARED
    )
    if not query.name:
        return page(entities=[])
    found = compare(backend.store, query.name, span)
    step, first = timedelta(seconds=found.step_seconds), found.entities[0].timeline
    by_step = zip(*(entity.timeline for entity in found.entities), strict=True)
    counts = [sum(each.articles for each in voices) for voices in by_step]
    spans = {each.time: ClosedPeriod(each.since, each.until) for each in first}
    return page(entities=found.entities, step=step, columns=charts.columns(spans, counts, step))


@router.get("/status")
def show_status(request: Request, backend: Served) -> HTMLResponse:
    return render(request, "status.html", status=backend.status())
