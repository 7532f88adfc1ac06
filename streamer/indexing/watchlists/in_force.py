"""The watchlists that an indexer follows: its files, and the lists in the store."""

import logging
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from pipeline.identity.knowledge import Knowledge
from schemas.errors import NewsrankError
from streamer.indexing.alerts.past import record_past_matches
from streamer.indexing.watchlists.editing import dated
from streamer.indexing.watchlists.matching import Matcher
from streamer.indexing.watchlists.reloading import WatchlistFile
from streamer.monitoring import metrics
from streamer.stores.base import Store
from streamer.stores.troubles import note_broken_watchlists
from streamer.stores.watchlists import StoredWatchlists, Watchlist

log = logging.getLogger(__name__)

_CHECK_SECONDS = 2


class WatchlistsInForce:
    """The active indexer keeps a copy of each file in the store. That shows the list to the page, and tells
    which rows are new, even after a restart."""

    def __init__(self, store: Store, paths: Sequence[Path], knowledge: Callable[[], Knowledge]) -> None:
        self._store = store
        self._stored = StoredWatchlists(store.notes)
        self._knowledge = knowledge
        self._files = _open(paths)
        # By name: the list as it was read, the knowledge that resolved it, and its matcher.
        self._matchers: dict[str, tuple[Watchlist, Knowledge, Matcher]] = {}
        self._lock = threading.Lock()
        self._noted_faults: dict[str, str] | None = None
        self._is_active = False
        self._closed = threading.Event()
        if paths:
            threading.Thread(target=self._poll, name="watchlists", daemon=True).start()

    def current(self) -> list[Matcher]:
        with self._lock:
            self._is_active = True
            return self._update()

    def pause(self) -> None:
        self._is_active = False

    def close(self) -> None:
        self._closed.set()

    def _poll(self) -> None:
        """So that a user sees an edit's mistake or its past matches at once, not with the next article."""
        while not self._closed.wait(_CHECK_SECONDS):
            # The index step meets the same failure, and reports it.
            with self._lock, suppress(NewsrankError):
                self._read_files()
                if self._is_active:
                    self._update()

    def _update(self) -> list[Matcher]:
        knowledge, stored = self._knowledge(), {each.name: each for each in self._stored.all()}
        lists = {name: each for name, each in stored.items() if not each.file}
        for watchlist in self._read_files():
            if watchlist.name not in lists:
                lists[watchlist.name] = watchlist
                continue
            raise NewsrankError(
                f"{watchlist.file} has the name of the watchlist {watchlist.name!r} in the store: "
                "rename the file, or delete that list with `newsrank watchlist delete`"
            )
        matchers = {}
        for name, watchlist in lists.items():
            kept = self._matchers.get(name)
            if not (kept and kept[0] is watchlist and kept[1] is knowledge and name in stored):
                in_force = self._copy(watchlist, stored.get(name), knowledge) if watchlist.file else watchlist
                kept = watchlist, knowledge, Matcher(in_force, knowledge)
            matchers[name] = kept
        self._matchers = matchers
        self._note_faults([each for name, each in stored.items() if name not in lists])
        return [matcher for _, _, matcher in matchers.values()]

    def _note_faults(self, left_out: Sequence[Watchlist]) -> None:
        """For the page, which may be another process, and which still shows the lists that are left out."""
        faults = {
            file.current().name: f"{file.fault}. Its last good version is in force."
            for file in self._files
            if file.fault
        }
        for each in left_out:
            faults[each.name] = (
                f"It raises no alerts, because newsrank was started without `--watchlist {each.file}`. "
                "Give that again, or delete the list."
            )
            if each.name not in (self._noted_faults or {}):
                log.warning("The watchlist %r: %s", each.name, faults[each.name])
        if faults != self._noted_faults:
            note_broken_watchlists(self._store.notes, faults)
            self._noted_faults = faults

    def _read_files(self) -> list[Watchlist]:
        lists = [file.current() for file in self._files]
        metrics.WATCHLIST_BROKEN.set(any(file.is_broken for file in self._files))
        return lists

    def _copy(self, watchlist: Watchlist, before: Watchlist | None, knowledge: Knowledge) -> Watchlist:
        known = before.rows if before else ()
        copy = watchlist.model_copy(update={"rows": dated(watchlist.rows, known)})
        was_known = set(known)
        new = Watchlist(name=copy.name, rows=tuple(row for row in copy.rows if row not in was_known))
        if past := record_past_matches(self._store, new, knowledge):
            log.info(
                "Past matches of the new rows of %s, which are listed and not sent: %d", copy.name, len(past)
            )
        self._stored.edit(copy.name, lambda _: copy)
        return copy


def _open(paths: Sequence[Path]) -> list[WatchlistFile]:
    named: dict[str, Path] = {}
    for path in paths:
        if named.setdefault(path.stem, path) != path:
            raise NewsrankError(
                f"{named[path.stem]} and {path} would both be the watchlist {path.stem!r}: rename one"
            )
    return [WatchlistFile(path) for path in named.values()]
