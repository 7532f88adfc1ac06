"""A watchlist that follows its file."""

import logging
from pathlib import Path

from schemas.errors import NewsrankError
from streamer.indexing.watchlists.files import read_watchlist
from streamer.stores.watchlists import Watchlist

log = logging.getLogger(__name__)


class WatchlistFile:
    """A fault in the file is an error at the start. Later, the list from before the edit stays in force."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._stamp = self._read_stamp()
        self._watchlist = self._load()
        self.fault: str | None = None

    @property
    def is_broken(self) -> bool:
        return self.fault is not None

    def current(self) -> Watchlist:
        """The same object until the file changes."""
        if (stamp := self._read_stamp()) != self._stamp:
            self._stamp = stamp
            self._reload()
        return self._watchlist

    def _reload(self) -> None:
        try:
            # An editor empties the file before it writes.
            if self._stamp and not self._stamp[0]:
                raise NewsrankError(f"{self._path} is empty; to watch nothing, leave only the header `name`")
            self._watchlist, self.fault = self._load(), None
        except NewsrankError as error:
            log.warning("%s. Keeping the old watchlist of %d names.", error, len(self._watchlist.rows))
            self.fault = str(error)

    def _load(self) -> Watchlist:
        watchlist = read_watchlist(self._path)
        level = logging.INFO if watchlist.rows else logging.WARNING
        log.log(level, "Names on the watchlist %s: %d", self._path, len(watchlist.rows))
        return watchlist

    def _read_stamp(self) -> tuple[int, ...] | None:
        try:
            status = self._path.stat()
        except OSError:
            return None
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
