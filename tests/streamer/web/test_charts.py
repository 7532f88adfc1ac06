from datetime import timedelta

import pytest

from streamer.stores.counts import Period
from streamer.views.timeline import ClosedPeriod
from streamer.web.charts import columns
from streamer.web.queries import PeriodQuery
from streamer.web.wording import days
from tests.results import NOON


@pytest.mark.parametrize("hours", [1, 6, 24, 7 * 24, 91 * 24])
@pytest.mark.parametrize("steps", [1, 2, 13, 60])
def test_a_column_lies_within_the_chart_and_links_to_exactly_its_step(hours, steps):
    step, first = timedelta(hours=hours), NOON.replace(hour=0)
    starts = [first + number * step for number in range(steps)]
    found = columns({start: ClosedPeriod(start, start + step) for start in starts}, range(steps), step)
    for column in found:
        assert 0 <= column.left < column.left + column.width <= 100.01
        assert PeriodQuery.from_link(column.bounds).period == Period(column.start, column.start + step)
    assert 1 <= sum(bool(column.label) for column in found) <= 7


def test_a_span_of_days_says_what_they_share_once():
    spans = [days(NOON - timedelta(days=back), NOON) for back in (0, 8, 28, 365)]
    starts = ["", "2 to ", "10 Feb to ", "10 Mar 2025 to "]
    assert spans == [f"{start}10 Mar 2026" for start in starts]
