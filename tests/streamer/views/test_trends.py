from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from streamer.views.timeline import present
from streamer.views.trends import trending
from tests.results import NOON, in_order, ranked, version

DAY = timedelta(days=1)
US, SMALL_FIRM = "place:United States", "organization:Tarn Dairy"


def report(number, entities, *, day):
    """Each has words of its own, and so a story of its own."""
    names = " and ".join(entity.partition(":")[2] for entity in entities)
    words = " and ".join(f"topic{number}x{n}" for n in range(40))
    return ranked(f"{number}", f"{words} and {names}", entities, hours=24 * day)


@pytest.fixture
def news(index):
    steady = [report(100 * day + n, {US: 0.6}, day=-day) for day in range(8) for n in range(9)]
    today = [
        *(report(1000 + n, {US: 0.6}, day=0) for n in range(5)),
        *(report(2000 + n, {SMALL_FIRM: 0.9}, day=0) for n in range(3)),
        report(3000, {"person:Ivo Brandt": 0.9, "person:Mara Quill": 0.2}, day=0),
    ]
    copies = [today[-1].model_copy(update={"id": f"copy-{n}"}) for n in range(20)]
    index(in_order([*steady, *today, *copies, report(4000, {US: 0.6}, day=365 * 150)]))


def test_a_small_firm_in_sudden_trouble_stands_above_the_ever_present_and_the_much_copied(store, news):
    found = trending(store)

    assert (found.at, found.window_seconds) == (NOON, 86400)
    assert [trend.name for trend in found.trends] == ["Tarn Dairy", "Ivo Brandt", "Mara Quill"]
    firm, copied, _ = found.trends
    assert (firm.type, firm.stories, firm.expected, firm.sparkline) == ("organization", 3, 0, [0] * 7 + [2.7])
    assert (copied.stories, copied.articles) == (1, 1)


def test_trends_can_be_asked_for_a_type_and_for_an_earlier_time(store, news):
    assert [trend.name for trend in trending(store, type="person", limit=1).trends] == ["Ivo Brandt"]
    assert trending(store, at=NOON - DAY, window=DAY).trends == []
    assert [trend.name for trend in trending(store, at=NOON - 7 * DAY).trends] == ["United States"]


def test_the_window_widens_where_news_is_sparse(store, index):
    index(in_order([report(day, {SMALL_FIRM: 0.9}, day=-day * 0.8) for day in range(10)]))

    assert trending(store).window_seconds == 7 * 86400


def test_an_empty_store_has_no_trends(store):
    assert trending(store).trends == []
    assert present(store) > NOON


def steady(*, until):
    """An article every 20 minutes for two days."""
    times = (until - timedelta(minutes=20 * n) for n in range(144))
    return [report(n, {US: 0.6}, day=0).model_copy(update={"published": at}) for n, at in enumerate(times)]


def arriving_now(published):
    article = report(9000, {SMALL_FIRM: 0.9}, day=0).model_copy(update={"published": published})
    return replace(version(article, 9000), received=datetime.now(UTC))


def test_one_stray_date_does_not_move_an_archive(store, index):
    index(in_order(steady(until=NOON)))
    before = trending(store)

    for stray in (NOON + DAY / 2, NOON + 900 * DAY, None):
        index([arriving_now(stray)])
        assert trending(store) == before


def test_a_live_stream_follows_news_after_a_pause_but_not_a_date_ahead_of_the_clock(store, index):
    now = datetime.now(UTC).replace(microsecond=0)
    index(in_order(steady(until=now - DAY)))

    index([arriving_now(now + DAY / 2)])
    assert present(store) == now - DAY
    index([arriving_now(now)])
    assert present(store) == now
