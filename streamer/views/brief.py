"""The digest of a period: for each holding, what happened. All of it is stored facts and quotes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from schemas.stored import StoredArticle
from streamer.stores.appearances import appearances, quote
from streamer.stores.base import Store
from streamer.stores.digests import CLEAR_TONES, Report
from streamer.stores.watchlists import Watchlist
from streamer.views.portfolio import Position, advised, positions_of
from streamer.views.timeline import ClosedPeriod

Kind = Literal["new", "development", "rehash"]

_ITEMS_A_HOLDING = 5
_REPORTS_OF_A_KIND = 20
_HOLDINGS_AT_ONCE = 50


class Item(BaseModel):
    """An article that is about a holding, or is clearly bad or good news for it."""

    kind: Kind = Field(description="A story's first article, a new fact in it, or more of the same.")
    article_id: str
    entity_id: str
    main: bool = Field(description="Whether the article is about it.")
    title: str
    url: str | None
    source: str | None
    time: datetime
    tone: float | None
    events: list[str]
    sentence: str


class Section(Position):
    items: list[Item] = Field(description="Up to five, of which passing mentions come last.")
    has_more: bool = Field(description="Whether others were left out for room.")


class Brief(BaseModel):
    watchlists: list[str]
    since: datetime
    until: datetime = Field(description="Not included.")
    attention: list[str] = Field(description="What may have kept news from it, such as a failing feed.")
    with_news: int = Field(description="How many holdings have news.")
    sections: list[Section] = Field(description="The holdings with news, bad news first.")
    mentioned: list[Position] = Field(description="Those that were only mentioned in passing.")
    quiet: list[Position]
    unmatched: list[Position] = Field(description="Those that no article has ever had.")


def brief(
    store: Store,
    lists: Sequence[Watchlist],
    span: ClosedPeriod,
    *,
    attention: Sequence[str] = (),
    part: slice = slice(None),
) -> Brief:
    """`part` chooses among the holdings with news, for each of which several articles are read. The others
    come with the last part."""
    positions = positions_of(store, lists, span)
    with_news = list(filter(_has_news, positions))
    is_last = part.stop is None or part.stop >= len(with_news)
    others = advised(store, [each for each in positions if not _has_news(each)]) if is_last else []
    return Brief(
        watchlists=[watchlist.name for watchlist in lists],
        since=span.since,
        until=span.until,
        attention=list(attention),
        with_news=len(with_news),
        sections=list(_sections(store, with_news[part], span)),
        mentioned=[position for position in others if position.news.articles],
        quiet=[position for position in others if position.ids and not position.news.articles],
        unmatched=[position for position in others if not position.ids],
    )


def _has_news(position: Position) -> bool:
    is_main = bool(position.latest and position.latest.is_main)
    return is_main or any(tone in position.news.tones for tone in CLEAR_TONES)


def _sections(store: Store, positions: Sequence[Position], span: ClosedPeriod) -> Iterator[Section]:
    for start in range(0, len(positions), _HOLDINGS_AT_ONCE):
        batch = positions[start : start + _HOLDINGS_AT_ONCE]
        found = store.digests.reports([each.ids for each in batch], span.period, limit=_REPORTS_OF_A_KIND)
        sizes = store.counts.story_sizes({report.story for reports in found for report in reports})
        chosen = [_choose(reports, sizes) for reports in found]
        articles = store.get({report.article_id for shown, _ in chosen for report in shown})
        stories = store.counts.stories({article.story for article in articles.values()})
        firsts = {story.first_article for story in stories.values()}
        for position, (shown, has_more) in zip(batch, chosen, strict=True):
            items = [
                item
                for report in shown
                if (article := articles.get(report.article_id))
                for item in _items(article, report.entity_id, is_first=article.id in firsts)
            ]
            yield Section(**dict(position), items=items, has_more=has_more)


def _choose(reports: Sequence[Report], story_sizes: Mapping[str, int]) -> tuple[list[Report], bool]:
    """Each development, and one article for each story that has none. Also says whether room ran out."""

    def importance(report: Report) -> tuple[object, ...]:
        is_aside = not report.is_development, not report.is_main, not report.is_prominent
        return *is_aside, -story_sizes.get(report.story, 1), -report.time.timestamp(), report.article_id

    by_article: dict[str, Report] = {}
    for report in sorted(reports, key=importance):
        by_article.setdefault(report.article_id, report)
    told: defaultdict[str, set[str]] = defaultdict(set)
    worth_a_line, n_listed = [], Counter[str]()
    for report in by_article.values():
        story, facts = report.story, {*report.events, *(["bad"] if report.tone == "bad" else [])}
        # A rehash gets a line if its story, its bad news or one of its events would otherwise be missing.
        if report.is_development or story not in told or not facts <= told[story]:
            worth_a_line.append((n_listed[story], report))
            n_listed[story] += 1
        told[story] |= facts
    # What is about it comes first, and of that the bad news. Each story has its turn before any has a second.
    worth_a_line.sort(key=lambda each: (not each[1].is_main, each[1].tone != "bad", each[0]))
    ordered = [report for _, report in worth_a_line]
    # Nothing crowds out the best of the bad news, or of the good.
    best = [next((report for report in ordered if report.tone == tone), None) for tone in CLEAR_TONES]
    shown = sorted(ordered, key=lambda report: report not in best)[:_ITEMS_A_HOLDING]
    return [report for report in ordered if report in shown], len(ordered) > len(shown)


def _items(article: StoredArticle, entity_id: str, *, is_first: bool) -> Iterator[Item]:
    """One, unless the article has just been revised and has lost the entity."""
    kind: Kind = "new" if is_first else "development" if article.is_development else "rehash"
    for found in appearances(article, [entity for entity in article.entities if entity.id == entity_id]):
        fields = found.model_dump(include=set(Item.model_fields))
        if article.new_fact and found.main:
            fields["sentence"] = quote(article, article.new_fact)
        yield Item(**fields, kind=kind, entity_id=entity_id)
