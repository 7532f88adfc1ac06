"""How each watched name has fared in a period."""

from collections.abc import Sequence
from datetime import datetime
from typing import Self

from pydantic import BaseModel, Field

from streamer.stores.base import Store
from streamer.stores.digests import Digest
from streamer.stores.watchlists import Watchlist
from streamer.views.holdings import Holding, holdings
from streamer.views.stories import EntityLabel
from streamer.views.suggestions import near_each
from streamer.views.timeline import ClosedPeriod

_MOST_ADVISED = 10


class News(BaseModel):
    """What was written of a holding in some time."""

    articles: int = Field(description="All that mention it, copies included.")
    stories: int
    salience: float | None = Field(description="The mean over the articles.")
    tone: float | None = Field(description="The mean over the articles that give it one.")
    tones: dict[str, int] = Field(description="How many articles are `bad`, `neutral` and `good` news.")
    events: dict[str, int] = Field(description="How many articles report each type of event of it.")

    @classmethod
    def of(cls, digest: Digest) -> Self:
        means = {"salience": digest.salience, "tone": digest.tone}
        return cls(**digest._asdict() | {name: mean and round(mean, 3) for name, mean in means.items()})


class Latest(BaseModel):
    """A holding's latest development or, failing that, its latest article."""

    article_id: str
    entity_id: str
    title: str
    time: datetime
    is_main: bool = Field(description="Whether the article is about it.")


class Position(Holding):
    news: News
    articles_before: int = Field(description="In the period of the same length just before.")
    latest: Latest | None
    near: list[EntityLabel] = Field([], description="Perhaps meant, for the first ten that never matched.")


class Portfolio(BaseModel):
    since: datetime
    until: datetime = Field(description="Not included.")
    positions: list[Position] = Field(description="Bad news first. Last are the names that never matched.")


def portfolio(store: Store, lists: Sequence[Watchlist], span: ClosedPeriod) -> Portfolio:
    return Portfolio(**span._asdict(), positions=advised(store, positions_of(store, lists, span)))


def positions_of(store: Store, lists: Sequence[Watchlist], span: ClosedPeriod) -> list[Position]:
    """Bad news first."""
    held = holdings(store, lists)
    groups = [holding.ids for holding in held]
    digests = store.digests.of(groups, [span.period])
    counts_before = store.digests.count(groups, span.before.period)
    headlines = store.digests.headlines(groups, span.period)
    positions = [
        Position(
            **dict(holding),
            news=News.of(now),
            articles_before=before,
            latest=Latest(**headline._asdict()) if headline else None,
        )
        for holding, (now,), before, headline in zip(held, digests, counts_before, headlines, strict=True)
    ]
    return sorted(positions, key=_urgency)


def advised(store: Store, positions: Sequence[Position]) -> list[Position]:
    """The same, with near names for those that never matched."""
    near = near_each(store, [position.watched for position in positions if not position.ids][:_MOST_ADVISED])
    return [
        each if each.ids else each.model_copy(update={"near": near.get(each.watched, [])})
        for each in positions
    ]


def _urgency(position: Position) -> tuple[float, int, bool, str]:
    """Bad articles times their share, so that five of five come before thirty of a country's five hundred."""
    news = position.news
    badness = news.tones.get("bad", 0) ** 2 / max(1, news.articles)
    return -badness, -news.articles, not position.ids, position.name.casefold()
