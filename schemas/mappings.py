"""The indices' mappings. They are flat, because Kibana Lens cannot chart nested fields.

An index gains the fields that it lacks when an indexer starts. So add fields, and change none: a
document without a field must mean what one with its default does.
"""

from typing import Any

from schemas.ranked import LINK_KINDS

INDEX_FORMAT = 2

# Lucene refuses a term over 32,766 bytes, and a character takes up to four.
_KEYWORD = {"type": "keyword", "ignore_above": 8191}
_TEXT = {"type": "text"}
_DATE = {"type": "date"}
_CARRIED = {"type": "keyword", "index": False, "doc_values": False, "ignore_above": 8191}
_CARRIED_OBJECT = {"type": "object", "enabled": False}
# newsrank splits and folds these words itself, so that a search finds the same in either store.
_NAME_WORDS = {"type": "text", "analyzer": "whitespace", "norms": False}
_BODY_WORDS = {**_NAME_WORDS, "index_options": "docs"}


def _mapping(**properties: dict[str, Any]) -> dict[str, Any]:
    return {"dynamic": "strict", "_meta": {"format": INDEX_FORMAT}, "properties": properties}


ARTICLES = _mapping(
    id=_KEYWORD,
    key=_KEYWORD,
    title={**_TEXT, "fields": {"keyword": _KEYWORD}},
    text=_TEXT,
    url=_KEYWORD,
    source=_KEYWORD,
    published=_DATE,
    received=_DATE,
    time=_DATE,
    schema_version={"type": "integer"},
    model=_KEYWORD,
    knowledge=_KEYWORD,
    meaning=_CARRIED,
    revision={"type": "long"},
    story=_KEYWORD,
    duplicate_of=_KEYWORD,
    novelty={"type": "float"},
    new_fact=_CARRIED_OBJECT,
    entity_ids=_KEYWORD,
    entity_names=_KEYWORD,
    entity_kinds=_KEYWORD,
    main_ids=_KEYWORD,
    main_names=_KEYWORD,
    tone={"type": "float"},
    tone_label=_KEYWORD,
    bad_news_for=_KEYWORD,
    good_news_for=_KEYWORD,
    events=_KEYWORD,
    tickers=_KEYWORD,
    countries=_KEYWORD,
    name_words=_NAME_WORDS,
    words=_BODY_WORDS,
    sentences=_CARRIED_OBJECT,
    entities=_CARRIED_OBJECT,
    relations=_CARRIED_OBJECT,
    # As doc values, so that a new indexer reads the sketches without unpacking whole articles.
    sketch={"type": "binary", "doc_values": True},
)

ENTITIES = _mapping(
    # Most pages group by it, so its values are numbered at each refresh and not while a reader waits.
    id={**_KEYWORD, "eager_global_ordinals": True},
    name=_KEYWORD,
    type=_KEYWORD,
    rank={"type": "integer"},
    salience={"type": "float"},
    main={"type": "boolean"},
    prominent={"type": "boolean"},
    is_development={"type": "boolean"},
    sentence=_CARRIED,
    other_main=_KEYWORD,
    tone={"type": "float"},
    tone_label=_KEYWORD,
    events=_KEYWORD,
    **dict.fromkeys(LINK_KINDS, _KEYWORD),
    # Format 1 called this `links`, and the documents that it wrote still do.
    relations=_KEYWORD,
    name_words=_NAME_WORDS,
    article_id=_KEYWORD,
    article_key=_KEYWORD,
    title=_KEYWORD,
    url=_CARRIED,
    source=_KEYWORD,
    time=_DATE,
    story=_KEYWORD,
)

DELETIONS = _mapping(id=_KEYWORD, revision={"type": "long"}, time=_DATE)

ALERTS = _mapping(
    schema_version={"type": "integer"},
    id=_KEYWORD,
    watched=_KEYWORD,
    entity_id=_KEYWORD,
    name=_KEYWORD,
    type=_KEYWORD,
    salience={"type": "float"},
    sentence=_TEXT,
    story=_KEYWORD,
    article_id=_KEYWORD,
    title=_KEYWORD,
    url=_KEYWORD,
    source=_KEYWORD,
    time=_DATE,
    raised=_DATE,
    revision={"type": "long"},
    reason=_KEYWORD,
    watchlist=_KEYWORD,
    tone={"type": "float"},
    events=_KEYWORD,
    corrected_by=_KEYWORD,
    delivery=_KEYWORD,
    # Whether `delivery` is `waiting`. Format 1 has only this.
    unsent={"type": "boolean"},
)

NOTES = _mapping(kind=_KEYWORD, name=_KEYWORD, version={"type": "long"}, content=_CARRIED)

MAPPINGS = {
    "articles": ARTICLES,
    "entities": ENTITIES,
    "deletions": DELETIONS,
    "alerts": ALERTS,
    "notes": NOTES,
}
