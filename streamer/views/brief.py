"""The digest of a period: for each holding, what happened. All of it is stored facts and quotes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from schemas.ranked import Entity, ToneLabel, tone_label
from schemas.stored import StoredArticle
from streamer.stores.appearances import appearances, quote
from streamer.stores.base import Store
from streamer.stores.search import Search
from streamer.stores.watchlists import Watchlist
from streamer.views.portfolio import Position, portfolio
from streamer.views.timeline import Span

Kind = Literal["new", "development", "rehash"]

_CLEAR: tuple[ToneLabel, ...] = ("bad", "good")
_ITEMS_A_HOLDING = 5
_ARTICLES_A_SEARCH = 30


class Item(BaseModel):
    """An article that is about a holding, or is clearly bad or good news for it."""

    kind: Kind = Field(description="A story's first article, a new fact in it, or more of the same.")
    article_id: str
    entity_id: str
    title: str
    url: str | None
    source: str | None
    time: datetime
    tone: float | None
    events: list[str]
    sentence: str


class Section(Position):
    items: list[Item] = Field(description="Up to five: bad news first, and then the larger stories.")
    has_more: bool = Field(description="Whether others were left out for room.")


class Brief(BaseModel):
    watchlists: list[str]
    since: datetime
    until: datetime = Field(description="Not included.")
    attention: list[str] = Field(description="What may have kept news from it, such as a failing feed.")
    sections: list[Section] = Field(description="The holdings with news, bad news first.")
    mentioned: list[Position] = Field(description="Those that were only mentioned in passing.")
    quiet: list[Position]
    unmatched: list[Position] = Field(description="Those that no article has ever had.")


class _Report(NamedTuple):
    kind: Kind
    article: StoredArticle
    entity: Entity
    story_size: int


def brief(store: Store, lists: Sequence[Watchlist], span: Span, *, attention: Sequence[str] = ()) -> Brief:
    positions = portfolio(store, lists, span).positions
    covered = [_section(store, position, span) for position in positions if position.news.articles]
    return Brief(
        watchlists=[watchlist.name for watchlist in lists],
        since=span.since,
        until=span.until,
        attention=list(attention),
        sections=[section for section in covered if section.items],
        mentioned=[section for section in covered if not section.items],
        quiet=[position for position in positions if position.ids and not position.news.articles],
        unmatched=[position for position in positions if not position.ids],
    )


def _section(store: Store, position: Position, span: Span) -> Section:
    """Each development, and one article for each story that has none."""
    reports = sorted(_reports(store, position, span), key=_importance)
    told: defaultdict[str, set[str]] = defaultdict(set)
    items, n_listed = [], Counter[str]()
    for report in reports:
        story, entity = report.article.story, report.entity
        facts = {*entity.events, *(["bad"] if tone_label(entity.tone) == "bad" else [])}
        # A rehash gets a line if its story, its bad news or one of its events would otherwise be missing.
        if report.kind != "rehash" or story not in told or not facts <= told[story]:
            items.append((tone_label(entity.tone), n_listed[story], report))
            n_listed[story] += 1
        told[story] |= facts
    # Each story has its turn before any has a second, and bad news doesn't crowd out the best of the good.
    items.sort(key=lambda item: (item[0] != "bad", item[1]))
    shown, rest = items[:_ITEMS_A_HOLDING], items[_ITEMS_A_HOLDING:]
    if all(tone != "good" for tone, _, _ in shown):
        shown[-1:] = [item for item in rest if item[0] == "good"][:1] or shown[-1:]
    return Section(**dict(position), items=[_item(report) for _, _, report in shown], has_more=bool(rest))


def _reports(store: Store, position: Position, span: Span) -> Iterator[_Report]:
    every = Search(among=tuple(position.ids), since=span.since, until=span.until, limit=_ARTICLES_A_SEARCH)
    searches = [replace(every, main_only=True, order="time")]
    searches += [replace(every, tone=tone) for tone in _CLEAR if tone in position.news.tones]
    articles = store.get({id for search in searches for id in store.find_ids(search)}).values()
    stories = store.figures.stories({article.story for article in articles})
    for article in articles:
        story = stories.get(article.story)
        is_first = story and story.first_article == article.id
        kind: Kind = "new" if is_first else "development" if article.is_development else "rehash"
        for entity in article.entities:
            if entity.id in position.ids and (entity.main or tone_label(entity.tone) in _CLEAR):
                yield _Report(kind, article, entity, story.articles if story else 1)
                break


def _importance(report: _Report) -> tuple[object, ...]:
    kind, article, entity, story_size = report
    is_aside = kind == "rehash", bool(article.duplicate_of), not entity.main
    return *is_aside, -story_size, -article.time.timestamp(), article.id


def _item(report: _Report) -> Item:
    kind, article, entity, _ = report
    (found,) = appearances(article, [entity])
    fields = found.model_dump(include=set(Item.model_fields))
    if article.new_fact and entity.main:
        fields["sentence"] = quote(article, article.new_fact)
    return Item(**fields, kind=kind, entity_id=entity.id)
