"""Digests in SQL."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from schemas.stored import DEVELOPMENT
from streamer.stores.counts import Period, by_count
from streamer.stores.digests import CLEAR_TONES, Digest, Digests, Group, Headline, Known, Report
from streamer.stores.sqlite.database import IN_PERIOD, IS_MAIN, Database, bounds, from_millis, to_list

_TONES = ("bad", "neutral", "good")
_ROWS = f"appearances AS found WHERE id IN (SELECT value FROM json_each(:ids)) AND {IN_PERIOD}"
# A lone entity has one row an article, and its counts are much quicker without `DISTINCT`.
_TOTALS = f"""
    SELECT count({{distinct}} article), count(DISTINCT story), avg(salience), avg(tone),
        '[' || group_concat(events) || ']',
        {", ".join(f"count({{distinct}} article) FILTER (WHERE tone_label = '{tone}')" for tone in _TONES)}
    FROM {_ROWS}
"""
_EVENTS = f"""
    SELECT value, count(DISTINCT article)
    FROM (SELECT article, events FROM {_ROWS} AND events IS NOT NULL), json_each(events) GROUP BY value
"""
_IS_DEVELOPMENT = f"articles.novelty >= {DEVELOPMENT}"
_REPORTS = f"""
    SELECT articles.id, found.id, found.story, found.time,
        main, {_IS_DEVELOPMENT}, prominent, tone_label, events
    FROM appearances AS found CROSS JOIN articles ON articles.number = found.article
    WHERE found.number IN (SELECT number FROM {_ROWS} AND {{}} LIMIT :limit)
"""
_KINDS_OF_REPORT = (
    f"{IS_MAIN} ORDER BY time DESC",
    *(f"tone_label = '{tone}' ORDER BY salience DESC, time DESC" for tone in CLEAR_TONES),
)
# The index gives one entity's rows newest first, so the first that passes ends the search.
_LATEST = """
    SELECT found.main, found.time, found.article, found.id
    FROM appearances AS found CROSS JOIN articles ON articles.number = found.article
    WHERE found.id = :id AND found.time >= :since AND found.time < :until AND {}
    ORDER BY found.time DESC LIMIT 1
"""
_PREFERENCES = (f"{IS_MAIN} AND {_IS_DEVELOPMENT}", IS_MAIN, _IS_DEVELOPMENT, "TRUE")
_TITLE = """
    SELECT id, json_extract(json, '$.title') FROM articles JOIN documents ON article = number WHERE number = ?
"""
_APPEARANCES_COMPARED = 1000


class SqliteDigests(Digests):
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, groups: Sequence[Group], periods: Sequence[Period]) -> list[list[Digest]]:
        ends = [bounds(period) for period in periods]
        with self._database.reading() as connection:
            return [[_digest(connection, group, both) for both in ends] for group in groups]

    def count(self, groups: Sequence[Group], period: Period) -> list[int]:
        with self._database.reading() as connection:
            return [_count(connection, group, period) for group in groups]

    def reports(self, groups: Sequence[Group], period: Period, *, limit: int) -> list[list[Report]]:
        with self._database.reading() as connection:
            return [list(_reports(connection, group, period, limit)) for group in groups]

    def headlines(self, groups: Sequence[Group], period: Period) -> list[Headline | None]:
        with self._database.reading() as connection:
            return [_headline(connection, group, period) for group in groups]

    def named(self, words: Sequence[str], *, limit: int, is_finished: bool = False) -> list[Known]:
        query = f"""
            WITH spellings AS (
                SELECT id, name, type, count(*) AS n FROM appearances WHERE number IN (
                    SELECT rowid FROM appearance_names WHERE appearance_names MATCH ?
                    ORDER BY rowid DESC LIMIT {_APPEARANCES_COMPARED}
                ) GROUP BY id, name
            )
            SELECT id, name, type, max(n) FROM spellings GROUP BY id ORDER BY sum(n) DESC, id LIMIT ?
        """
        wanted = " ".join(f'"{word}"' for word in words) + ("" if is_finished else "*")
        with self._database.reading() as connection:
            return [Known(*row[:3]) for row in connection.execute(query, [wanted, limit])]


def _distinct(group: Group) -> str:
    return "DISTINCT" if len(group) > 1 else ""


def _count(connection: sqlite3.Connection, group: Group, period: Period) -> int:
    query = f"SELECT count({_distinct(group)} article) FROM {_ROWS}"
    return connection.execute(query, {"ids": to_list(group), **bounds(period)}).fetchone()[0]


def _digest(connection: sqlite3.Connection, group: Group, ends: dict[str, int]) -> Digest:
    parameters = {"ids": to_list(group), **ends}
    totals = connection.execute(_TOTALS.format(distinct=_distinct(group)), parameters).fetchone()
    articles, stories, salience, tone, listed, *by_tone = totals
    tones = {label: count for label, count in zip(_TONES, by_tone, strict=True) if count}
    if listed and len(group) > 1:
        events = dict(connection.execute(_EVENTS, parameters))
    else:
        events = Counter(chain.from_iterable(json.loads(listed or "[]")))
    return Digest(articles, stories, salience, tone, by_count(tones), by_count(events))


def _reports(connection: sqlite3.Connection, group: Group, period: Period, limit: int) -> Iterator[Report]:
    parameters = {"ids": to_list(group), "limit": limit, **bounds(period)}
    for kind in _KINDS_OF_REPORT:
        for row in connection.execute(_REPORTS.format(kind), parameters):
            article_id, entity_id, story, time, is_main, is_development, is_prominent, tone, events = row
            flags = bool(is_main), bool(is_development), bool(is_prominent)
            yield Report(
                article_id, entity_id, story, from_millis(time), *flags, tone, json.loads(events or "[]")
            )


def _headline(connection: sqlite3.Connection, group: Group, period: Period) -> Headline | None:
    for preference in _PREFERENCES:
        query = _LATEST.format(preference)
        if rows := [row for id in group for row in connection.execute(query, {"id": id, **bounds(period)})]:
            is_main, time, number, entity_id = max(rows)
            article_id, title = connection.execute(_TITLE, [number]).fetchone()
            return Headline(article_id, entity_id, title, from_millis(time), bool(is_main))
    return None
