"""Stories, with their outlets and times."""

from collections.abc import Sequence
from datetime import datetime

from pydantic import BaseModel, Field

from schemas.stored import StoredArticle
from streamer.stores.base import Store
from streamer.stores.counts import Period, StoryOrder


class EntityLabel(BaseModel):
    """An entity."""

    id: str
    name: str
    type: str


class Story(BaseModel):
    """The articles on one event."""

    id: str
    title: str = Field(description="Of its latest development.")
    latest_development: str = Field(description="That article's id. Until there is one, the first's.")
    first_article: str = Field(description="The id of its first article.")
    entities: list[EntityLabel] = Field(description="That article's main entities.")
    articles: int
    articles_in_period: int | None = Field(None, description="Of those, how many the request asked for.")
    duplicates: int = Field(description="How many of its articles are copies.")
    sources: list[str] = Field(description="Its outlets, the busiest first.")
    first_seen: datetime
    last_seen: datetime


def find_stories(
    store: Store, period: Period, *, entity_id: str | None = None, order: StoryOrder = "size", limit: int = 20
) -> list[Story]:
    """Stories with an article in the period, by the number of such articles or the time of the latest."""
    counts = store.counts.story_ids(period, entity_id=entity_id, order=order, limit=limit)
    return [
        s.model_copy(update={"articles_in_period": counts[s.id]}) for s in get_stories(store, list(counts))
    ]


def get_stories(store: Store, ids: Sequence[str]) -> list[Story]:
    """Those that exist, in the order given."""
    found = store.counts.stories(ids)
    articles = store.get(
        {id for each in found.values() for id in (each.first_article, each.latest_development)}
    )
    return [
        Story(
            **found[id]._asdict(),
            title=_title(articles.get(found[id].latest_development, first)),
            entities=[EntityLabel(id=e.id, name=e.name, type=e.type) for e in first.entities if e.main],
        )
        for id in ids
        if id in found and (first := articles.get(found[id].first_article))
    ]


def _title(article: StoredArticle) -> str:
    return article.title or " ".join(article.text[:100].split())
