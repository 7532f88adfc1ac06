"""The store in one SQLite file."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from schemas.stored import Deletion, StoredArticle
from streamer.stores.alerts import ALWAYS
from streamer.stores.base import Refusal, Store, Update
from streamer.stores.counts import Period
from streamer.stores.rows import Row, project
from streamer.stores.search import Matches, Search
from streamer.stores.sqlite import erasing
from streamer.stores.sqlite.alerts import SqliteAlerts
from streamer.stores.sqlite.counts import SqliteCounts
from streamer.stores.sqlite.database import IN_PERIOD, Database, bounds, to_list, to_millis
from streamer.stores.sqlite.digests import SqliteDigests
from streamer.stores.sqlite.history import RunHistory
from streamer.stores.sqlite.notes import SqliteNotes
from streamer.stores.sqlite.relinking import SqliteRelinking
from streamer.stores.sqlite.search import match
from streamer.stores.troubles import erase_reasons

_DOCUMENTS = "articles JOIN documents ON article = number"
_READERS_AWAITED_SECONDS = 10


class SqliteStore(Store):
    def __init__(self, folder: Path) -> None:
        self._database = Database(folder)
        self.alerts = SqliteAlerts(self._database)
        self.notes = SqliteNotes(self._database)
        self.history = RunHistory(self._database)
        self.relinking = SqliteRelinking(self._database, _insert)
        self.digests = SqliteDigests(self._database)
        self.counts = SqliteCounts(self._database)

    def prepare(self) -> None:
        self._database.create()

    def check(self) -> None:
        self._database.check()

    def close(self) -> None:
        self._database.close()

    def write(self, updates: Iterable[Update]) -> list[Refusal]:
        with self._database.writing() as connection:
            for update in updates:
                new = update.new
                if connection.execute(
                    "SELECT 1 FROM deletions WHERE id = ? AND lasting", [new.id]
                ).fetchone():
                    continue
                if isinstance(new, Deletion):
                    _delete(connection, new, lasting=False)
                else:
                    connection.execute("DELETE FROM articles WHERE id = ?", [new.id])
                    _insert(connection, new, update.sketch)
                if update.needs_erasure:
                    connection.execute("INSERT INTO erasures_due DEFAULT VALUES")
                elif (
                    isinstance(new, Deletion) and update.old
                ):  # It expired, so a longer keep may have it back.
                    connection.execute("DELETE FROM deletions WHERE id = ?", [new.id])
        return []

    def delete_for_good(self, ids: Collection[str]) -> list[str]:
        """Gives those that were stored. No version of them is taken again, and a `run` may be writing."""
        query = "SELECT id, revision FROM articles WHERE id IN (SELECT value FROM json_each(?))"
        with self._database.writing() as connection:
            held = dict(connection.execute(query, [to_list(ids)]))
            for id, revision in held.items():
                _delete(connection, Deletion(id=id, revision=revision, time=datetime.now(UTC)), lasting=True)
            if held:
                connection.execute("INSERT INTO erasures_due DEFAULT VALUES")
        return list(held)

    def allow_again(self, ids: Collection[str] | None) -> int:
        """Forgets that the articles, or else all, were deleted. Gives how many had been."""
        query = "DELETE FROM deletions WHERE :all OR id IN (SELECT value FROM json_each(:ids))"
        with self._database.writing() as connection:
            return connection.execute(query, {"all": ids is None, "ids": to_list(ids or ())}).rowcount

    def forget_deletions(self, *, before: datetime) -> None:
        with self._database.writing() as connection:
            connection.execute(
                "DELETE FROM deletions WHERE lasting = FALSE AND time < ?", [to_millis(before)]
            )

    def is_erasure_due(self) -> bool:
        return erasing.is_due(self._database)

    def erase(self) -> bool:
        erase_reasons(self.notes)
        erasing.erase(self._database)
        return self._database.empty_log(seconds=_READERS_AWAITED_SECONDS)

    def empty_log(self) -> bool:
        """Gives back the disk that the log took while a slow reader kept it from being reused."""
        return self._database.empty_log()

    def refresh(self, *, entities: bool = True) -> None:
        """A commit is seen at once."""

    def get(self, ids: Collection[str]) -> dict[str, StoredArticle]:
        query = f"SELECT id, json FROM {_DOCUMENTS} WHERE id IN (SELECT value FROM json_each(?))"
        with self._database.reading() as connection:
            rows = connection.execute(query, [to_list(ids)])
            return {found: StoredArticle.model_validate_json(document) for found, document in rows}

    def get_by_keys(self, keys: Collection[str]) -> list[StoredArticle]:
        query = f"SELECT json FROM {_DOCUMENTS} WHERE key IN (SELECT value FROM json_each(?))"
        with self._database.reading() as connection:
            rows = connection.execute(query, [to_list(keys)])
            return [StoredArticle.model_validate_json(document) for (document,) in rows]

    def deletions(self, ids: Collection[str]) -> dict[str, int]:
        query = "SELECT id, revision FROM deletions WHERE id IN (SELECT value FROM json_each(?))"
        with self._database.reading() as connection:
            return dict(connection.execute(query, [to_list(ids)]))

    def count(self) -> int:
        with self._database.reading() as connection:
            return connection.execute("SELECT count(*) FROM articles").fetchone()[0]

    def export(self, period: Period = ALWAYS) -> Iterator[StoredArticle]:
        # The plus keeps SQLite on the index by revision, so that it needn't sort whole documents.
        query = (
            f"SELECT json FROM {_DOCUMENTS} WHERE {IN_PERIOD.replace('time', '+time')} ORDER BY revision, key"
        )
        with self._database.reading() as connection:
            for (document,) in connection.execute(query, bounds(period)):
                yield StoredArticle.model_validate_json(document)

    def sketches(self, limit: int) -> Iterator[tuple[str, bytes]]:
        query = f"SELECT id, sketch FROM {_DOCUMENTS} WHERE NOT is_duplicate ORDER BY revision DESC LIMIT ?"
        with self._database.reading() as connection:
            yield from connection.execute(query, [limit])

    def _match(self, search: Search) -> Matches:
        with self._database.reading() as connection:
            return match(connection, search)


def _delete(connection: sqlite3.Connection, deletion: Deletion, *, lasting: bool) -> None:
    connection.execute("DELETE FROM articles WHERE id = ?", [deletion.id])
    connection.execute("DELETE FROM alerts WHERE article_id = ?", [deletion.id])
    row = [deletion.id, deletion.revision, to_millis(deletion.time), lasting]
    connection.execute("REPLACE INTO deletions (id, revision, time, lasting) VALUES (?, ?, ?, ?)", row)


def _insert(connection: sqlite3.Connection, article: StoredArticle, sketch: bytes) -> None:
    rows = project(article)
    kinds = to_list(rows.article["entity_kinds"])
    _insert_rows(connection, "articles", [{**rows.article, "entity_kinds": kinds}])
    (number,) = connection.execute("SELECT last_insert_rowid()").fetchone()
    connection.execute("INSERT INTO documents VALUES (?, ?, ?)", [number, sketch, article.model_dump_json()])
    _insert_rows(
        connection,
        "appearances",
        [{**row, "article": number, "name_words": " | ".join(row["name_words"])} for row in rows.entities],
    )
    connection.execute(
        "INSERT INTO article_words (rowid, words) VALUES (?, ?)", [number, rows.article["words"]]
    )
    connection.execute(
        "INSERT INTO appearance_names (rowid, name_words) "
        "SELECT number, name_words FROM appearances WHERE article = ?",
        [number],
    )


def _insert_rows(connection: sqlite3.Connection, table: str, rows: Sequence[Row]) -> None:
    """Fills each of the table's columns from the field of that name."""
    listed = connection.execute("SELECT name FROM pragma_table_info(?) WHERE NOT pk", [table])
    columns = [name for (name,) in listed]
    connection.executemany(
        f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})",
        ([_to_cell(row[column]) for column in columns] for row in rows),
    )


def _to_cell(value: object) -> object:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False) if value else None
    return to_millis(value) if isinstance(value, datetime) else value
