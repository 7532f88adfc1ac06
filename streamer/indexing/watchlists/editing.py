"""Changes to the watchlists in the store, for the command line and the page."""

from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime

from pipeline.identity.knowledge import Knowledge
from schemas.alert import Alert
from schemas.errors import NewsrankError
from streamer.indexing.alerts.past import record_past_matches
from streamer.indexing.watchlists.files import check_list_name
from streamer.stores.base import Store
from streamer.stores.watchlists import StoredWatchlists, Watched, Watchlist


def add_rows(
    store: Store, name: str, rows: Sequence[Watched], knowledge: Knowledge | None = None
) -> list[Alert]:
    """Makes the list if need be, and gives the rows' past matches. A row replaces those of its name."""
    names = {row.name.casefold() for row in rows}

    def add(old: Watchlist | None) -> Watchlist:
        before = _editable(old).rows if old else ()
        kept = [row for row in before if row.name.casefold() not in names]
        return Watchlist(name=name, rows=(*kept, *dated(rows, before)))

    StoredWatchlists(store.notes).edit(check_list_name(name), add)
    return record_past_matches(store, Watchlist(name=name, rows=tuple(rows)), knowledge)


def remove_rows(store: Store, name: str, names: Iterable[str]) -> None:
    """Their alerts stay."""
    unwanted = {each.casefold(): each for each in names}

    def remove(old: Watchlist) -> Watchlist:
        for missing in sorted(unwanted.keys() - {row.name.casefold() for row in _editable(old).rows}):
            raise NewsrankError(f"The watchlist {name!r} has no row {unwanted[missing]!r}.")
        return Watchlist(name=name, rows=tuple(r for r in old.rows if r.name.casefold() not in unwanted))

    _edit_existing(store, name, remove)


def delete_watchlist(store: Store, name: str) -> None:
    """Its alerts stay. The copy of a file comes back if an indexer is given that file."""
    _edit_existing(store, name, lambda _: None)


def get_watchlist(store: Store, name: str) -> Watchlist:
    lists = StoredWatchlists(store.notes)
    if found := lists.get(name):
        return found
    there = ", ".join(watchlist.name for watchlist in lists.all()) or "none"
    raise NewsrankError(f"There is no watchlist {name!r}. The store has: {there}.")


def dated(rows: Iterable[Watched], before: Iterable[Watched]) -> tuple[Watched, ...]:
    """Each row with the time when it was first on the list."""
    added, now = {row.undated(): row.added for row in before}, datetime.now(UTC)
    return tuple(row.model_copy(update={"added": added.get(row.undated(), now)}) for row in rows)


def _edit_existing(store: Store, name: str, change: Callable[[Watchlist], Watchlist | None]) -> None:
    get_watchlist(store, name)
    StoredWatchlists(store.notes).edit(name, lambda old: old and change(old))


def _editable(watchlist: Watchlist) -> Watchlist:
    if watchlist.file:
        raise NewsrankError(
            f"The watchlist {watchlist.name!r} is read from {watchlist.file}: edit that file. If no indexer "
            f"is given it any more, `newsrank watchlist delete` frees the name."
        )
    return watchlist
