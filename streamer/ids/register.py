"""Remembers which article each id stands for."""

import logging
import sqlite3
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from schemas.article import MAX_LENGTHS, Article
from streamer.ids.signature import Signature, is_revision, shared_words
from streamer.sources import DeletionRecord, GoodRecord, Record
from streamer.stores.keys import key_of
from streamer.stores.sqlite.database import explained

log = logging.getLogger(__name__)

AnyRecord = Record | DeletionRecord

FILE_NAME = "ids.db"
_SUFFIX_LENGTH = 8
_VERSIONS_COMPARED = 2000
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS versions (
        given_id TEXT NOT NULL,
        fingerprint TEXT NOT NULL,
        id TEXT NOT NULL,
        seen REAL NOT NULL,
        signature BLOB NOT NULL,
        UNIQUE (given_id, fingerprint)
    );
    CREATE INDEX IF NOT EXISTS versions_by_age ON versions (seen);
"""


class IdRegister:
    """The first article with an id keeps it. An unrelated one gets a suffix, as do its own revisions.

    Args:
        stored: Gives the stored articles, for ids that came by another way or before there was a register.
    """

    def __init__(
        self,
        folder: Path,
        stored: Callable[[Collection[str]], Mapping[str, Article]],
        *,
        keep_days: float | None = None,
    ) -> None:
        self._path, self._stored, self._keep_days = folder / FILE_NAME, stored, keep_days
        self.n_renamed = 0

    def settle(self, records: Sequence[AnyRecord]) -> list[AnyRecord]:
        """The records under the ids to store them by. The same article always gets the same."""
        with self._transaction() as connection:
            if self._keep_days:
                oldest = time.time() - timedelta(days=self._keep_days).total_seconds()
                connection.execute("DELETE FROM versions WHERE seen < ?", [oldest])
            known = "SELECT 1 FROM versions WHERE given_id = ?"
            ids = {record.article.id for record in records if isinstance(record, GoodRecord)}
            for held in self._stored(
                [id for id in ids if not connection.execute(known, [id]).fetchone()]
            ).values():
                _note(connection, held, held.id, Signature.of(held))
            return [self._settle(connection, record) for record in records]

    def _settle(self, connection: sqlite3.Connection, record: AnyRecord) -> AnyRecord:
        if isinstance(record, GoodRecord):
            id = self._id_of(connection, record.article)
            return replace(record, article=record.article.model_copy(update={"id": id}))
        if isinstance(record, DeletionRecord):
            return replace(record, id=_latest(connection, record.id) or record.id)
        return record

    def _id_of(self, connection: sqlite3.Connection, article: Article) -> str:
        again = "UPDATE versions SET seen = ? WHERE given_id = ? AND fingerprint = ?"
        same = "SELECT id FROM versions WHERE given_id = ? AND fingerprint = ?"
        key = [article.id, _fingerprint(article)]
        if connection.execute(again, [time.time(), *key]).rowcount:
            return connection.execute(same, key).fetchone()[0]
        own = Signature.of(article)
        query = "SELECT id, signature FROM versions WHERE given_id = ? ORDER BY rowid DESC LIMIT ?"
        rows = connection.execute(query, [article.id, _VERSIONS_COMPARED])
        earlier = [(id, Signature.unpack(packed)) for id, packed in rows]
        revised = [
            (shared_words(own, other), id) for id, other in earlier if is_revision(article.id, own, other)
        ]
        id = max(revised)[1] if revised else self._rename(article) if earlier else article.id
        _note(connection, article, id, own)
        return id

    def _rename(self, article: Article) -> str:
        kept = article.id[: MAX_LENGTHS["id"] - _SUFFIX_LENGTH - 1]
        id = f"{kept}~{_fingerprint(article)[:_SUFFIX_LENGTH]}"
        # A whole file that is numbered from 1 needs saying once.
        level = logging.DEBUG if self.n_renamed else logging.WARNING
        log.log(level, "An unrelated article has the id %r already, so this one gets %r.", article.id, id)
        self.n_renamed += 1
        return id

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with (
            explained(self._path),
            closing(sqlite3.connect(self._path, timeout=120)) as connection,
            connection,
        ):
            connection.executescript(f"BEGIN IMMEDIATE; {_SCHEMA}")
            yield connection


def _latest(connection: sqlite3.Connection, given_id: str) -> str | None:
    """The id of the article that last came under this one, which is the one that a deletion means."""
    query = "SELECT id FROM versions WHERE given_id = ? ORDER BY seen DESC, rowid DESC LIMIT 1"
    return next((id for (id,) in connection.execute(query, [given_id]).fetchall()), None)


def _note(connection: sqlite3.Connection, article: Article, id: str, signature: Signature) -> None:
    row = [article.id, _fingerprint(article), id, time.time(), signature.pack()]
    connection.execute("INSERT INTO versions VALUES (?, ?, ?, ?, ?)", row)


def _fingerprint(article: Article) -> str:
    return key_of(*(str(getattr(article, name)) for name in ("title", "text", "url", "source", "published")))
