"""Where a store's news begins and ends, stray dates aside, and the steps between."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from streamer.moments import start_of_step
from streamer.stores.base import Store
from streamer.stores.counts import Period

TICK = timedelta(milliseconds=1)
DAY = timedelta(days=1)

_CLOCK_SKEW = timedelta(minutes=5)
_LONGEST_PAUSE = timedelta(days=3)
# Up to three of the outermost 30 are strays, if six usual gaps and three hours lie between them and the rest.
_TIMES_COMPARED, _MOST_STRAYS, _ARTICLES_A_STRAY = 30, 3, 5
_STRAY_GAPS, _LEAST_STRAY_GAP = 6, timedelta(hours=3)
_MOST_STEPS = 60
_STEPS = [timedelta(hours=hours) for hours in (1, 6, 24, 7 * 24, 30 * 24, 91 * 24, 365 * 24)]
_USUAL_DAYS = 7


class ClosedPeriod(NamedTuple):
    """A period that has both ends."""

    since: datetime
    until: datetime

    @property
    def period(self) -> Period:
        return Period(self.since, self.until)

    @property
    def before(self) -> "ClosedPeriod":
        """As long, and just before it."""
        return ClosedPeriod(self.since - (self.until - self.since), self.since)


def present(store: Store) -> datetime:
    """The time of the newest article whose date is no stray: ahead of the clock, or far ahead of the rest."""
    now, counts = datetime.now(UTC), store.counts
    times = counts.times(Period(until=now + _CLOCK_SKEW), limit=_TIMES_COMPARED)
    times = times or counts.times(Period(), limit=_TIMES_COMPARED) or [now]
    # In a live stream, an article after a pause is simply the latest news.
    return next((newest for _, newest in _gaps(times) if now - newest >= _LONGEST_PAUSE), times[0])


def beginning(store: Store, end: datetime) -> datetime:
    """The time of the oldest article, but for strays that would more than double the time to `end`."""
    times = store.counts.times(Period(), limit=_TIMES_COMPARED, oldest_first=True) or [end]
    return next((oldest for stray, oldest in _gaps(times) if oldest - stray > end - oldest), times[0])


def _gaps(times: Sequence[datetime]) -> Iterator[tuple[datetime, datetime]]:
    """The times on both sides of each gap that may part strays from the rest, the innermost first."""
    for n_strays in range(min(_MOST_STRAYS, len(times) // _ARTICLES_A_STRAY), 0, -1):
        stray, outermost, *others = times[n_strays - 1 :]
        usual_gap = abs(outermost - others[-1]) / len(others)
        if abs(stray - outermost) > max(_LEAST_STRAY_GAP, _STRAY_GAPS * usual_gap):
            yield stray, outermost


def closed(store: Store, period: Period, *, days: int = _USUAL_DAYS) -> ClosedPeriod:
    """An open end is the present, and an open start is so many calendar days before the end."""
    until = period.until or present(store) + TICK
    since = period.since or start_of_step(until - TICK, DAY) - (days - 1) * DAY
    return ClosedPeriod(since, until if until > since else max(datetime.now(UTC), since + TICK))


def steps(
    first: datetime, last: datetime, *, whole: ClosedPeriod
) -> tuple[timedelta, dict[datetime, ClosedPeriod]]:
    """Steps from `first` to `last`, by their starts. The outer two are cut or stretched to cover `whole`."""
    step = next((step for step in _STEPS if (last - first) / step < _MOST_STEPS), _STEPS[-1])
    return step, steps_of(step, first, last, whole=whole)


def steps_of(
    step: timedelta, first: datetime, last: datetime, *, whole: ClosedPeriod
) -> dict[datetime, ClosedPeriod]:
    start = start_of_step(first, step)
    starts = [start + number * step for number in range((last - start) // step + 1)]
    edges = pairwise([whole.since, *starts[1:], whole.until])
    return {start: ClosedPeriod(*ends) for start, ends in zip(starts, edges, strict=True)}
