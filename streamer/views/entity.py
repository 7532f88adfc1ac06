"""All about one entity."""

from datetime import datetime, timedelta
from itertools import pairwise
from typing import Literal

from pydantic import BaseModel, Field

from schemas.stored import StoredArticle
from streamer.moments import start_of_step
from streamer.stores.appearances import quote
from streamer.stores.base import Store
from streamer.stores.figures import Period
from streamer.stores.search import Search
from streamer.views.stories import Named, Story, find_stories

_MOST_POINTS = 60
_STEPS = [timedelta(hours=hours) for hours in (1, 6, 24, 7 * 24, 30 * 24, 91 * 24, 365 * 24)]


class Point(BaseModel):
    """An entity in one step of time."""

    time: datetime = Field(description="The step's start.")
    articles: int
    stories: int
    salience: float = Field(description="The mean over the articles, or 0 with none.")
    tone: float | None = Field(description="The mean over the articles that give it one.")


class Companion(Named):
    articles: int = Field(description="How many of the entity's articles are about this other one.")


class Related(BaseModel):
    """A relation of an entity to another."""

    type: str
    role: Literal["head", "tail"] = Field(
        description="`head`: the entity leads the other. `tail`: the reverse."
    )
    other: Named
    articles: int
    article_id: str = Field(description="The latest of those articles.")
    evidence: str | None = Field(description="Where that article says so.")


class Profile(Named):
    articles: int
    first_seen: datetime
    last_seen: datetime
    links: dict[str, str] = Field(
        description="Its ticker, Wikipedia title and the like, in its latest article."
    )
    tones: dict[str, int] = Field(
        description="How many articles are `bad`, `neutral` and `good` news for it."
    )
    events: dict[str, int] = Field(description="How many articles report each type of event of it.")
    step_seconds: int
    timeline: list[Point]
    companions: list[Companion]
    relations: list[Related]
    stories: list[Story] = Field(description="Newest first.")


def profile(store: Store, entity_id: str, period: Period, *, limit: int = 10) -> Profile | None:
    """`None` if no article of the period has the entity. `limit` bounds each list but the time line."""
    figures = store.figures
    span = figures.time_span(period, entity_id=entity_id)
    companions = figures.companions(entity_id, period, limit=limit)
    relations = {
        tuple(relation.split(" ", 2)): found
        for relation, found in figures.relations(entity_id, period, limit=limit).items()
    }
    names = figures.names({entity_id, *companions, *(other for _, _, other in relations)})
    named = {id: {"id": id, "name": name, "type": type} for id, (name, type) in names.items()}
    if span is None or entity_id not in named:
        return None
    step, timeline = _timeline(store, entity_id, *span)
    witnesses = store.get({found.latest_article for found in relations.values()})
    return Profile.model_validate(
        {
            **named[entity_id],
            "articles": sum(point.articles for point in timeline),
            "first_seen": span[0],
            "last_seen": span[1],
            "links": _links(store, entity_id, span[1]),
            "tones": figures.tones(entity_id, period),
            "events": figures.events(entity_id, period),
            "step_seconds": step.total_seconds(),
            "timeline": timeline,
            "companions": [{**named[id], "articles": n} for id, n in companions.items() if id in named],
            "relations": [
                {
                    "role": role,
                    "type": type,
                    "other": named[other],
                    "articles": found.articles,
                    "article_id": found.latest_article,
                    "evidence": _evidence(witnesses.get(found.latest_article), type, {entity_id, other}),
                }
                for (role, type, other), found in relations.items()
                if other in named
            ],
            "stories": find_stories(store, period, entity_id=entity_id, order="time", limit=limit),
        }
    )


def _links(store: Store, entity_id: str, last_seen: datetime) -> dict[str, str]:
    latest = store.search(Search(text=entity_id, by="entity", since=last_seen, limit=1)).hits
    return latest[0].links if latest and latest[0].entity_id == entity_id else {}


def _evidence(article: StoredArticle | None, type: str, between: set[str]) -> str | None:
    if article is None:
        return None
    ids = {entity.rank: entity.id for entity in article.entities}
    quotes = (
        quote(article, relation.evidence)
        for relation in article.relations
        if relation.evidence
        and "_".join(relation.type.split()) == type
        and {ids.get(relation.head), ids.get(relation.tail)} == between
    )
    return next(quotes, None)


def _timeline(store: Store, entity_id: str, first: datetime, last: datetime) -> tuple[timedelta, list[Point]]:
    step = next((step for step in _STEPS if (last - first) / step < _MOST_POINTS), _STEPS[-1])
    start = start_of_step(first, step)
    starts = [start + number * step for number in range((last - start) // step + 1)]
    edges = [first, *starts[1:], last + timedelta(milliseconds=1)]
    periods = [Period(since, until) for since, until in pairwise(edges)]
    coverage = store.figures.coverage([entity_id], periods, prominent_only=False)[entity_id]
    return step, [
        Point(
            time=time,
            articles=found.articles,
            stories=found.stories,
            salience=round(found.salience, 3),
            tone=found.tone and round(found.tone, 3),
        )
        for time, found in zip(starts, coverage, strict=True)
    ]
