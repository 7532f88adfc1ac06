"""All about one entity."""

from datetime import datetime, timedelta
from itertools import pairwise
from typing import Literal

from pydantic import BaseModel, Field

from streamer.moments import start_of_step
from streamer.stores.base import Store
from streamer.stores.figures import Period
from streamer.views.stories import Named, Story, find_stories

_MOST_POINTS = 60
_STEPS = [timedelta(hours=hours) for hours in (1, 6, 24, 7 * 24, 30 * 24, 91 * 24, 365 * 24)]


class Point(BaseModel):
    """An entity in one step of time."""

    time: datetime = Field(description="The step's start.")
    articles: int
    stories: int
    salience: float = Field(description="The mean over the articles, or 0 with none.")


class Companion(Named):
    articles: int = Field(description="How many of the entity's articles are about this other one.")


class Link(BaseModel):
    """A relation of an entity to another."""

    type: str
    role: Literal["head", "tail"] = Field(
        description="`head`: the entity leads the other. `tail`: the reverse."
    )
    other: Named
    articles: int


class Profile(Named):
    articles: int
    first_seen: datetime
    last_seen: datetime
    step_seconds: int
    timeline: list[Point]
    companions: list[Companion]
    relations: list[Link]
    stories: list[Story] = Field(description="Newest first.")


def profile(store: Store, entity_id: str, period: Period, *, limit: int = 10) -> Profile | None:
    """`None` if no article of the period has the entity. `limit` bounds each list but the time line."""
    figures = store.figures
    span = figures.time_span(period, entity_id=entity_id)
    companions = figures.companions(entity_id, period, limit=limit)
    relations = {
        tuple(each.split(" ", 2)): n for each, n in figures.relations(entity_id, period, limit=limit).items()
    }
    names = figures.names({entity_id, *companions, *(other for _, _, other in relations)})
    named = {id: {"id": id, "name": name, "type": type} for id, (name, type) in names.items()}
    if span is None or entity_id not in named:
        return None
    step, timeline = _timeline(store, entity_id, *span)
    return Profile.model_validate(
        {
            **named[entity_id],
            "articles": sum(point.articles for point in timeline),
            "first_seen": span[0],
            "last_seen": span[1],
            "step_seconds": step.total_seconds(),
            "timeline": timeline,
            "companions": [{**named[id], "articles": n} for id, n in companions.items() if id in named],
            "relations": [
                {"role": role, "type": type, "other": named[other], "articles": n}
                for (role, type, other), n in relations.items()
                if other in named
            ],
            "stories": find_stories(store, period, entity_id=entity_id, order="time", limit=limit),
        }
    )


def _timeline(store: Store, entity_id: str, first: datetime, last: datetime) -> tuple[timedelta, list[Point]]:
    step = next((step for step in _STEPS if (last - first) / step < _MOST_POINTS), _STEPS[-1])
    start = start_of_step(first, step)
    starts = [start + number * step for number in range((last - start) // step + 1)]
    edges = [first, *starts[1:], last + timedelta(milliseconds=1)]
    periods = [Period(since, until) for since, until in pairwise(edges)]
    coverage = store.figures.coverage([entity_id], periods, prominent_only=False)[entity_id]
    return step, [
        Point(time=time, articles=found.articles, stories=found.stories, salience=round(found.salience, 3))
        for time, found in zip(starts, coverage, strict=True)
    ]
