"""Brings a database, empty or of an older format, to the present one."""

import logging
import sqlite3
from importlib.resources import files
from pathlib import Path

from filelock import FileLock, Timeout

from streamer.stores.errors import StoreError

log = logging.getLogger(__name__)

FORMAT = 2
RUN_LOCK = "run.lock"


def format_of(connection: sqlite3.Connection) -> int | None:
    """0 for an empty database, and `None` for another program's."""
    query = "SELECT user_version, EXISTS (SELECT 1 FROM sqlite_master) FROM pragma_user_version"
    found, has_tables = connection.execute(query).fetchone()
    return None if has_tables and not found else found


def upgrade(connection: sqlite3.Connection, path: Path) -> None:
    """It is one transaction, so a kill leaves the old format whole. Other starters wait for it."""
    try:
        lock = FileLock(path.with_name("upgrade.lock")).acquire()
    except OSError as error:
        raise StoreError(f"can't bring {path} to format {FORMAT}: {error.strerror}") from error
    with lock:
        found = format_of(connection)
        if found is None or found >= FORMAT:
            return
        if found:
            _refuse_while_running(path.parent)
            log.info("Upgrading %s from format %d to %d", path, found, FORMAT)
        steps = [files(__package__) / f"format_{number}.sql" for number in range(found + 1, FORMAT + 1)]
        script = "\n".join(step.read_text(encoding="utf-8") for step in steps)
        connection.execute("PRAGMA journal_mode = WAL")
        with connection:
            connection.executescript(f"PRAGMA synchronous = FULL; BEGIN IMMEDIATE; {script}")
            connection.execute(f"PRAGMA user_version = {FORMAT}")


def _refuse_while_running(folder: Path) -> None:
    """A `run` upgrades the folder before it takes this lock, so whoever holds it now is an older one."""
    try:
        with FileLock(folder / RUN_LOCK, blocking=False):
            pass
    except Timeout:
        raise StoreError(
            f"an older `newsrank run` is using {folder}: stop it, so that the folder can be upgraded"
        ) from None
