"""The database file: its format, its connections and its failures."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from streamer.stores.counts import Period
from streamer.stores.errors import StoreError, StoreUnavailableError
from streamer.stores.sqlite.upgrading import FORMAT, format_of, upgrade

FILE_NAME = "newsrank.db"
IN_PERIOD = "time >= :since AND time < :until"
# Whether the appearance `found` is of a main entity. A common entity has a row on most pages of the table,
# and this index is far smaller.
IS_MAIN = """EXISTS (
    SELECT 1 FROM appearances INDEXED BY main_by_article
    WHERE main AND article = found.article AND +number = found.number
)"""

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_PASSING_FAULTS = {
    sqlite3.SQLITE_FULL: "disk_full",
    sqlite3.SQLITE_IOERR: "failed",
    sqlite3.SQLITE_BUSY: "overloaded",
}


def to_millis(time: datetime) -> int:
    return (time - _EPOCH) // _MILLISECOND


def from_millis(millis: int) -> datetime:
    return _EPOCH + millis * _MILLISECOND


def bounds(period: Period) -> dict[str, int]:
    """The parameters of `IN_PERIOD`."""
    return {
        "since": to_millis(period.since) if period.since else -(2**62),
        "until": to_millis(period.until) if period.until else 2**62,
    }


def to_list(values: Iterable[str]) -> str:
    """A parameter for `IN (SELECT value FROM json_each(?))`, which takes any number of values."""
    return json.dumps(list(values), ensure_ascii=False)


class Database:
    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        self._writer: sqlite3.Connection | None = None
        self._write_lock = threading.Lock()

    def create(self) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StoreError(f"can't use {self.path.parent} as the data folder: {error.strerror}") from error
        self._bring_up_to_date(oldest=0)

    def check(self) -> None:
        if not self.path.is_file():
            raise StoreError(
                f"there are no results in {self.path.parent}: `newsrank run` stores them there. "
                "Name another folder with --data, or a server with NEWSRANK_ELASTICSEARCH"
            )
        self._bring_up_to_date(oldest=1)

    def _bring_up_to_date(self, *, oldest: int) -> None:
        with explained(self.path), closing(self._connect("rwc")) as connection:
            if format_of(connection) in range(oldest, FORMAT):
                upgrade(connection, self.path)
            found = format_of(connection)
        if not found:
            raise StoreError(f"{self.path} is not a newsrank database")
        if found != FORMAT:
            raise StoreError(f"{self.path} has format {found}, and this newsrank reads {FORMAT}: upgrade it")

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A connection of the caller's own, which sees one state of the data and never blocks the writer."""
        with explained(self.path), closing(self._connect("rw")) as connection:
            connection.executescript("PRAGMA query_only = ON; PRAGMA temp_store = MEMORY; BEGIN")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, on disk by the end of the block."""
        with self._as_writer() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def vacuum(self) -> None:
        with self._as_writer() as connection:
            connection.execute("VACUUM")

    def empty_log(self, *, seconds: float = 0) -> bool:
        """Says whether it could: a reader needs the log, and the old pages, for as long as it reads."""
        with explained(self.path), closing(self._connect("rw", patience=seconds)) as connection:
            return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    @contextmanager
    def _as_writer(self) -> Iterator[sqlite3.Connection]:
        with self._write_lock, explained(self.path):
            if self._writer is None:
                writer = self._connect("rw")
                writer.executescript(
                    "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON"
                )
                self._writer = writer
            yield self._writer

    def close(self) -> None:
        with self._write_lock:
            if self._writer:
                self._writer.close()
                self._writer = None

    def _connect(self, mode: str, *, patience: float = 30) -> sqlite3.Connection:
        address = f"{self.path.absolute().as_uri()}?mode={mode}"
        return sqlite3.connect(
            address, uri=True, timeout=patience, isolation_level=None, check_same_thread=False
        )


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        reason = f"can't use {path}: {error}"
        primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code := _PASSING_FAULTS.get(primary_code):
            raise StoreUnavailableError(code, reason) from error
        raise StoreError(reason) from error
