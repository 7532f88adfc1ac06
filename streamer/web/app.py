"""Puts the page and the API beside `/metrics` and the probes, with their headers and their errors."""

import logging
from collections.abc import Awaitable, Callable
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from schemas.errors import NewsrankError
from streamer.monitoring.health import Health
from streamer.monitoring.server import create_app
from streamer.stores.base import Store
from streamer.stores.errors import StoreError
from streamer.views.status import Surroundings
from streamer.web import api, desk, editing, pages
from streamer.web.access import Access
from streamer.web.backend import Backend
from streamer.web.queries import explain
from streamer.web.rendering import render_error

log = logging.getLogger(__name__)

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # A publisher shouldn't learn from a visit what an analyst was searching for.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "private, no-cache",
}


def create_site(
    store: Store, health: Health, access: Access | None = None, surroundings: Surroundings | None = None
) -> FastAPI:
    access = access or Access()
    app = create_app(health)
    app.description = "Who and what the news is about. Times are in UTC."
    app.state.backend = Backend(store, health, access, surroundings or Surroundings())
    for part in (api, pages, desk, editing):
        app.include_router(part.router)
    app.mount("/static", StaticFiles(packages=[(__package__, "static")]))
    app.middleware("http")(access.ask_for_password)
    app.middleware("http")(_add_headers)
    for kind in (NewsrankError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _report)
    return app


async def _add_headers(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    response = await answer(request)
    response.headers.update(_HEADERS)
    return response


def _report(request: Request, error: Exception) -> Response:
    status, message = _describe(error)
    response: Response
    if request.url.path.startswith("/api/"):
        response = JSONResponse(dict(api.Problem(error=message)), status)
    else:
        response = render_error(request, status, message)
    # The answer to an unforeseen error doesn't pass through the middleware.
    response.headers.update(_HEADERS | dict(getattr(error, "headers", None) or {}))
    return response


def _describe(error: Exception) -> tuple[int, str]:
    match error:
        case StoreError():
            log.warning("The page can't read the store: %s", error)
            return HTTPStatus.SERVICE_UNAVAILABLE, str(error)
        case NewsrankError():
            return HTTPStatus.BAD_REQUEST, str(error)
        case RequestValidationError():
            return HTTPStatus.BAD_REQUEST, explain(error.errors())
        case HTTPException(detail="Not Found"):
            return HTTPStatus.NOT_FOUND, "There is nothing at this address."
        case HTTPException():
            return error.status_code, error.detail
    return HTTPStatus.INTERNAL_SERVER_ERROR, "This is a fault in newsrank. Its log has the details."
