"""The page's templates, and what they may call."""

import re
from collections.abc import Mapping
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse

from schemas.ranked import ENTITY_TYPES, tone_label
from streamer.stores.appearances import quote
from streamer.templating import templates_of
from streamer.views.unread import count_unread
from streamer.web import charts, wording
from streamer.web.access import READ_ONLY
from streamer.web.article_layout import cut_at_words
from streamer.web.backend import ServiceStatus
from streamer.web.references import references

_WEB_ADDRESS = re.compile(r"https?://\S", re.IGNORECASE)


def link(path: str, *given: Mapping[str, object], **changes: object) -> str:
    """An address on this site. A later value replaces an earlier one, and an empty one drops it."""
    parameters = {name: value for mapping in (*given, changes) for name, value in mapping.items()}
    query = urlencode({name: value for name, value in parameters.items() if value}, doseq=True, safe=":")
    return f"{path}?{query}" if query else path


def is_web_address(url: str | None) -> bool:
    """An article's URL is whatever its feed said, which may be `javascript:`."""
    return bool(url and _WEB_ADDRESS.match(url))


templates = templates_of(__package__)
templates.globals.update(
    link=link, quote=quote, entity_types=ENTITY_TYPES, kinds=wording.KINDS, read_only=READ_ONLY
)
templates.tests.update(web_address=is_web_address, plain_day=re.compile(r"\d{4}-\d\d-\d\d").fullmatch)
templates.filters.update(
    counted=wording.counted,
    cut_at=cut_at_words,
    day=wording.day,
    days=wording.days,
    duration=wording.duration,
    exact=charts.exact,
    moment=wording.moment,
    number="{:,}".format,
    plural=wording.plural,
    references=references,
    relation=wording.relation,
    signed="{:+z.2f}".format,
    tone_label=tone_label,
)


def render(request: Request, template: str, *, status_code: int = 200, **values: object) -> HTMLResponse:
    """Every view says what needs attention, and how many alerts are unread."""
    backend = request.app.state.backend
    status = given if isinstance(given := values.get("status"), ServiceStatus) else backend.status()
    frame = {"attention": status.attention, "unread": count_unread(backend.store)}
    return _render(request, template, status_code, {**frame, "may_write": backend.access.may_write, **values})


def render_error(request: Request, code: int, message: str) -> HTMLResponse:
    """It asks nothing of the store, which may be what failed."""
    return _render(
        request, "error.html", code, {"attention": [], "unread": 0, "code": code, "message": message}
    )


def _render(request: Request, template: str, status_code: int, values: Mapping[str, object]) -> HTMLResponse:
    """A template sees the address's parameters as `asked`, and the period that its links keep as `during`."""
    asked = {name: value for name, value in request.query_params.items() if value.strip()}
    during = {name: asked[name] for name in ("from", "to") if name in asked}
    context = {"path": request.url.path, "asked": asked, "during": during, **values}
    return HTMLResponse(templates.get_template(template).render(context), status_code)
