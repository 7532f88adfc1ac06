"""The page of watchlists, and all that can be changed through the page."""

from http import HTTPStatus
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from starlette.datastructures import QueryParams

from schemas.errors import NewsrankError
from schemas.ranked import ENTITY_TYPES
from streamer.indexing.watchlists.editing import add_rows, delete_watchlist, get_watchlist, remove_rows
from streamer.indexing.watchlists.files import read_cells, read_watchlist
from streamer.indexing.watchlists.matching import resolve_row
from streamer.knowledge.merges import Merge, add_merge, stored_merges, undo_merge
from streamer.moments import read_moment
from streamer.stores.base import Store
from streamer.stores.errors import StoreError
from streamer.stores.watchlists import Watched
from streamer.views.holdings import holdings, list_of
from streamer.views.unread import mark_read
from streamer.web import queries
from streamer.web.backend import Backend, Served, unknown_entity
from streamer.web.rendering import link, render

router = APIRouter(include_in_schema=False)

_LARGEST_FORM = 1_000_000
_ROWS_SHOWN = 500


class _List(queries.Parameters):
    watchlist: queries.Name


class _Pasted(_List):
    names: str = ""


class _Row(_List):
    name: queries.Name


class _Entity(_List):
    id: queries.Id
    replaces: queries.Name | None = None


class _Merged(queries.Parameters):
    id: queries.Id


class _Merging(_Merged):
    into: queries.Name


class _Read(queries.Parameters):
    until: queries.Moment


async def _read_form(request: Request, backend: Served) -> QueryParams:
    """Every write reads its fields here, so none can pass the guard by."""
    backend.access.check_write(request)
    body = bytearray()
    async for part in request.stream():
        body += part
        if len(body) > _LARGEST_FORM:
            advice = f"A form takes up to {_LARGEST_FORM:,} bytes. Use `newsrank watchlist import`."
            raise HTTPException(413, advice)
    return QueryParams(parse_qsl(body.decode(errors="replace")))


Form = Annotated[QueryParams, Depends(_read_form)]


@router.get("/watchlists")
def show_watchlists(request: Request, backend: Served) -> HTMLResponse:
    return _page(request, backend)


@router.post("/watchlists/add")
def add_names(request: Request, backend: Served, form: Form) -> Response:
    try:
        given = _Pasted.from_link(form)
        add_rows(backend.store, given.watchlist, _read_pasted(given.names), backend.store.knowledge())
    except StoreError:
        raise
    except NewsrankError as error:
        # The form stays, with what was pasted, so that it can be put right.
        return _page(request, backend, problem=str(error), typed=form)
    return _go_to(link("/portfolio", watchlist=given.watchlist))


@router.post("/watchlists/watch")
def watch_entity(backend: Served, form: Form) -> Response:
    given, store = _Entity.from_link(form), backend.store
    row = _row_for(store, given.id)
    if given.replaces:
        old = [each for each in get_watchlist(store, given.watchlist).rows if each.name == given.replaces]
        named = {"name": row.name, "type": row.type, "ticker": None}
        row = old[0].undated().model_copy(update=named) if old else row
    add_rows(store, given.watchlist, [row], store.knowledge())
    if given.replaces and given.replaces.casefold() != row.name.casefold():
        remove_rows(store, given.watchlist, [given.replaces])
    return _go_to(link("/portfolio", watchlist=given.watchlist))


@router.post("/watchlists/remove")
def remove_name(backend: Served, form: Form) -> Response:
    given = _Row.from_link(form)
    remove_rows(backend.store, given.watchlist, [given.name])
    return _go_to("/watchlists")


@router.post("/watchlists/delete")
def delete_list(backend: Served, form: Form) -> Response:
    delete_watchlist(backend.store, _List.from_link(form).watchlist)
    return _go_to("/watchlists")


@router.post("/entity/merge")
def merge_entities(backend: Served, form: Form) -> Response:
    given, store = _Merging.from_link(form), backend.store
    (kept,) = holdings(store, [list_of([given.into])])
    into = next((id for id in kept.ids if id != given.id), None)
    names = store.counts.names({given.id, into or given.id})
    if given.id not in names:
        raise unknown_entity(given.id)
    if not into or (kept.id == given.id and names[into][0] != kept.name):
        raise NewsrankError(
            f"No other stored entity is called {given.into!r}. Give its full name, or its id."
        )
    add_merge(store.notes, Merge(given.id, names[given.id][0], into, *names[into]))
    return _go_to("/watchlists#merges")


@router.post("/entity/unmerge")
def part_entities(backend: Served, form: Form) -> Response:
    undo_merge(backend.store.notes, _Merged.from_link(form).id)
    return _go_to("/watchlists")


@router.post("/alerts/read")
def read_alerts(backend: Served, form: Form) -> Response:
    mark_read(backend.store, read_moment(_Read.from_link(form).until))
    return _go_to("/alerts")


def _page(
    request: Request, backend: Backend, *, problem: str | None = None, typed: QueryParams | None = None
) -> HTMLResponse:
    knowledge = backend.store.knowledge()
    lists = [
        (watchlist, [(row, resolve_row(row, knowledge)) for row in watchlist.rows[:_ROWS_SHOWN]])
        for watchlist in backend.watchlists.all()
    ]
    status = HTTPStatus.BAD_REQUEST if problem else HTTPStatus.OK
    return render(
        request,
        "watchlists.html",
        status_code=status,
        lists=lists,
        merges=stored_merges(backend.store.notes),
        problem=problem,
        typed=typed or {},
    )


def _read_pasted(text: str) -> tuple[Watched, ...]:
    """By the rules of a watchlist's file, so that columns copied from a spreadsheet work too."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "pasted")
        path.write_bytes(text.encode("utf-8-sig"))
        try:
            rows = read_watchlist(path).rows
        except NewsrankError as error:
            raise NewsrankError(
                str(error).replace(f"{path}:", "Line ").replace(str(path), "The text")
            ) from None
    if not rows:
        raise NewsrankError("Give at least one name or ticker.")
    return rows


def _row_for(store: Store, entity_id: str) -> Watched:
    """By its name where that means this entity, and else by its id."""
    if not (found := store.counts.names([entity_id]).get(entity_id)):
        raise unknown_entity(entity_id)
    name, type = found
    row = read_cells({"name": name, "type": type if type in ENTITY_TYPES else None})
    is_meant = resolve_row(row, store.knowledge()).ids[:1] == (entity_id,)
    return row if is_meant else read_cells({"name": entity_id})


def _go_to(address: str) -> Response:
    return RedirectResponse(address, HTTPStatus.SEE_OTHER)
