"""All about one entity."""

from datetime import datetime, timedelta
from typing import Literal

from pydantic import BaseModel, Field

from streamer.stores.appearances import evidence
from streamer.stores.base import Store
from streamer.stores.counts import Period
from streamer.stores.search import Search
from streamer.views.stories import EntityLabel, Story, find_stories
from streamer.views.timeline import TICK, ClosedPeriod, beginning, present, steps


class Point(BaseModel):
    """An entity in one step of time."""

    time: datetime = Field(description="The step's start.")
    since: datetime = Field(
        description="What it counts: the outer steps end with the period, or take in strays."
    )
    until: datetime
    articles: int
    stories: int
    salience: float = Field(description="The mean over the articles, or 0 with none.")
    tone: float | None = Field(description="The mean over the articles that give it one.")


class Companion(EntityLabel):
    articles: int = Field(description="How many articles have both.")


class Related(BaseModel):
    """A relation of an entity to another."""

    type: str
    role: Literal["head", "tail"] = Field(
        description="`head`: the entity leads the other. `tail`: the reverse."
    )
    other: EntityLabel
    articles: int
    article_id: str = Field(description="The latest of those articles.")
    evidence: str | None = Field(description="Where that article says so.")


class Profile(EntityLabel):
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


def profile(
    store: Store, entity_id: str, period: Period, *, limit: int = 10, with_stories: bool = True
) -> Profile | None:
    """`None` if no article of the period has the entity. `limit` bounds each list but the time line."""
    counts = store.counts
    span = counts.time_span(period, entity_id=entity_id)
    companions = counts.companions(entity_id, period, limit=limit)
    relations = {
        tuple(relation.split(" ", 2)): found
        for relation, found in counts.relations(entity_id, period, limit=limit).items()
    }
    names = counts.names({entity_id, *companions, *(other for _, _, other in relations)})
    named = {id: {"id": id, "name": name, "type": type} for id, (name, type) in names.items()}
    if span is None or entity_id not in named:
        return None
    step, timeline = _timeline(store, entity_id, period, *span)
    witnesses = store.get({found.latest_article for found in relations.values()})
    stories = (
        find_stories(store, period, entity_id=entity_id, order="time", limit=limit) if with_stories else []
    )
    return Profile.model_validate(
        {
            **named[entity_id],
            "articles": sum(point.articles for point in timeline),
            "first_seen": span[0],
            "last_seen": span[1],
            "links": _links(store, entity_id, span[1]),
            "tones": counts.tones(entity_id, period),
            "events": counts.events(entity_id, period),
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
                    "evidence": (witness := witnesses.get(found.latest_article))
                    and evidence(witness, type, {entity_id, other}),
                }
                for (role, type, other), found in relations.items()
                if other in named
            ],
            "stories": stories,
        }
    )


def _links(store: Store, entity_id: str, last_seen: datetime) -> dict[str, str]:
    latest = store.search(Search(among=(entity_id,), since=last_seen, limit=1)).hits
    return latest[0].links if latest else {}


def _timeline(
    store: Store, entity_id: str, period: Period, first_seen: datetime, last_seen: datetime
) -> tuple[timedelta, list[Point]]:
    """It runs on to the period's end, so that a silence shows. A stray date doesn't stretch it."""
    end = present(store)
    first = max(period.since or first_seen, beginning(store, end))
    last = min(period.until - TICK, end) if period.until else end
    if first > last or first_seen > last or last_seen < first:
        first, last = first_seen, last_seen
    step, spans = steps(first, last, whole=ClosedPeriod(min(first, first_seen), max(last, last_seen) + TICK))
    periods = [span.period for span in spans.values()]
    coverage = store.counts.coverage([entity_id], periods, prominent_only=False)[entity_id]
    return step, [
        Point(
            time=time,
            **span._asdict(),
            articles=found.articles,
            stories=found.stories,
            salience=round(found.salience, 3),
            tone=found.tone and round(found.tone, 3),
        )
        for (time, span), found in zip(spans.items(), coverage, strict=True)
    ]
