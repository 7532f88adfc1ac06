"""What each feed has given, kept across restarts."""

import json
import logging
import sqlite3
import threading
import time
import weakref
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import astuple, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from schemas.errors import NewsrankError
from streamer.sources.feeds.identity import Marks, RememberedItem

FILE_NAME = "feeds.sqlite3"
# How long an item is remembered after its feed last listed it.
KEEP_SECONDS = 30 * 24 * 3600

# The statements that lead to each format from the one before. No item's words are kept, only their digests.
_MIGRATIONS = [
    (
        "CREATE TABLE IF NOT EXISTS feeds (feed TEXT PRIMARY KEY, conditions TEXT NOT NULL)",
        """CREATE TABLE IF NOT EXISTS items (
            feed TEXT, item TEXT, edition TEXT NOT NULL, listed REAL NOT NULL, PRIMARY KEY (feed, item)
        ) WITHOUT ROWID""",
    ),
    (
        "ALTER TABLE items ADD COLUMN marks TEXT",
        "CREATE INDEX items_by_key ON items (item)",
        """CREATE TABLE polls (
            feed TEXT PRIMARY KEY, name TEXT NOT NULL, last_poll REAL NOT NULL, last_success REAL,
            fault TEXT, failing_since REAL
        )""",
    ),
]
FORMAT_VERSION = len(_MIGRATIONS)
_LONGEST_FAULT = 500

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class FeedStatus:
    """`name` is the feed's address without its secrets. `fault` is why its last poll failed, if it did."""

    name: str
    last_poll: datetime
    last_success: datetime | None
    fault: str | None
    failing_since: datetime | None


def feed_statuses(folder: Path) -> list[FeedStatus]:
    """Each feed that was polled in the last 30 days, by name. It only reads, so any process may call it."""
    path = folder / FILE_NAME
    if not path.is_file():
        return []
    query = """SELECT name, last_poll, last_success, fault, failing_since FROM polls
        WHERE last_poll > ? ORDER BY name"""
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            has_polls = _format_of(database, path) > 1
            rows = database.execute(query, [time.time() - KEEP_SECONDS]).fetchall() if has_polls else []
    except sqlite3.Error as error:
        raise NewsrankError(f"Can't read the feeds' state in {path}: {error}") from None
    return [
        FeedStatus(name, _time(polled), success and _time(success), fault, since and _time(since))
        for name, polled, success, fault, since in rows
    ]


def _time(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def _format_of(database: sqlite3.Connection, path: Path | str) -> int:
    [found] = database.execute("PRAGMA user_version").fetchone()
    if found > FORMAT_VERSION:
        raise NewsrankError(f"{path} has format {found}; this newsrank reads up to {FORMAT_VERSION}.")
    return found


def _migrate(database: sqlite3.Connection, path: Path | str) -> None:
    """In one transaction, so that a kill leaves the former format whole."""
    with database:
        database.execute("BEGIN IMMEDIATE")
        for statements in _MIGRATIONS[_format_of(database, path) :]:
            for statement in statements:
                database.execute(statement)
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


class FeedMemory:
    """Any thread may call it. With no folder, it lasts as long as the process."""

    def __init__(self, folder: Path | None) -> None:
        path = folder / FILE_NAME if folder else ":memory:"
        self._lock = threading.Lock()
        try:
            if folder:
                folder.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(path, check_same_thread=False)
            # Confirmations may come after the feeds have ended, so there is no moment at which to close it.
            weakref.finalize(self, self._database.close)
            is_current = _format_of(self._database, path) == FORMAT_VERSION
            self._database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
            if not is_current:
                _migrate(self._database, path)
        except (OSError, sqlite3.Error) as error:
            raise NewsrankError(f"Can't keep the feeds' state in {path}: {error}") from None

    def conditions(self, feed: str) -> dict[str, str]:
        """The headers that ask whether the feed has changed."""
        rows = self._read("SELECT conditions FROM feeds WHERE feed = ?", feed)
        return json.loads(rows[0][0]) if rows else {}

    def editions(self, feed: str) -> dict[str, str]:
        return dict(self._read("SELECT item, edition FROM items WHERE feed = ?", feed))

    def holders(self, feed: str, item: str) -> list[RememberedItem]:
        """What any feed has listed under this key, as `feed` sees it."""
        rows = self._read("SELECT feed, edition, marks FROM items WHERE item = ?", item)
        return [
            RememberedItem(other == feed, edition, marks and Marks(*json.loads(marks)))
            for other, edition, marks in rows
        ]

    def keep_conditions(self, feed: str, conditions: dict[str, str]) -> None:
        self._write("REPLACE INTO feeds VALUES (?, ?)", [(feed, json.dumps(conditions))])

    def keep_item(self, feed: str, item: str, edition: str) -> None:
        self._write(
            """INSERT INTO items VALUES (?, ?, ?, ?, NULL)
            ON CONFLICT DO UPDATE SET edition = excluded.edition""",
            [(feed, item, edition, time.time())],
        )

    def note_listed(self, feed: str, items: Mapping[str, Marks]) -> None:
        """Claims the items' keys, with no edition yet, and forgets those that left the feed long ago."""
        now = time.time()
        self._write(
            """INSERT INTO items VALUES (?, ?, '', ?, ?)
            ON CONFLICT DO UPDATE SET listed = excluded.listed, marks = excluded.marks""",
            [(feed, item, now, json.dumps(astuple(marks))) for item, marks in items.items()],
        )
        self._write("DELETE FROM items WHERE feed = ? AND listed < ?", [(feed, now - KEEP_SECONDS)])

    def note_poll(self, feed: str, name: str, fault: str | None) -> None:
        now = time.time()
        fault = fault and fault[:_LONGEST_FAULT].encode(errors="replace").decode()
        self._write(
            """INSERT INTO polls VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
                last_poll = excluded.last_poll, fault = excluded.fault,
                last_success = coalesce(excluded.last_success, last_success),
                failing_since = min(excluded.failing_since, coalesce(failing_since, excluded.last_poll))""",
            [(feed, name, now, None if fault else now, fault, now if fault else None)],
        )

    def _read(self, query: str, key: str) -> list[Any]:
        with self._lock:
            return self._database.execute(query, (key,)).fetchall()

    def _write(self, statement: str, rows: Sequence[tuple[object, ...]]) -> None:
        try:
            with self._lock, self._database:
                self._database.executemany(statement, rows)
        except sqlite3.Error as error:
            log.warning("The feeds' state was not saved, so some items may come again: %s", error)
