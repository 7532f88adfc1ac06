"""The geometry of the charts, in percent of their box, so that they stretch while their labels don't."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from streamer.views.timeline import ClosedPeriod
from streamer.web.wording import days, moment

_DAY = timedelta(days=1)
_MOST_LABELS = 7
# A few columns sit together in the middle, and don't swell to fill the chart.
_FEWEST_SLOTS = 8


class Column(NamedTuple):
    """One step of time."""

    left: float
    width: float
    height: float
    articles: int
    start: datetime
    name: str
    label: str  # Empty where the axis has no room.
    bounds: dict[str, str]  # For a search of just this step.

    @property
    def middle(self) -> float:
        return round(self.left + self.width / 2, 2)


def columns(spans: Mapping[datetime, ClosedPeriod], counts: Sequence[int], step: timedelta) -> list[Column]:
    """`spans` has what each step counts, by its start. A column leads to just that."""
    width = 100 / max(len(counts), _FEWEST_SLOTS)
    margin = (100 - width * len(counts)) / 2
    labels = _labels(list(spans), step)
    highest = max(1, *counts)
    return [
        Column(
            left=round(margin + number * width, 2),
            width=round(width, 2),
            height=round(max(3, 100 * count / highest), 1) if count else 0,
            articles=count,
            start=start,
            name=_name(start, step),
            label=labels.get(start, ""),
            bounds=bounds(*spans[start]),
        )
        for number, (start, count) in enumerate(zip(spans, counts, strict=True))
    ]


def bounds(since: datetime, until: datetime) -> dict[str, str]:
    """The parameters of a search from `since` up to, but without, `until`: plain days where they can be."""
    last = until - timedelta(milliseconds=1)
    return {
        "from": exact(since) if since.time() != since.time().min else since.date().isoformat(),
        "to": exact(last) if until.time() != until.time().min else last.date().isoformat(),
    }


def exact(time: datetime) -> str:
    return time.replace(tzinfo=None).isoformat(timespec="milliseconds").removesuffix(".000")


def sparkline(values: Sequence[float]) -> list[tuple[float, float]]:
    """Points from the top left."""
    highest = max(values) or 1
    return [
        (round(100 * number / (len(values) - 1), 1), round(100 * (1 - value / highest), 1))
        for number, value in enumerate(values)
    ]


def _name(start: datetime, step: timedelta) -> str:
    return moment(start) if step < _DAY else days(start, start + step - step.resolution)


def _labels(starts: list[datetime], step: timedelta) -> dict[datetime, str]:
    if len(starts) * step > 3 * _DAY:
        starts = [start for start in starts if not start.hour]
    every = -(-len(starts) // _MOST_LABELS)
    return {start: _label(start, step) for start in starts[(every - 1) // 2 :: every]}


def _label(start: datetime, step: timedelta) -> str:
    if step > 7 * _DAY:
        return f"{start:%b %Y}"
    return f"{start.day} {start:%b %H:%M}".removesuffix(" 00:00")
