"""Digests in SQL."""

import sqlite3
from collections.abc import Sequence

from schemas.stored import DEVELOPMENT
from streamer.stores.digests import Digest, Digests, Group, Headline, Known
from streamer.stores.figures import Period
from streamer.stores.sqlite.database import IN_PERIOD, Database, bounds, from_millis, to_list

_ROWS = f"appearances WHERE id IN (SELECT value FROM json_each(:ids)) AND {IN_PERIOD}"
_TOTALS = f"SELECT count(DISTINCT article), count(DISTINCT story), avg(salience), avg(tone) FROM {_ROWS}"
_TONES = f"SELECT tone_label, count(DISTINCT article) FROM {_ROWS} AND tone_label IS NOT NULL GROUP BY 1"
_EVENTS = f"""
    SELECT value, count(DISTINCT article)
    FROM (SELECT article, events FROM {_ROWS} AND events IS NOT NULL), json_each(events)
    GROUP BY value ORDER BY 2 DESC, value
"""
# The index gives one entity's rows newest first, so the first that passes ends the search.
_LATEST = f"""
    SELECT found.main, coalesce(articles.novelty >= {DEVELOPMENT}, FALSE), found.time, found.article, found.id
    FROM appearances AS found CROSS JOIN articles ON articles.number = found.article
    WHERE found.id = :id AND found.time >= :since AND found.time < :until AND {{}}
    ORDER BY found.time DESC LIMIT 1
"""
_IS_DEVELOPMENT = f"articles.novelty >= {DEVELOPMENT}"
_PREFERENCES = (f"found.main AND {_IS_DEVELOPMENT}", "found.main", _IS_DEVELOPMENT, "TRUE")
_TITLE = """
    SELECT id, json_extract(json, '$.title') FROM articles JOIN documents ON article = number WHERE number = ?
"""
_APPEARANCES_COMPARED = 3000


class SqliteDigests(Digests):
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, groups: Sequence[Group], periods: Sequence[Period]) -> list[list[Digest]]:
        ends = [bounds(period) for period in periods]
        with self._database.reading() as connection:
            return [
                [_digest(connection, {"ids": ids, **both}) for both in ends] for ids in map(to_list, groups)
            ]

    def headlines(self, groups: Sequence[Group], period: Period) -> list[Headline | None]:
        with self._database.reading() as connection:
            return [_headline(connection, group, period) for group in groups]

    def named(self, words: Sequence[str], *, limit: int) -> list[Known]:
        query = f"""
            WITH spellings AS (
                SELECT id, name, type, count(*) AS n FROM appearances WHERE number IN (
                    SELECT rowid FROM appearance_names WHERE appearance_names MATCH ?
                    ORDER BY rowid DESC LIMIT {_APPEARANCES_COMPARED}
                ) GROUP BY id, name
            )
            SELECT id, name, type, max(n) FROM spellings GROUP BY id ORDER BY sum(n) DESC, id LIMIT ?
        """
        wanted = " ".join(f'"{word}"' for word in words) + "*"
        with self._database.reading() as connection:
            return [Known(*row[:3]) for row in connection.execute(query, [wanted, limit])]


def _digest(connection: sqlite3.Connection, parameters: dict[str, object]) -> Digest:
    articles, stories, salience, tone = connection.execute(_TOTALS, parameters).fetchone()
    if not articles:
        return Digest()
    tones, events = (dict(connection.execute(query, parameters)) for query in (_TONES, _EVENTS))
    return Digest(articles, stories, salience, tone, tones, events)


def _headline(connection: sqlite3.Connection, group: Group, period: Period) -> Headline | None:
    for preference in _PREFERENCES:
        query = _LATEST.format(preference)
        if rows := [row for id in group for row in connection.execute(query, {"id": id, **bounds(period)})]:
            is_main, _, time, number, entity_id = max(rows)
            article_id, title = connection.execute(_TITLE, [number]).fetchone()
            return Headline(article_id, entity_id, title, from_millis(time), bool(is_main))
    return None
