"""Hits and stored articles as flat rows, with the same columns."""

from collections.abc import Iterator

from schemas.ranked import LINK_KINDS
from schemas.stored import StoredArticle
from streamer.spreadsheet import Row
from streamer.stores.appearances import appearances
from streamer.stores.search import Hit

HIT_COLUMNS = (
    *("time", "source", "title", "name", "type", "salience", "rank", "main", "sentence"),
    *("url", "id", "entity_id", "story", "duplicate_of"),
    *("tone", "events", *LINK_KINDS),
)


def hit_row(hit: Hit) -> Row:
    return {**hit.links, **dict(hit)}


def article_rows(article: StoredArticle) -> Iterator[Row]:
    """One for each entity. An article with none still has a row."""
    about = {**dict(article), "time": article.time}
    for found in appearances(article, article.entities):
        yield {**found.links, **dict(found), **about, "entity_id": found.id}
    if not article.entities:
        yield about
