"""A search in SQL."""

import sqlite3
from typing import Any

from streamer.stores.search import Matches, Search
from streamer.stores.sqlite.database import bounds, to_list

# Beside min(), SQLite takes the other columns from the row that has the least rank.
_BEST_MATCHING_ENTITIES = """
    SELECT article, number AS appearance, salience, min(rank)
    FROM appearances INDEXED BY appearances_for_search
    WHERE {} GROUP BY article
"""
_WITH_THE_NAME = """number IN (
    SELECT rowid FROM appearance_names WHERE appearance_names MATCH :phrase
    UNION ALL SELECT number FROM appearances WHERE id IN (SELECT value FROM json_each(:ids))
)"""
_WITH_ALL_WORDS = "number IN (SELECT rowid FROM article_words WHERE article_words MATCH :all_words)"


def match(connection: sqlite3.Connection, search: Search) -> Matches:
    filters = {
        "source = :source COLLATE NOCASE": search.source,
        "story = :story": search.story,
        "time >= :since": search.since,
        "time < :until": search.until,
    }
    on_entities = {
        _WITH_THE_NAME: search.words,
        "type = :type": search.type,
        "main": search.main_only,
        "tone_label = :tone": search.tone,
        "instr(events, json_quote(:event))": search.event,
    }
    kinds = []
    if search.finds_entities:
        kinds.append(
            "SELECT number, appearance, salience, time, key "
            f"FROM named CROSS JOIN articles ON number = article WHERE {_all(filters)}"
        )
    if search.finds_articles:
        others = {
            _WITH_ALL_WORDS: search.words,
            "number NOT IN (SELECT article FROM named)": search.finds_entities,
            "instr(entity_kinds, json_quote(:kind))": search.entity_kind,
        }
        kinds.append(f"SELECT number, NULL, NULL, time, key FROM articles WHERE {_all(filters | others)}")
    order = "salience DESC" if search.is_by_salience else "appearance IS NULL"
    query = f"""
        WITH named AS MATERIALIZED ({_BEST_MATCHING_ENTITIES.format(_all(on_entities))}),
            found (article, appearance, salience, time, key) AS MATERIALIZED ({" UNION ALL ".join(kinds)})
        SELECT count(*), NULL FROM found
        UNION ALL
        SELECT (SELECT id FROM articles WHERE number = page.article),
            (SELECT id FROM appearances WHERE number = page.appearance)
        FROM (SELECT * FROM found ORDER BY {order}, time DESC, key LIMIT :limit OFFSET :offset) AS page
    """
    (total, _), *page = connection.execute(query, _parameters(search))
    return Matches(total, page)


def _all(conditions: dict[str, Any]) -> str:
    """Of the conditions, those whose value is given."""
    return " AND ".join(["TRUE", *(condition for condition, given in conditions.items() if given)])


def _parameters(search: Search) -> dict[str, Any]:
    # A word holds only letters and digits, so within quotes it can't be read as FTS5 syntax.
    return {
        "ids": to_list(search.entity_ids),
        "phrase": f'"{" ".join(search.name_words)}"',
        "all_words": " ".join(f'"{word}"' for word in search.words),
        "type": search.type,
        "tone": search.tone,
        "event": search.event,
        "kind": search.entity_kind,
        "source": search.source,
        "story": search.story,
        **bounds(search.period),
        "limit": search.limit,
        "offset": search.offset,
    }
