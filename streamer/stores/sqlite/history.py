"""What the embedded service has done, so that it need not do it again."""

from collections.abc import Collection
from typing import NamedTuple

from streamer.stores.sqlite.database import Database, to_list

_OF_IDS = "id IN (SELECT value FROM json_each(?))"


class SeenVersion(NamedTuple):
    """Hashes of a version of an article, or of its deletion, and of where in the inputs that stood."""

    id: str
    fingerprint: str
    origin: str


class RunHistory:
    def __init__(self, database: Database) -> None:
        self._database = database

    def next_revision(self) -> int:
        query = """
            SELECT coalesce(max(revision), 0) + 1 FROM (
                SELECT max(revision) AS revision FROM articles
                UNION ALL SELECT max(revision) FROM deletions
                UNION ALL SELECT since - 1 FROM ranking
            )
        """
        with self._database.reading() as connection:
            return connection.execute(query).fetchone()[0]

    def adopt_recipe(self, recipe: str) -> int:
        """Notes how articles are ranked from now on, and gives the first revision that was ranked so."""
        since = self.next_revision()
        with self._database.writing() as connection:
            if same := connection.execute("SELECT since FROM ranking WHERE recipe = ?", [recipe]).fetchone():
                return same[0]
            connection.execute(
                "REPLACE INTO ranking (rowid, recipe, since) VALUES (1, ?, ?)", [recipe, since]
            )
        return since

    def seen(self, ids: Collection[str]) -> set[SeenVersion]:
        with self._database.reading() as connection:
            rows = connection.execute(f"SELECT * FROM readings WHERE {_OF_IDS}", [to_list(ids)])
            return set(map(SeenVersion._make, rows))

    def note(self, versions: Collection[SeenVersion]) -> None:
        if versions:
            with self._database.writing() as connection:
                connection.executemany("REPLACE INTO readings VALUES (?, ?, ?)", versions)

    def deleted_for_good(self, ids: Collection[str]) -> set[str]:
        with self._database.reading() as connection:
            rows = connection.execute(
                f"SELECT id FROM deletions WHERE +lasting AND {_OF_IDS}", [to_list(ids)]
            )
            return {id for (id,) in rows}

    def last_deletion_for_good(self) -> int | None:
        """Changes whenever `newsrank delete` removes something."""
        with self._database.reading() as connection:
            return connection.execute("SELECT max(time) FROM deletions WHERE lasting = TRUE").fetchone()[0]
