"""The watchlists, the period and the surroundings that a command's flags and settings stand for."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from schemas.errors import NewsrankError
from streamer.indexing.watchlists.files import read_watchlist
from streamer.settings.base import Settings
from streamer.settings.kafka import KafkaSettings
from streamer.settings.store import StoreSettings
from streamer.stores.base import Store
from streamer.stores.search import Search
from streamer.stores.sqlite.store import SqliteStore
from streamer.stores.watchlists import StoredWatchlists, Watchlist
from streamer.views.status import Surroundings
from streamer.views.timeline import ClosedPeriod, closed
from streamer.wiring.inputs import publishing_state


def read_lists(store: Store, given: Sequence[str] | None) -> list[Watchlist]:
    """Each is a file, or else a stored list's name. With none, all the stored lists."""
    stored = {watchlist.name: watchlist for watchlist in StoredWatchlists(store.notes).all()}
    if not given and not stored:
        raise NewsrankError("There are no watchlists in the store. Give one with --watchlist FILE.")
    for missing in (name for name in given or () if name not in stored and not Path(name).exists()):
        there = ", ".join(stored) or "none"
        raise NewsrankError(f"{missing!r} is neither a file nor a watchlist. The store has: {there}.")
    return [
        read_watchlist(Path(name)) if given and (Path(name).is_file() or name not in stored) else stored[name]
        for name in given or stored
    ]


def read_span(store: Store, since: datetime | None, until: datetime | None) -> ClosedPeriod:
    return closed(store, Search(since=since, until=until).period)


def surroundings_of(settings: Settings, store: Store) -> Surroundings:
    """`run` keeps the feeds' memory beside its store, and `publish` in the user's folder."""
    is_embedded = isinstance(store, SqliteStore)
    folder = (
        settings.get(StoreSettings).data if is_embedded else publishing_state(settings.get(KafkaSettings))
    )
    return Surroundings(feeds=folder)
