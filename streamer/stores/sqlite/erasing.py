"""Takes what was deleted out of the database's files."""

from streamer.stores.sqlite.database import Database

_WORD_INDICES = ("article_words", "appearance_names")


def erase(database: Database) -> None:
    """A word index keeps a deleted row's words until it is merged, and a page may keep a stale copy of a
    row that once moved. So both are written afresh. A kill leaves the erasure due."""
    with database.writing() as connection:
        (latest,) = connection.execute("SELECT max(rowid) FROM erasures_due").fetchone()
        for index in _WORD_INDICES:
            connection.execute(f"INSERT INTO {index} ({index}) VALUES ('optimize')")
    database.vacuum()
    with database.writing() as connection:
        connection.execute("DELETE FROM erasures_due WHERE number <= ?", [latest])


def is_due(database: Database) -> bool:
    with database.reading() as connection:
        return bool(connection.execute("SELECT 1 FROM erasures_due").fetchone())
