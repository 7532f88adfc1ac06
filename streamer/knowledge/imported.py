"""The user's imported tables: a SQLite file, which each process asks about one name at a time."""

import json
import sqlite3
import threading
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

from pipeline.identity.entries import Entry, Match
from schemas.errors import NewsrankError

FORMAT = 1
SCHEMA = f"""
    PRAGMA user_version = {FORMAT};
    CREATE TABLE about (version TEXT NOT NULL);
    -- The rows as they were read, from which the rest is made again at each import.
    CREATE TABLE rows (file TEXT NOT NULL, entry TEXT NOT NULL);
    CREATE TABLE entries (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, entry TEXT NOT NULL);
    CREATE TABLE keys (
        key TEXT NOT NULL, obscurity REAL NOT NULL, entry INTEGER NOT NULL, how TEXT NOT NULL,
        PRIMARY KEY (key, obscurity, entry)
    ) WITHOUT ROWID;
"""
_FIND = """
    SELECT entries.entry, how FROM keys JOIN entries ON number = keys.entry
    WHERE key = ? ORDER BY obscurity, keys.entry LIMIT ?
"""
_MOST_NAMESAKES = 24
_MOST_OWNED = 2_000
_FIELDS = [field.name for field in fields(Entry)]


def dump(entry: Entry) -> str:
    return json.dumps([getattr(entry, name) for name in _FIELDS], ensure_ascii=False, separators=(",", ":"))


def load(dumped: str) -> Entry:
    values: list = [tuple(value) if isinstance(value, list) else value for value in json.loads(dumped)]
    return Entry(*values)


def connect(path: Path) -> sqlite3.Connection:
    """An import replaces the file and never changes it, so it is read with no locks, and may be read-only."""
    try:
        address = f"{path.absolute().as_uri()}?mode=ro&immutable=1"
        connection = sqlite3.connect(address, uri=True, check_same_thread=False)
        (found,) = connection.execute("PRAGMA user_version").fetchone()
        connection.execute("SELECT version FROM about")
    except sqlite3.Error as error:
        raise NewsrankError(f"Can't read {path} as a file of `newsrank knowledge import`: {error}") from None
    if found != FORMAT:
        raise NewsrankError(f"{path} has format {found}, and this newsrank reads {FORMAT}: upgrade it")
    return connection


class Imported:
    def __init__(self, path: Path) -> None:
        self._connection = connect(path)
        self._lock = threading.Lock()
        (self.version,) = self._connection.execute("SELECT version FROM about").fetchone()

    def __del__(self) -> None:
        if connection := getattr(self, "_connection", None):
            connection.close()

    def find(self, key: str) -> Sequence[Match]:
        """The best known first."""
        most = _MOST_OWNED if key.startswith("<") else _MOST_NAMESAKES
        with self._lock:
            rows = self._connection.execute(_FIND, [key.encode(errors="replace").decode(), most]).fetchall()
        return [Match(load(entry), how) for entry, how in rows]
