"""A search in SQL."""

import sqlite3
from collections.abc import Iterable
from typing import Any

from streamer.stores.query import Term
from streamer.stores.search import Matches, Search
from streamer.stores.sqlite.database import IN_PERIOD, bounds, to_list
from streamer.stores.words import has_phrase

# Beside min(), SQLite takes the other columns from the row that has the least rank.
_BEST_MATCHING_ENTITIES = """
    SELECT article, number AS appearance, salience, {is_other} AS is_other, min(rank + 1e9 * ({is_other}))
    FROM appearances INDEXED BY appearances_for_search
    WHERE {conditions} GROUP BY article
"""
_WITH_THE_ID = (
    f"SELECT number FROM appearances WHERE id IN (SELECT value FROM json_each(:ids)) AND {IN_PERIOD}"
)
_WITH_THE_NAME = "SELECT rowid FROM appearance_names WHERE appearance_names MATCH :names"
_WITH_THE_RELATION = f"{_WITH_THE_ID} AND relations IS NOT NULL AND instr(relations, json_quote(:relation))"
_HAS_PHRASE = """(
    SELECT has_phrase(json_extract(json, '$.title'), json_extract(json, '$.text'), {})
    FROM documents WHERE documents.article = article_words.rowid
)"""


def match(connection: sqlite3.Connection, search: Search) -> Matches:
    connection.create_function("has_phrase", 3, _has_phrase, deterministic=True)
    query, parameters = search.query, _parameters(search)
    with_words = _holding_any([each.terms for each in query.alternatives], parameters)
    filters = {
        "source = :source COLLATE NOCASE": search.source,
        "story = :story": search.story,
        "time >= :since": search.since,
        "time < :until": search.until,
        f"number IN (SELECT article FROM appearances WHERE id = :beside AND {IN_PERIOD})": search.beside,
        f"NOT {_holding_any([[term] for term in query.excluded], parameters)}": query.excluded,
        with_words: search.words and search.among is not None,
    }
    named = f"{_WITH_THE_ID} UNION ALL {_WITH_THE_NAME}" if search.names else _WITH_THE_ID
    on_entities = {
        f"number IN ({_WITH_THE_RELATION if search.relation else named})": search.names_entities,
        "type = :type": search.type,
        "main": search.main_only,
        "tone_label = :tone": search.tone,
        "instr(events, json_quote(:event))": search.event,
    }
    kinds = []
    if search.finds_entities:
        kinds.append(
            "SELECT number, appearance, is_other, salience, time, key "
            f"FROM named CROSS JOIN articles ON number = article WHERE {_all(filters)}"
        )
    if search.finds_articles:
        others = {
            with_words: search.words,
            "number NOT IN (SELECT article FROM named)": search.finds_entities,
            "instr(entity_kinds, json_quote(:kind))": search.entity_kind,
        }
        kinds.append(f"SELECT number, NULL, 2, NULL, time, key FROM articles WHERE {_all(filters | others)}")
    is_other = f"number NOT IN ({_WITH_THE_ID})" if search.names and search.is_by_salience else "0"
    order = "kind, salience DESC" if search.is_by_salience else "kind"
    statement = f"""
        WITH named AS MATERIALIZED (
                {_BEST_MATCHING_ENTITIES.format(is_other=is_other, conditions=_all(on_entities))}
            ),
            found (article, appearance, kind, salience, time, key)
                AS MATERIALIZED ({" UNION ALL ".join(kinds)})
        SELECT count(*), NULL FROM found
        UNION ALL
        SELECT (SELECT id FROM articles WHERE number = page.article),
            (SELECT id FROM appearances WHERE number = page.appearance)
        FROM (SELECT * FROM found ORDER BY {order}, time DESC, key LIMIT :limit OFFSET :offset) AS page
    """
    (total, _), *page = connection.execute(statement, parameters)
    return Matches(total, page)


def _all(conditions: dict[str, Any]) -> str:
    """Of the conditions, those whose value is given."""
    return " AND ".join(["TRUE", *(condition for condition, given in conditions.items() if given)])


def _holding_any(groups: Iterable[Iterable[Term]], parameters: dict[str, Any]) -> str:
    """That an article has all the terms of some group. The index has no positions, so phrases are read."""

    def bind(value: str) -> str:
        parameters[name := f"value{len(parameters)}"] = value
        return f":{name}"

    selects = []
    for terms in groups:
        words = " AND ".join(f"({_any_of(forms)})" for term in terms for forms in term.forms)
        phrases = [_HAS_PHRASE.format(bind(term.text)) for term in terms if term.is_phrase]
        conditions = " AND ".join([f"article_words MATCH {bind(words)}", *phrases])
        selects.append(f"SELECT rowid FROM article_words WHERE {conditions}")
    return f"number IN ({' UNION ALL '.join(selects)})"


def _any_of(phrases: Iterable[str]) -> str:
    """A word holds only letters and digits, so within quotes it can't be read as FTS5 syntax."""
    return " OR ".join(f'"{phrase}"' for phrase in phrases)


def _has_phrase(title: str, text: str, phrase: str) -> bool:
    return has_phrase(title, phrase) or has_phrase(text, phrase)


def _parameters(search: Search) -> dict[str, Any]:
    return {
        "ids": to_list(search.entity_ids),
        "names": _any_of(search.names),
        "beside": search.beside,
        "relation": search.relation,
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
