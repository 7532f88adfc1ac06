"""Rewrites articles in the SQLite store."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence

from schemas.stored import StoredArticle
from streamer.stores.base import Refusal, Update
from streamer.stores.relinking import Relinking
from streamer.stores.sqlite.database import Database

_DOCUMENTS = "articles JOIN documents ON article = number"
_KNOWLEDGE = "json_extract(json, '$.knowledge')"
_IDS_AT_ONCE = 1000


class SqliteRelinking(Relinking):
    def __init__(
        self, database: Database, insert: Callable[[sqlite3.Connection, StoredArticle, bytes], None]
    ) -> None:
        self._database = database
        self._insert = insert

    def versions(self) -> set[str]:
        with self._database.reading() as connection:
            return {
                version
                for (version,) in connection.execute(f"SELECT DISTINCT {_KNOWLEDGE} FROM documents")
                if version
            }

    def ids_not_made_with(self, version: str) -> Iterator[str]:
        query = f"""
            SELECT number, id FROM {_DOCUMENTS}
            WHERE number < ? AND {_KNOWLEDGE} IS NOT ? ORDER BY number DESC LIMIT {_IDS_AT_ONCE}
        """
        page = [(2**62, "")]
        while page:
            with self._database.reading() as connection:
                page = connection.execute(query, [page[-1][0], version]).fetchall()
            yield from (id for _, id in page)

    def rewrite(self, updates: Sequence[Update]) -> list[Refusal]:
        held = f"SELECT number, sketch FROM {_DOCUMENTS} WHERE id = ? AND revision = ?"
        with self._database.writing() as connection:
            for update in updates:
                new, old = update.new, update.old
                assert isinstance(new, StoredArticle) and old
                for number, sketch in connection.execute(held, [new.id, new.revision]).fetchall():
                    if (new.entities, new.relations) == (old.entities, old.relations):
                        mark = (
                            "UPDATE documents SET json = json_set(json, '$.knowledge', ?) WHERE article = ?"
                        )
                        connection.execute(mark, [new.knowledge, number])
                    else:
                        connection.execute("DELETE FROM articles WHERE number = ?", [number])
                        self._insert(connection, new, sketch)
        return []

    def finish(self) -> None:
        """A transaction leaves nothing."""
