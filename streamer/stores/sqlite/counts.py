"""Counts in SQL."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

from schemas.stored import DEVELOPMENT
from streamer.stores.counts import (
    MOST_SOURCES,
    NAMES_COMPARED,
    Counts,
    Coverage,
    Period,
    RelationCounts,
    StoryCounts,
    StoryOrder,
    by_count,
    merge_outlets,
)
from streamer.stores.sqlite.database import IN_PERIOD, Database, bounds, from_millis, to_list

# A very common entity's companions are chosen from about so many of its articles, and counted in all.
_ARTICLES_SAMPLED = 5000
# Sorting a row takes as long as passing over this many that are in that order already.
_SORTING_COST = 7


class SqliteCounts(Counts):
    def __init__(self, database: Database) -> None:
        self._database = database

    def time_span(self, period: Period, *, entity_id: str | None = None) -> tuple[datetime, datetime] | None:
        rows = _rows_of(entity_id)
        query = f"SELECT (SELECT min(time) FROM {rows}), (SELECT max(time) FROM {rows})"
        ((first, last),) = self._select(query, period, id=entity_id)
        return None if first is None else (from_millis(first), from_millis(last))

    def count_stories(self, period: Period) -> int:
        query = f"SELECT count(*) FROM (SELECT DISTINCT story FROM {self._articles_by_story(period)})"
        return self._select(query, period)[0][0]

    def count_articles(self, periods: Sequence[Period]) -> list[int]:
        query = f"SELECT count(*) FROM articles WHERE {IN_PERIOD}"
        with self._database.reading() as connection:
            return [connection.execute(query, bounds(period)).fetchone()[0] for period in periods]

    def sources(self, *, limit: int) -> dict[str, int]:
        query = """
            SELECT source, count(*) FROM articles WHERE source IS NOT NULL
            GROUP BY source ORDER BY count(*) DESC, source LIMIT :limit
        """
        return merge_outlets(dict(self._select(query, Period(), limit=limit)))

    def names(self, entity_ids: Collection[str]) -> dict[str, tuple[str, str]]:
        query = f"""
            SELECT name, type
            FROM (SELECT name, type FROM appearances WHERE id = ? ORDER BY time DESC LIMIT {NAMES_COMPARED})
            GROUP BY name ORDER BY count(*) DESC, name LIMIT 1
        """
        with self._database.reading() as connection:
            return {id: row for id in entity_ids for row in connection.execute(query, [id])}

    def most_prominent(self, period: Period, *, type: str | None, limit: int) -> list[str]:
        index = "prominent_by_entity" if self._is_long(period) else "prominent_by_time"
        query = f"""
            SELECT id FROM appearances INDEXED BY {index}
            WHERE prominent AND {IN_PERIOD} AND (:type IS NULL OR type = :type)
            GROUP BY id ORDER BY sum(salience) DESC, id LIMIT :limit
        """
        return [id for (id,) in self._select(query, period, type=type, limit=limit)]

    def coverage(
        self, entity_ids: Collection[str], periods: Sequence[Period], *, prominent_only: bool
    ) -> dict[str, list[Coverage]]:
        rows = "INDEXED BY prominent_by_entity WHERE prominent AND" if prominent_only else "WHERE"
        query = f"""
            SELECT count(*), count(DISTINCT story), coalesce(avg(salience), 0), avg(tone)
            FROM appearances {rows} id = :id AND {IN_PERIOD}
        """
        ends = [bounds(period) for period in periods]
        with self._database.reading() as connection:
            return {
                id: [Coverage(*connection.execute(query, {"id": id, **both}).fetchone()) for both in ends]
                for id in entity_ids
            }

    def companions(self, entity_id: str, period: Period, *, limit: int) -> dict[str, int]:
        query = f"""
            WITH own AS MATERIALIZED (SELECT article FROM {_rows_of(entity_id)}),
                chosen AS MATERIALIZED (
                    SELECT id FROM appearances INDEXED BY main_by_article
                    WHERE main AND id != :id AND article IN (
                        SELECT article FROM own
                        WHERE article % (1 + (SELECT count(*) FROM own) / {_ARTICLES_SAMPLED}) = 0
                    )
                    GROUP BY id ORDER BY count(*) DESC, id LIMIT :limit
                )
            SELECT id, count(*) FROM appearances INDEXED BY appearances_by_entity
            WHERE id IN chosen AND {IN_PERIOD} AND +article IN own GROUP BY id
        """
        return by_count(dict(self._select(query, period, id=entity_id, limit=limit)))

    def relations(self, entity_id: str, period: Period, *, limit: int) -> dict[str, RelationCounts]:
        # Beside max(), SQLite takes `article` from the row that has the latest time.
        query = f"""
            SELECT value, n, (SELECT id FROM articles WHERE number = article) FROM (
                SELECT value, count(*) AS n, article, max(time)
                FROM (SELECT relations, article, time FROM {_rows_of(entity_id)} AND relations IS NOT NULL),
                    json_each(relations)
                GROUP BY value
            ) ORDER BY n DESC, value LIMIT :limit
        """
        rows = self._select(query, period, id=entity_id, limit=limit)
        return {relation: RelationCounts(*figures) for relation, *figures in rows}

    def tones(self, entity_id: str, period: Period) -> dict[str, int]:
        query = f"""
            SELECT tone_label, count(*) FROM {_rows_of(entity_id)} AND tone_label IS NOT NULL
            GROUP BY tone_label ORDER BY count(*) DESC, tone_label
        """
        return dict(self._select(query, period, id=entity_id))

    def events(self, entity_id: str, period: Period) -> dict[str, int]:
        query = f"""
            SELECT value, count(*) FROM (SELECT events FROM {_rows_of(entity_id)}), json_each(events)
            GROUP BY value ORDER BY count(*) DESC, value
        """
        return dict(self._select(query, period, id=entity_id))

    def times(self, period: Period, *, limit: int, oldest_first: bool = False) -> list[datetime]:
        way = "ASC" if oldest_first else "DESC"
        query = f"SELECT time FROM articles WHERE {IN_PERIOD} ORDER BY time {way} LIMIT :limit"
        return [from_millis(time) for (time,) in self._select(query, period, limit=limit)]

    def story_ids(
        self, period: Period, *, entity_id: str | None, order: StoryOrder, limit: int
    ) -> dict[str, int]:
        by_size = "count(*) DESC," if order == "size" else ""
        rows = _rows_of(entity_id) if entity_id else self._articles_by_story(period)
        query = f"""
            SELECT story, count(*) FROM {rows}
            GROUP BY story ORDER BY {by_size} max(time) DESC, story LIMIT :limit
        """
        return dict(self._select(query, period, id=entity_id, limit=limit))

    def story_sizes(self, story_ids: Collection[str]) -> dict[str, int]:
        query = """
            SELECT story, count(*) FROM articles
            WHERE story IN (SELECT value FROM json_each(:ids)) GROUP BY story
        """
        return by_count(dict(self._select(query, Period(), ids=to_list(story_ids))))

    def stories(self, story_ids: Collection[str]) -> dict[str, StoryCounts]:
        totals = """
            SELECT story, count(*), sum(is_duplicate), min(time), max(time) FROM articles
            WHERE story IN (SELECT value FROM json_each(?)) GROUP BY story
        """
        first = "SELECT id FROM articles WHERE story = ? ORDER BY time, revision LIMIT 1"
        latest = f"""
            SELECT id FROM articles WHERE story = ?
            ORDER BY iif(novelty >= {DEVELOPMENT}, revision, -1) DESC, time, revision LIMIT 1
        """
        sources = f"""
            SELECT source, count(*) FROM articles WHERE story = ? AND source IS NOT NULL
            GROUP BY source ORDER BY count(*) DESC, source LIMIT {MOST_SOURCES}
        """
        with self._database.reading() as connection:
            return {
                story: StoryCounts(
                    id=story,
                    first_article=connection.execute(first, [story]).fetchone()[0],
                    latest_development=connection.execute(latest, [story]).fetchone()[0],
                    articles=articles,
                    duplicates=duplicates,
                    sources=list(merge_outlets(dict(connection.execute(sources, [story])))),
                    first_seen=from_millis(start),
                    last_seen=from_millis(end),
                )
                for story, articles, duplicates, start, end in connection.execute(
                    totals, [to_list(story_ids)]
                )
            }

    def _is_long(self, period: Period) -> bool:
        """Whether passing over all rows, in the order wanted, is quicker than sorting the period's."""
        query = f"""
            SELECT count(*) * {_SORTING_COST} > (SELECT count(*) FROM articles)
            FROM articles WHERE {IN_PERIOD}
        """
        return self._select(query, period)[0][0]

    def _articles_by_story(self, period: Period) -> str:
        index = "articles_by_story" if self._is_long(period) else "articles_by_time"
        return f"articles INDEXED BY {index} WHERE {IN_PERIOD}"

    def _select(self, query: str, period: Period, **parameters: object) -> list[Any]:
        with self._database.reading() as connection:
            return connection.execute(query, {**parameters, **bounds(period)}).fetchall()


def _rows_of(entity_id: str | None) -> str:
    """The period's articles, or the entity's appearances in it. Both have a time and a story."""
    return f"appearances WHERE id = :id AND {IN_PERIOD}" if entity_id else f"articles WHERE {IN_PERIOD}"
