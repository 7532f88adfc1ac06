"""Entities by their rise against their own past."""

import math
from datetime import datetime, timedelta

from pydantic import BaseModel, Field

from schemas.errors import NewsrankError
from streamer.stores.base import Store
from streamer.stores.counts import Coverage, Period
from streamer.views.stories import EntityLabel
from streamer.views.timeline import present

PAST_WINDOWS = 7
LONGEST_WINDOW = timedelta(days=3650)

_WINDOWS = [timedelta(days=days) for days in (1, 3, 7, 30)]
_ENOUGH_STORIES = 8
_CANDIDATES = 1000
# The weight that even an entity with no past is expected to have, so that one passing story is no trend.
_PRIOR_WEIGHT = 0.5


class Trend(EntityLabel):
    score: float = Field(description="How far `weight` is above `expected`, in standard deviations.")
    weight: float = Field(description="Its stories in the window, weighed by its salience in them.")
    expected: float = Field(description="Its weight, had it kept its share of the earlier windows' news.")
    stories: int
    articles: int = Field(description="Copies aren't counted.")
    tone: float | None = Field(description="The mean over those articles.")
    sparkline: list[float] = Field(description="Its weight in each earlier window, and last in this one.")


class Trending(BaseModel):
    at: datetime = Field(description="The end of the window.")
    window_seconds: int
    trends: list[Trend]


def trending(
    store: Store,
    *,
    at: datetime | None = None,
    window: timedelta | None = None,
    type: str | None = None,
    limit: int = 20,
) -> Trending:
    """The window ends at `at`, by default `present`. By default it is a day, or more where news is sparse."""
    if window is not None and not timedelta(minutes=1) <= window <= LONGEST_WINDOW:
        raise NewsrankError(f"the window must be from a minute to {LONGEST_WINDOW.days} days, not {window}")
    at = at or present(store)
    counts, end = store.counts, at + timedelta(milliseconds=1)
    window = window or _fitting_window(store, end)
    windows = [Period(end - (n + 1) * window, end - n * window) for n in range(PAST_WINDOWS, -1, -1)]
    now, past = windows[-1], Period(windows[0].since, windows[-1].since)

    candidates = counts.most_prominent(now, type=type, limit=max(_CANDIDATES, limit))
    covered = counts.coverage(candidates, [past, now], prominent_only=True)
    recent = {id: coverage for id, (_, coverage) in covered.items()}
    # Going by share, a new feed or a quiet weekend doesn't move everyone.
    growth = counts.count_stories(now) / max(1, counts.count_stories(past))
    expected = {id: _weight(coverage) * growth for id, (coverage, _) in covered.items()}
    scores = {id: round(_rise(_weight(recent[id]), expected[id]), 3) for id in recent}
    rising = sorted((id for id in scores if scores[id] > 0), key=lambda id: (-scores[id], id))[:limit]

    names, history = counts.names(rising), counts.coverage(rising, windows, prominent_only=True)
    trends = [
        Trend(
            id=id,
            name=names[id][0],
            type=names[id][1],
            score=scores[id],
            weight=round(_weight(recent[id]), 2),
            expected=round(expected[id], 2),
            stories=recent[id].stories,
            articles=recent[id].articles,
            tone=(tone := recent[id].tone) and round(tone, 2),
            sparkline=[round(_weight(coverage), 2) for coverage in history[id]],
        )
        for id in rising
        if id in names
    ]
    return Trending(at=at, window_seconds=int(window.total_seconds()), trends=trends)


def _fitting_window(store: Store, end: datetime) -> timedelta:
    full = (w for w in _WINDOWS if store.counts.count_stories(Period(end - w, end)) >= _ENOUGH_STORIES)
    return next(full, _WINDOWS[-1])


def _weight(coverage: Coverage) -> float:
    """Each story counts once. Further reports on one add to it, but less and less."""
    if not coverage.stories:
        return 0
    reports_a_story = max(1, coverage.articles / coverage.stories)
    return coverage.salience * coverage.stories * (1 + math.log(reports_a_story))


def _rise(weight: float, expected: float) -> float:
    return (weight - expected) / math.sqrt(expected + _PRIOR_WEIGHT)
