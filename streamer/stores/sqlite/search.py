"""A search in SQL."""

import sqlite3
from collections.abc import Iterable
from typing import Any

from schemas.stored import DEVELOPMENT
from streamer.stores.query import Term
from streamer.stores.search import Matches, Search
from streamer.stores.sqlite.database import IN_PERIOD, IS_MAIN, bounds, to_list
from streamer.stores.words import has_phrase

_WITH_THE_ID = f"appearances WHERE id IN (SELECT value FROM json_each(:ids)) AND {IN_PERIOD}"
# The index by entity has all that a plain search needs. A common entity's rows lie all over the table.
_BY_ID = f"SELECT number, article, salience, time, tone_label, events, 0 AS kind FROM {_WITH_THE_ID}"
_BY_RELATION = f"""{_BY_ID} AND number IN (
    SELECT number FROM {_WITH_THE_ID} AND relations IS NOT NULL AND instr(relations, json_quote(:relation))
)"""
_ANY = """
    SELECT found.number, article, salience, articles.time, tone_label, events, {kind} AS kind
    FROM appearances AS found INDEXED BY appearances_for_search
        CROSS JOIN articles ON articles.number = article
    WHERE articles.time >= :since AND articles.time < :until
"""
_BY_NAME_ALONE = f"""{_ANY} AND found.number IN (
    SELECT rowid FROM appearance_names
    WHERE appearance_names MATCH :names AND +rowid NOT IN (SELECT number FROM {_WITH_THE_ID})
)"""
_IS_OF_TYPE = """EXISTS (
    SELECT 1 FROM appearances INDEXED BY appearances_for_search WHERE number = found.number AND type = :type
)"""
_HAS_PHRASE = """(
    SELECT has_phrase(json_extract(json, '$.title'), json_extract(json, '$.text'), {})
    FROM documents WHERE documents.article = article_words.rowid
)"""


def match(connection: sqlite3.Connection, search: Search) -> Matches:
    connection.create_function("has_phrase", 3, _has_phrase, deterministic=True)
    query, parameters = search.query, _parameters(search)
    with_words = _holding_any([each.terms for each in query.alternatives], parameters)
    unwanted = _holding_any([[term] for term in query.excluded], parameters)
    # Conditions on an article's number, and on its row.
    on_numbers = {
        f"IN (SELECT article FROM appearances WHERE id = :beside AND {IN_PERIOD})": search.beside,
        f"NOT IN ({unwanted})": query.excluded,
        f"IN ({with_words})": search.words and search.among is not None,
    }
    on_articles = {
        "source = :source COLLATE NOCASE": search.source,
        "story = :story": search.story,
        f"(novelty IS NULL OR novelty >= {DEVELOPMENT})": search.new_only,
    }
    tables, kinds = [], []
    if search.finds_entities:
        tables.append(f"named AS ({_best_entities(search, on_numbers, on_articles)})")
        kinds.append("SELECT article, appearance, kind, salience, time FROM named")
    if search.finds_articles:
        on_numbers[f"IN ({with_words})"] = search.words
        on_numbers["NOT IN (SELECT article FROM named)"] = search.finds_entities
        conditions = on_articles | {
            **{f"number {condition}": given for condition, given in on_numbers.items()},
            "time >= :since": search.since,
            "time < :until": search.until,
            "instr(entity_kinds, json_quote(:kind))": search.entity_kind,
        }
        kinds.append(f"SELECT number, NULL, 2, 0, time FROM articles WHERE {_all(conditions)}")
    found = " UNION ALL ".join(kinds)
    tables.append(f"found (article, appearance, kind, salience, time) AS MATERIALIZED ({found})")
    order = "-kind, salience, time" if search.is_by_salience else "-kind, time"
    downwards = ", ".join(f"{term} DESC" for term in order.split(", "))
    # Keys settle ties, and are looked up only for the rows that are level with the page's last, or before it.
    statement = f"""
        WITH {", ".join(tables)},
            reached AS MATERIALIZED (SELECT * FROM found ORDER BY {downwards} LIMIT :limit + :offset)
        SELECT count(*), NULL FROM found
        UNION ALL
        SELECT (SELECT id FROM articles WHERE number = page.article),
            (SELECT id FROM appearances WHERE number = page.appearance)
        FROM (
            SELECT * FROM found WHERE ({order}) >= (SELECT {order} FROM reached ORDER BY {order} LIMIT 1)
            ORDER BY {downwards}, (SELECT key FROM articles WHERE number = article)
            LIMIT :limit OFFSET :offset
        ) AS page
    """
    (total, _), *page = connection.execute(statement, parameters)
    return Matches(total, page)


def _best_entities(search: Search, on_numbers: dict[str, Any], on_articles: dict[str, Any]) -> str:
    """Each article's first matching entity. One that only has the words in its name is of a later `kind`."""
    if search.relation:
        rows = _BY_RELATION
    elif search.names:
        rows = f"{_BY_ID} UNION ALL {_BY_NAME_ALONE.format(kind=int(search.is_by_salience))}"
    else:
        rows = _BY_ID if search.names_entities else _ANY.format(kind=0)
    of_article = f"EXISTS (SELECT 1 FROM articles WHERE number = found.article AND {_all(on_articles)})"
    conditions = {
        "tone_label = :tone": search.tone,
        "instr(events, json_quote(:event))": search.event,
        **{f"+article {condition}": given for condition, given in on_numbers.items()},
        IS_MAIN: search.main_only,
        _IS_OF_TYPE: search.type,
        of_article: any(on_articles.values()),
    }
    passing = f"FROM ({rows}) AS found WHERE {_all(conditions)}"
    columns = "article, number AS appearance, kind, salience, time"
    if search.is_for_one_entity:
        return f"SELECT {columns} {passing}"
    # An article's rows are numbered by rank. Beside min(), SQLite takes the other columns from the least.
    return f"SELECT {columns}, min(number + (kind << 48)) {passing} GROUP BY article"


def _all(conditions: dict[str, Any]) -> str:
    """Of the conditions, those whose value is given."""
    return " AND ".join(["TRUE", *(condition for condition, given in conditions.items() if given)])


def _holding_any(groups: Iterable[Iterable[Term]], parameters: dict[str, Any]) -> str:
    """The articles that have all the terms of some group. The index has no positions, so phrases are read."""

    def bind(value: str) -> str:
        parameters[name := f"value{len(parameters)}"] = value
        return f":{name}"

    selects = []
    for terms in groups:
        words = " AND ".join(f"({_any_of(forms)})" for term in terms for forms in term.forms)
        phrases = [_HAS_PHRASE.format(bind(term.text)) for term in terms if term.is_phrase]
        conditions = " AND ".join([f"article_words MATCH {bind(words)}", *phrases])
        selects.append(f"SELECT rowid FROM article_words WHERE {conditions}")
    return " UNION ALL ".join(selects)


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
