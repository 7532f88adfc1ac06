"""Holdings side by side over time: in steps for a chart, or by day for a table."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from pydantic import BaseModel, Field

from schemas.errors import NewsrankError
from streamer.stores.base import Store
from streamer.views.holdings import Holding, holdings, list_of
from streamer.views.portfolio import News
from streamer.views.stories import EntityLabel
from streamer.views.suggestions import near_names
from streamer.views.timeline import DAY, TICK, ClosedPeriod, steps, steps_of

MOST_COMPARED = 6
DAILY_COLUMNS = ("date", "id", "name", "ticker", "articles", "stories", "salience", "tone", "events")

_MOST_DAYS = 3660
_DIGESTS_AT_ONCE = 20_000


class Voice(News):
    share: float | None = Field(description="Its part of the compared names' articles. Null if none has any.")


class Step(Voice):
    time: datetime = Field(description="The step's start.")
    since: datetime
    until: datetime


class Compared(Holding):
    total: Voice
    timeline: list[Step]
    near: list[EntityLabel] = Field(description="What may have been meant, if it has never matched.")


class Comparison(BaseModel):
    since: datetime
    until: datetime = Field(description="Not included.")
    step_seconds: int
    entities: list[Compared]


def compare(store: Store, names: Sequence[str], span: ClosedPeriod) -> Comparison:
    if len(names) > MOST_COMPARED:
        raise NewsrankError(f"A comparison takes up to {MOST_COMPARED} names, not {len(names)}.")
    held = holdings(store, [list_of(names)])
    step, spans = steps(span.since, span.until - TICK, whole=span)
    groups = [holding.ids for holding in held]
    totals = _voices([News.of(digest) for (digest,) in store.digests.of(groups, [span.period])])
    by_step = zip(*store.digests.of(groups, [each.period for each in spans.values()]), strict=True)
    voices = [_voices([News.of(digest) for digest in digests]) for digests in by_step]
    entities = [
        Compared(
            **dict(holding),
            total=totals[number],
            timeline=[
                Step(**dict(of_step[number]), time=time, **each._asdict())
                for (time, each), of_step in zip(spans.items(), voices, strict=True)
            ],
            near=[] if holding.ids else near_names(store, holding.watched),
        )
        for number, holding in enumerate(held)
    ]
    return Comparison(**span._asdict(), step_seconds=int(step.total_seconds()), entities=entities)


def _voices(news: Sequence[News]) -> list[Voice]:
    total = sum(each.articles for each in news)
    return [Voice(**dict(each), share=round(each.articles / total, 3) if total else None) for each in news]


def daily(store: Store, held: Sequence[Holding], span: ClosedPeriod) -> Iterator[dict[str, object]]:
    """A row with `DAILY_COLUMNS` for each day in UTC and each holding, also where there is no article."""
    if (n_days := (span.until - span.since).days) > _MOST_DAYS:
        raise NewsrankError(f"A table by day takes up to {_MOST_DAYS:,} days, not {n_days:,}.")
    return _days(store, held, list(steps_of(DAY, span.since, span.until - TICK, whole=span).values()))


def _days(store: Store, held: Sequence[Holding], days: Sequence[ClosedPeriod]) -> Iterator[dict[str, object]]:
    at_once = max(1, _DIGESTS_AT_ONCE // max(1, len(held)))
    for start in range(0, len(days), at_once):
        part = days[start : start + at_once]
        digests = store.digests.of([holding.ids for holding in held], [day.period for day in part])
        for number, day in enumerate(part):
            for holding, own in zip(held, digests, strict=True):
                news = News.of(own[number])
                row = {**dict(holding), **dict(news), "date": day.since.date(), "events": list(news.events)}
                yield {column: row[column] for column in DAILY_COLUMNS}
