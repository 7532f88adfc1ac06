from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from streamer.indexing.stories import window
from streamer.indexing.stories.layout import SKETCH, pack
from streamer.indexing.stories.window import Window, with_keys
from streamer.monitoring import metrics
from streamer.stores.shortfall import hours_held_if_short
from tests.results import NOON, in_order, ranked


def random_sketches(count, *, vocabulary=2**20):
    """One a minute, all about the same entity."""
    chance, sketches = np.random.default_rng(0), np.zeros(count, SKETCH)
    sketches["article"] = [chance.bytes(12) for _ in range(count)]
    sketches["words"] = pack(chance.integers(1, vocabulary, (count, 64)), np.ones((count, 64)))
    sketches["entities"][:, 0] = pack(np.array([7]), np.ones(1))
    sketches["minhashes"] = chance.integers(0, 256, (count, 64))
    sketches["arrival"] = np.arange(count)
    return sketches


def finds(held, sketch):
    copy = np.array([sketch], SKETCH)
    copy["article"] = bytes(12)
    return sketch["article"].tobytes() in held.near(*with_keys(copy))["article"].tolist()


def test_a_full_window_finds_its_oldest_articles_though_all_share_an_entity_and_their_words():
    sketches = random_sketches(70_000, vocabulary=2000)

    held = Window(len(sketches), 10**6, [sketches[::-1]])

    assert sum(finds(held, sketch) for sketch in sketches[:200]) == 200


def test_it_grows_for_what_arrives_within_its_span_and_no_further(monkeypatch):
    monkeypatch.setattr(window, "_ALWAYS_KEPT", 10)
    monkeypatch.setattr(window, "_FIRST_ROOM", 32)
    sketches, held = random_sketches(300), Window(1000, 100)
    sketches["arrival"][200:] = 200

    for keyed in with_keys(sketches):
        held.add(keyed)

    assert [finds(held, sketches[number]) for number in (0, 98, 100, 199, 299)] == [
        False,
        False,
        True,
        True,
        True,
    ]
    assert not held.is_short


def test_a_start_reads_no_more_of_the_store_than_the_span_needs(monkeypatch):
    monkeypatch.setattr(window, "_ALWAYS_KEPT", 10)
    parts = iter(random_sketches(1000)[::-1].reshape(20, 50))

    held = Window(1000, 100, parts)

    assert held.minutes_held == 149
    assert len(list(parts)) == 16


@pytest.mark.parametrize("repeats", [1, 20])
def test_placing_an_article_again_pushes_out_no_other(repeats):
    first, second = with_keys(random_sketches(2))
    held = Window(2, 100)
    held.add(first)

    for _ in range(repeats):
        held.hide(second.sketch["article"].tobytes())
        held.add(second)

    assert finds(held, first.sketch)
    assert finds(held, second.sketch)


def test_a_window_that_holds_less_than_its_days_says_how_many_hours(store, start_indexer, caplog):
    changes = in_order(ranked(f"{number}", f"Report {number}") for number in range(10, 20))
    hourly = [replace(change, received=NOON + timedelta(hours=n)) for n, change in enumerate(changes)]

    start_indexer(store, story_capacity=4)(hourly)

    assert hours_held_if_short(store.notes) == 3
    assert [
        each.collect()[0].samples[0].value
        for each in (metrics.STORY_WINDOW_HOURS, metrics.STORY_WINDOW_SHORT)
    ] == [3, 1]
    assert "holds only 3.0 hours" in caplog.text
    start_indexer(store)([])
    assert hours_held_if_short(store.notes) is None
