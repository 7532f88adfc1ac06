"""Builds the file of imported knowledge. The rows pass through SQLite, so memory doesn't grow with them."""

import hashlib
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from filelock import FileLock, Timeout

from pipeline.identity.entries import UNTYPED, Entry, keys_of
from schemas.errors import NewsrankError
from streamer.knowledge.imported import SCHEMA, connect, dump, load
from streamer.knowledge.joining import SURE_LINKS, built_in_twin, family_of, join, with_free_id
from streamer.knowledge.tables import count_lines, read_entry, read_rows

MOST_ROWS = 2_000_000
_FAULTS_KEPT = 10
# Among a million people, only the better known can be meant by a surname alone.
_FAME_OF_A_SURNAME = 2.5

_STAGING = f"""
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    CREATE TEMP TABLE staged (row INTEGER PRIMARY KEY, family TEXT, obscurity REAL, {", ".join(SURE_LINKS)});
    CREATE TEMP TABLE unsorted_keys (key, obscurity, entry, how);
"""
# Rows that share a link go to one family, whatever their names.
_UNITE = """
    UPDATE staged SET family = shared.family FROM (
        SELECT {0} AS link, min(family) AS family FROM staged WHERE {0} IS NOT NULL
        GROUP BY {0} HAVING min(family) < max(family)
    ) AS shared WHERE staged.{0} = shared.link
"""
_IN_FAMILIES = (
    "SELECT family, entry FROM staged JOIN rows ON rows.rowid = row ORDER BY family, obscurity, file, row"
)


@dataclass
class ImportSummary:
    """`rows` is by the name of each file that the knowledge now holds."""

    rows: Counter[str] = field(default_factory=Counter)
    entities: int = 0
    known_before: int = 0
    untyped: int = 0
    skipped: int = 0
    faults: list[str] = field(default_factory=list)


def import_tables(
    paths: Sequence[Path],
    target: Path,
    *,
    type: str | None = None,
    afresh: bool = False,
    on_progress: Callable[[int], None] = lambda _: None,
) -> ImportSummary:
    """Adds to what `target` holds. A table replaces an earlier one of the same file name.

    The new file takes the old one's place in one step, so a failure or a kill changes nothing.
    """
    if twice := [name for name, count in Counter(path.name for path in paths).items() if count > 1]:
        raise NewsrankError(
            f"Two of the files are called {twice[0]}, and one would replace the other: rename it"
        )
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f"{target.name}.part")
    try:
        with FileLock(target.with_name(f"{target.name}.lock"), blocking=False):
            try:
                draft.unlink(missing_ok=True)
                with closing(sqlite3.connect(draft)) as connection:
                    building = _Building(connection, on_progress)
                    if target.exists() and not afresh:
                        building.keep(target, but={path.name for path in paths})
                    building.read(paths, type)
                    building.finish()
                draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)
    except Timeout:
        raise NewsrankError(f"Another import is writing {target}") from None
    except sqlite3.Error as error:
        raise NewsrankError(f"Can't write {target}: {error}") from None
    return building.report


class _Building:
    def __init__(self, connection: sqlite3.Connection, on_progress: Callable[[int], None]) -> None:
        self.report = ImportSummary()
        self._connection = connection
        self._on_progress = on_progress
        connection.executescript(_STAGING + SCHEMA)

    def keep(self, earlier: Path, *, but: set[str]) -> None:
        with closing(connect(earlier)) as old:
            for file, dumped in old.execute("SELECT file, entry FROM rows ORDER BY rowid"):
                if file not in but:
                    self._stage(file, load(dumped))

    def read(self, paths: Sequence[Path], type: str | None) -> None:
        room = MOST_ROWS - self.report.rows.total()
        if sum(count_lines(path, at_most=room + 2) - 1 for path in paths) > room:
            raise NewsrankError(
                f"The imported tables may have {MOST_ROWS:,} rows in all, and these would have more"
            )
        for path in paths:
            first_fault = ""
            for row in read_rows(path):
                try:
                    self._stage(path.name, read_entry(row, type))
                except NewsrankError as error:
                    first_fault = first_fault or f": {error}"
                    self.report.skipped += 1
                    self.report.faults += [str(error)] * (len(self.report.faults) < _FAULTS_KEPT)
            if not self.report.rows[path.name]:
                raise NewsrankError(f"{path} has no row that can be imported{first_fault}")

    def finish(self) -> None:
        execute, content = self._connection.execute, hashlib.sha256()
        for kind in SURE_LINKS:
            execute(_UNITE.format(kind))
        for entry in self._entities():
            self._write(entry)
            content.update(dump(entry).encode())
        execute("INSERT OR IGNORE INTO keys SELECT * FROM unsorted_keys ORDER BY key, obscurity, entry")
        execute("INSERT INTO about VALUES (?)", [content.hexdigest()[:8]])
        self._connection.commit()
        # The last write is the one that waits for the disk, and takes all the others along.
        self._connection.executescript("PRAGMA synchronous = FULL; UPDATE about SET version = version || ''")

    def _stage(self, file: str, entry: Entry) -> None:
        row = self._connection.execute("INSERT INTO rows VALUES (?, ?)", [file, dump(entry)]).lastrowid
        cells = [row, family_of(entry), -entry.fame, *map(entry.links.get, SURE_LINKS)]
        self._connection.execute(f"INSERT INTO staged VALUES ({', '.join('?' * len(cells))})", cells)
        self.report.rows[file] += 1
        self._on_progress(1)

    def _entities(self) -> Iterator[Entry]:
        """Several may turn out to be one built-in entity, so those wait until the end."""
        twins: dict[str, Entry] = {}
        for _, rows in groupby(self._connection.execute(_IN_FAMILIES), itemgetter(0)):
            for entry in join(load(dumped) for _, dumped in rows):
                if not (twin := built_in_twin(entry)):
                    yield with_free_id(entry, self._is_taken)
                elif twin.id in twins:
                    twins[twin.id].absorb(entry)
                else:
                    twins[twin.id] = replace(
                        entry, id=twin.id, type=twin.type, kind=twin.kind, fame=twin.fame
                    )
        self.report.known_before = len(twins)
        yield from twins.values()

    def _is_taken(self, id: str) -> bool:
        return bool(self._connection.execute("SELECT 1 FROM entries WHERE id = ?", [id]).fetchone())

    def _write(self, entry: Entry) -> None:
        insert = "INSERT INTO entries (id, entry) VALUES (?, ?)"
        number = self._connection.execute(insert, [entry.id, dump(entry)]).lastrowid
        keys = [
            (key, -entry.fame, number, how)
            for key, how in keys_of(entry).items()
            if how != "surname" or entry.fame >= _FAME_OF_A_SURNAME
        ]
        self._connection.executemany("INSERT INTO unsorted_keys VALUES (?, ?, ?, ?)", keys)
        self.report.entities += 1
        self.report.untyped += entry.kind == UNTYPED
