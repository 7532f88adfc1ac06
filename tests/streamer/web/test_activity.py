from datetime import timedelta

from streamer.web.activity import Meter, recent_steps
from tests.results import NOON, in_order, ranked


def rates(*readings):
    """Each reading is a second and the number of articles then. The meter starts at the first."""
    now = list(readings[0])
    meter = Meter(lambda: now[1], clock=lambda: now[0])
    for now[:] in readings[1:]:
        yield meter.read().per_minute


def test_throughput_is_the_growth_over_about_the_last_minute():
    assert list(rates((0, 100), (30, 130), (60, 130), (90, 130))) == [60, 30, 0]


def test_after_a_long_time_unasked_it_is_the_mean_since_then():
    assert list(rates((0, 0), (3600, 120))) == [2]


def test_deletions_make_no_negative_throughput():
    assert list(rates((0, 10), (60, 4))) == [0]


def test_the_chart_starts_with_the_first_article_and_ends_with_the_window(sqlite_store, start_indexer):
    start_indexer(sqlite_store)(in_order([ranked("1", "Old.", hours=-24 * 15)]))
    step, starts = recent_steps(sqlite_store, at=NOON, window=timedelta(days=3))
    midnight = NOON.replace(hour=0)
    assert (step, min(starts), max(starts)) == (timedelta(days=1), midnight - timedelta(days=15), midnight)
