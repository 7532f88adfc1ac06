"""A search and what it finds."""

import textwrap
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Literal

from pydantic import BaseModel, Field

from pipeline.identity import Resolution
from pipeline.text.sentences import split_sentences
from schemas.errors import NewsrankError
from schemas.ranked import Entity, ToneLabel
from schemas.stored import StoredArticle
from streamer.stores.appearances import LONGEST_SENTENCE, appearances
from streamer.stores.figures import Period
from streamer.stores.words import split_words

DEEPEST_HIT = 10_000  # Elasticsearch's default limit on paging.
MOST_WORDS = 32
_SEARCHED_LENGTH = 20_000


@dataclass(frozen=True, kw_only=True)
class Search:
    """Finds articles: first those with a matching entity, best salience first; then, newest first, those
    that only hold all the words. `type`, `main_only`, `tone` and `event` are about entities, so they leave
    the latter out.

    `text` is what `resolve` takes, or words in a row from an unknown entity's name. With no text, the
    articles come newest first, each with its first entity that passes the filters.
    """

    text: str = ""
    by: Literal["both", "entity", "words"] = "both"
    order: Literal["salience", "time"] = "salience"  # Of the articles with a matching entity.
    type: str | None = None
    source: str | None = None
    story: str | None = None
    since: datetime | None = None
    until: datetime | None = None  # Exclusive.
    main_only: bool = False
    tone: ToneLabel | None = None
    event: str | None = None
    offset: int = 0
    limit: int = 20
    meant: Resolution | None = None  # What the text stands for. The store fills it in.

    def __post_init__(self) -> None:
        try:
            f"{self.text}{self.type}{self.source}{self.story}{self.event}".encode()
        except UnicodeEncodeError:
            raise NewsrankError("the search is not valid UTF-8") from None
        if self.offset + self.limit > DEEPEST_HIT:
            raise NewsrankError(
                f"a search reaches its first {DEEPEST_HIT:,} hits, not {self.offset + self.limit:,}: "
                "narrow it, or use `newsrank export`"
            )
        if len(self.words) > MOST_WORDS:
            raise NewsrankError(f"a search takes up to {MOST_WORDS} words, not {len(self.words):,}")
        if self.text.strip() and not self.words:
            raise NewsrankError(f"{self.text!r} has no letters or digits to search for")
        if self.by == "words" and (self.entity_kind or self.asks_for_news or not self.words):
            raise NewsrankError(
                "a search by words needs some words, and can't filter by type, main, tone or event"
            )
        if self.since and self.until and self.since >= self.until:
            raise NewsrankError(f"since ({self.since}) must be before until ({self.until})")

    @cached_property
    def words(self) -> list[str]:
        return split_words(self.text)

    @cached_property
    def entity_ids(self) -> list[str]:
        """So that "U.S." also finds an article that only says "America"."""
        return sorted({self.text.strip(), *(self.meant.ids if self.meant else ())})

    @cached_property
    def name_words(self) -> list[str]:
        """The words to look for in entities' names. Barclays is known, so it isn't the Barclays Center."""
        if self.meant and self.meant.is_known:
            return []
        return split_words(self.meant.name) or self.words if self.meant else self.words

    @property
    def period(self) -> Period:
        return Period(self.since, self.until)

    @property
    def asks_for_news(self) -> bool:
        """Whether it keeps only entities with some tone or event."""
        return bool(self.tone or self.event)

    @property
    def is_by_salience(self) -> bool:
        return self.order == "salience" and bool(self.words)

    @property
    def finds_entities(self) -> bool:
        return self.by != "words" and (bool(self.words) or self.asks_for_news)

    @property
    def finds_articles(self) -> bool:
        """Whether articles are found in their own right, and not only through an entity's name."""
        if self.asks_for_news:
            return False
        return not self.words or (self.by != "entity" and not self.entity_kind)

    @property
    def entity_kind(self) -> str:
        """The filters on entities as one of `entity_kinds`, or empty."""
        return _kind(self.type, main=self.main_only)


@dataclass(frozen=True)
class Matches:
    """A page of matches as a store finds them: each article's id with its matching entity's, if any."""

    total: int
    page: list[tuple[str, str | None]]


class Hit(BaseModel):
    """An article that a search found."""

    id: str
    title: str
    url: str | None
    source: str | None
    time: datetime
    story: str
    duplicate_of: str | None
    entity_id: str | None = Field(None, description="The matching entity. Null where only the words match.")
    name: str | None = None
    type: str | None = None
    rank: int | None = None
    salience: float = 0
    main: bool = False
    tone: float | None = Field(None, description="From -1, bad news for the entity, to 1.")
    events: list[str] = Field(default=[], description="What the article reports of the entity.")
    links: dict[str, str] = Field(
        default={}, description="The entity's ticker, Wikipedia title and the like."
    )
    sentence: str = Field("", description="The one that best shows the entity, or else the words.")


class Hits(BaseModel):
    total: int
    hits: list[Hit]


def entity_kinds(article: StoredArticle) -> list[str]:
    """The filters that some entity of the article passes: `place`, `main place`, `main`."""
    distinct = {(entity.type, entity.main): entity for entity in article.entities}.values()
    return sorted({kind for entity in distinct for kind in _kinds(entity)} - {""})


def _kinds(entity: Entity) -> set[str]:
    return {_kind(type, main=main) for type in (None, entity.type) for main in (False, entity.main)}


def _kind(type: str | None, *, main: bool) -> str:
    return f"{'main' * main} {type or ''}".strip()


def describe_hit(article: StoredArticle, entity_id: str | None, search: Search) -> Hit:
    matching = [
        e
        for e in article.entities
        if (e.id == entity_id if search.finds_entities else search.entity_kind in _kinds(e))
    ]
    about = article.model_dump(include={"id", "title", "url", "source", "story", "duplicate_of"})
    for found in appearances(article, matching[:1]):
        about |= found.model_dump(include=Hit.model_fields.keys() - about.keys() - {"time"})
        about["entity_id"] = found.id
    if search.words and not matching:
        about["sentence"] = _sentence_with(set(search.words), article.text[:_SEARCHED_LENGTH])
    return Hit(**about, time=article.time)


def _sentence_with(words: set[str], text: str) -> str:
    """The first sentence with the most of the words, or nothing if none has any."""
    sentences = ["", *(text[start:end] for start, end in split_sentences(text))]
    best = max(sentences, key=lambda sentence: len(words.intersection(split_words(sentence))))
    return textwrap.shorten(best, LONGEST_SENTENCE, placeholder="…")
