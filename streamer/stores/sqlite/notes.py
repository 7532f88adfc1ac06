"""Notes in SQLite."""

from streamer.stores.notes import Note, Notes
from streamer.stores.sqlite.database import Database


class SqliteNotes(Notes):
    def __init__(self, database: Database) -> None:
        self._database = database

    def versions(self, kind: str) -> dict[str, int]:
        with self._database.reading() as connection:
            return dict(connection.execute("SELECT name, version FROM notes WHERE kind = ?", [kind]))

    def get(self, kind: str, name: str) -> Note:
        query = "SELECT version, content FROM notes WHERE kind = ? AND name = ?"
        with self._database.reading() as connection:
            return Note(*connection.execute(query, [kind, name]).fetchone() or ())

    def _put(self, kind: str, name: str, note: Note) -> bool:
        statement = (
            "INSERT INTO notes VALUES (?, ?, ?, ?) ON CONFLICT (kind, name) DO UPDATE "
            "SET version = excluded.version, content = excluded.content WHERE version < excluded.version"
        )
        with self._database.writing() as connection:
            return connection.execute(statement, [kind, name, *note]).rowcount > 0
