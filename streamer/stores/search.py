"""A search and what it finds."""

import textwrap
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Literal

from pydantic import BaseModel, Field

from schemas.errors import NewsrankError
from schemas.ranked import Entity, ToneLabel
from schemas.stored import StoredArticle
from streamer.stores.appearances import LONGEST_SENTENCE, appearances, evidence
from streamer.stores.counts import Period
from streamer.stores.query import Query, parse
from streamer.stores.words import search_words

DEEPEST_HIT = 10_000  # Elasticsearch's default limit on paging.
MOST_WORDS = 32
_SEARCHED_LENGTH = 20_000


@dataclass(frozen=True, kw_only=True)
class Search:
    """Finds articles: first those with a matching entity, best salience first; then, newest first, those
    that only hold all the words. `type`, `main_only`, `tone` and `event` are about entities, so they leave
    the latter out.

    `text` is a `Query`. Each alternative is what `resolve` takes, or words in a row from an unknown entity's
    name. With no text, the articles come newest first, each with its first entity that passes the filters.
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
    new_only: bool = False  # Without rehashes and copies. Those of 0.1.0 weren't told apart, and stay.
    tone: ToneLabel | None = None
    event: str | None = None
    among: tuple[str, ...] | None = None  # The matching entity's ids. The text then stands for words.
    beside: str | None = None  # The id of an entity that the article must have too.
    relation: str | None = None  # One that the entity must have, as `rows.project` spells it.
    offset: int = 0
    limit: int = 20
    meant: Query | None = None  # What the text stands for. The store fills it in.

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
        n_words = len(self.words) + sum(len(term.words) for term in self.query.excluded)
        if n_words > MOST_WORDS:
            raise NewsrankError(f"a search takes up to {MOST_WORDS} words, not {n_words:,}")
        if self.relation and not (self.names_entities and self.relation.count(" ") > 1):
            raise NewsrankError(
                "a relation is spelled like `head leads organization:acme`, and needs an entity"
            )
        if self.text.strip() and not n_words:
            raise NewsrankError(f"{self.text!r} has no letters or digits to search for")
        if self.by == "words" and (self.entity_kind or self.needs_entity or not self.words):
            raise NewsrankError(
                "a search by words needs some words, and can't filter by entity, type, main, tone or event"
            )
        if self.since and self.until and self.since >= self.until:
            raise NewsrankError(f"since ({self.since}) must be before until ({self.until})")

    @cached_property
    def query(self) -> Query:
        return self.meant or parse(self.text)

    @cached_property
    def words(self) -> list[str]:
        return [word for term in self.query.terms for word in term.words]

    @property
    def entity_ids(self) -> list[str]:
        return self.query.entity_ids if self.among is None else list(self.among)

    @cached_property
    def names(self) -> list[str]:
        """An entity also matches by having any of these, as words in a row, in a name."""
        return self.query.names if self.among is None else []

    @property
    def period(self) -> Period:
        return Period(self.since, self.until)

    @property
    def names_entities(self) -> bool:
        return bool(self.words) or self.among is not None

    @property
    def is_for_one_entity(self) -> bool:
        """If so, no article matches twice."""
        return self.names_entities and len(self.entity_ids) == 1 and not self.names

    @property
    def needs_entity(self) -> bool:
        """Whether it keeps only certain entities, or those with some tone or event."""
        return bool(self.tone or self.event) or self.among is not None

    @property
    def is_by_salience(self) -> bool:
        return self.order == "salience" and self.names_entities

    @property
    def finds_entities(self) -> bool:
        return self.by != "words" and (bool(self.words) or self.needs_entity)

    @property
    def finds_articles(self) -> bool:
        """Whether articles are found in their own right, and not only through an entity's name."""
        if self.needs_entity:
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
    marks: list[str] = Field(default=[], description="The mentions or the words that match in `sentence`.")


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
    matching = matching[:1] if search.finds_entities else []
    wanted = search.query.forms if search.among is not None or not matching else set()
    shown = [*matching, *(each for each in article.entities if each.id == search.beside)]
    names = {m.text for entity in shown for m in entity.mentions if m.kind != "pronoun"}
    if search.relation and matching:
        _, type, other = search.relation.split(" ", 2)
        about["sentence"] = evidence(article, type, {matching[0].id, other}) or about["sentence"]
        names |= {m.text for e in article.entities if e.id == other for m in e.mentions if m.kind == "name"}
    elif wanted or search.beside:
        groups = [{" ".join(search_words(m.text)) for m in e.mentions if m.kind == "name"} for e in shown]
        groups += [set(forms) for term in search.query.terms for forms in term.forms] if wanted else []
        about["sentence"] = _sentence_with(groups, article) or about.get("sentence", "")
    folded = _folded(about.get("sentence", ""))
    marks = [each for each in names | wanted if _folded(each).strip() and _folded(each) in folded]
    return Hit(**about, time=article.time, marks=sorted(marks))


def _folded(text: str) -> str:
    return f" {' '.join(search_words(text))} "


def _sentence_with(groups: list[set[str]], article: StoredArticle) -> str:
    """The first sentence that has something from most of the groups, or nothing if none has any."""

    def count(sentence: str) -> int:
        folded = _folded(sentence)
        return sum(any(words and f" {words} " in folded for words in group) for group in groups)

    sentences = (article.text[start:end] for start, end in article.sentences_before(_SEARCHED_LENGTH))
    best = max(["", *sentences], key=count)
    return textwrap.shorten(best, LONGEST_SENTENCE, placeholder="…")
