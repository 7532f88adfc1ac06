"""The stored entities that watched names stand for."""

from collections import defaultdict
from collections.abc import Sequence

from pydantic import BaseModel, Field

from pipeline.identity import Resolution
from streamer.indexing.watchlists.editing import get_watchlist
from streamer.indexing.watchlists.files import read_cells
from streamer.indexing.watchlists.matching import resolve_row
from streamer.stores.base import Store
from streamer.stores.watchlists import StoredWatchlists, Watched, Watchlist

_UNNAMED_TYPES = ("concept:", "other:")


class Holding(BaseModel):
    """A watched name."""

    watched: str = Field(description="As the watchlist has it.")
    watchlist: str | None
    id: str | None = Field(description="Its entity's. Null if no article has ever had it.")
    name: str
    type: str | None
    ticker: str | None
    ids: list[str] = Field(description="All the stored entities that count for it, its brands among them.")


def chosen_lists(store: Store, name: str | None) -> list[Watchlist]:
    """The stored list of that name, or else all."""
    return [get_watchlist(store, name)] if name else StoredWatchlists(store.notes).all()


def list_of(names: Sequence[str]) -> Watchlist:
    """Names that were typed for one question. The list has no name of its own."""
    return Watchlist(name="", rows=tuple(read_cells({"name": name}) for name in names))


def holdings(store: Store, lists: Sequence[Watchlist]) -> list[Holding]:
    """In the lists' order. Rows that stand for the same entities are one holding."""
    knowledge = store.knowledge()
    rows: list[tuple[Watchlist, Watched, Resolution, list[str]]] = []
    for watchlist in lists:
        meanings = [(row, resolve_row(row, knowledge)) for row in watchlist.rows]
        needs_alerts = watchlist.name and not all(meant.is_known for _, meant in meanings)
        alerted = _alerted(store, watchlist.name) if needs_alerts else {}
        for row, meant in meanings:
            # An orchard is not Orchard.
            is_name = not (meant.is_known or row.type or row.name.islower())
            ids = [
                id for id in meant.ids if id == row.name or not (is_name and id.startswith(_UNNAMED_TYPES))
            ]
            rows.append((watchlist, row, meant, ids if meant.is_known else ids + alerted.get(row.name, [])))
    stored = store.counts.names({id for _, _, meant, ids in rows for id in (*ids, *meant.owned)})
    found: dict[object, Holding] = {}
    for watchlist, row, meant, own in rows:
        ids = [id for id in dict.fromkeys((*own, *meant.owned)) if id in stored]
        name, type = stored[ids[0]] if ids and ids[0] in own else (row.name, row.type)
        holding = Holding(
            watched=row.name,
            watchlist=watchlist.name or None,
            id=ids[0] if ids else None,
            name=name,
            type=type,
            ticker=row.ticker or (meant.links.get("ticker") if meant.is_known else None),
            ids=ids,
        )
        found.setdefault(frozenset(ids) or row.name.casefold(), holding)
    return list(found.values())


def watched_ids(store: Store, watchlist: str | None, name: str | None) -> tuple[str, ...]:
    """Those of a list, of one of its rows, or of a name alone."""
    lists = chosen_lists(store, watchlist) if watchlist else [list_of([])]
    if name:
        rows = tuple(row for row in lists[0].rows if row.name == name) or list_of([name]).rows
        lists = [lists[0].model_copy(update={"rows": rows})]
    return tuple(dict.fromkeys(id for holding in holdings(store, lists) for id in holding.ids))


def _alerted(store: Store, watchlist: str) -> dict[str, list[str]]:
    """An unknown name also matches by its mentions and short forms, and its alerts say whom it found so."""
    ids = defaultdict(list)
    for entity_id, watched in store.alerts.matched(watchlist).items():
        ids[watched].append(entity_id)
    return ids
