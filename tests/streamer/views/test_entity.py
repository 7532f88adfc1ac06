from datetime import timedelta

import pytest

from streamer.stores.counts import Period
from streamer.views.entity import profile
from streamer.views.stories import find_stories, get_stories
from tests.results import NOON, in_order, ranked

HOUR = timedelta(hours=1)
HIRE = "Acme hired Ada Okafor to run its foundry in Lagos, ending a search that lasted eleven months."
HIRED = {"organization:Acme": 0.9, "person:Ada Okafor": 0.8, "place:Lagos": 0.3}
RELATIONS = [(2, "leads", 1), (1, "based_in", 3)]


@pytest.fixture(autouse=True)
def news(store, start_indexer):
    articles = [
        ranked("hire", HIRE, HIRED, title="Acme hires", source="Wire", relations=RELATIONS),
        ranked("copy", HIRE, HIRED, source="Post", relations=RELATIONS[:1], hours=1),
        ranked("other-copy", HIRE, HIRED, source="Post", hours=1),
        ranked(
            "race",
            "Ben Ito won the regatta for Acme.",
            {"person:Ben Ito": 0.9, "organization:Acme": 0.2},
            hours=3,
        ),
    ]
    # So short a window keeps the race a story of its own, whatever the weights of stories are.
    start_indexer(store, story_days=0.06)(in_order(articles))


def test_a_profile_has_salience_over_time_companions_relations_and_stories(store):
    acme = profile(store, "organization:acme", Period())

    assert (acme.name, acme.type, acme.articles) == ("Acme", "organization", 4)
    assert (acme.first_seen, acme.last_seen, acme.step_seconds) == (NOON, NOON + 3 * HOUR, 3600)
    assert [(p.articles, p.stories, p.salience) for p in acme.timeline] == [
        (1, 1, 0.9),
        (2, 1, 0.9),
        (0, 0, 0),
        (1, 1, 0.2),
    ]
    assert [(other.name, other.articles) for other in acme.companions] == [("Ada Okafor", 3), ("Ben Ito", 1)]
    assert [(link.role, link.type, link.other.name, link.articles) for link in acme.relations] == [
        ("tail", "leads", "Ada Okafor", 2),
        ("head", "based_in", "Lagos", 1),
    ]
    assert [story.first_article for story in acme.stories] == ["race", "hire"]


def test_a_profile_keeps_to_its_period(store):
    later = Period(since=NOON + 2 * HOUR)

    assert [other.name for other in profile(store, "organization:acme", later).companions] == ["Ben Ito"]
    assert profile(store, "place:lagos", later) is profile(store, "place:nowhere", Period()) is None


def test_a_story_has_its_outlets_and_its_first_seen_time(store):
    hire, race = find_stories(store, Period())

    assert (hire.title, hire.articles, hire.duplicates, hire.sources) == (
        "Acme hires",
        3,
        2,
        ["Post", "Wire"],
    )
    assert (hire.first_seen, hire.last_seen) == (NOON, NOON + HOUR)
    assert [entity.name for entity in hire.entities] == ["Acme", "Ada Okafor"]
    assert (race.title, race.sources) == ("Ben Ito won the regatta for Acme.", [])
    assert [story.title for story in get_stories(store, [race.id, "unknown"])] == [race.title]


def test_articles_are_counted_by_period_and_by_outlet(store):
    periods = [Period(until=NOON), Period(NOON, NOON + HOUR), Period(since=NOON + HOUR), Period()]

    assert store.counts.count_articles(periods) == [0, 1, 3, 4]
    assert list(store.counts.sources(limit=9).items()) == [("Post", 2), ("Wire", 1)]


@pytest.fixture
def archive(sqlite_store, start_indexer):
    """Acme is in the first of thirty days, and in two articles with stray dates."""
    days = [ranked(f"{n}", f"Note w{n}a w{n}b.", hours=-24 * n) for n in range(30)]
    acme = [
        ranked(f"acme {hours}", f"Acme v{abs(hours)}.", {"organization:Acme": 0.9}, hours=hours)
        for hours in (-24 * 29, -400_000, 400_000)
    ]
    start_indexer(sqlite_store, story_days=0.01)(in_order(days + acme, first=100))
    return sqlite_store


@pytest.mark.parametrize("store", ["sqlite"], indirect=True)
def test_a_time_line_shows_the_silence_up_to_the_present_and_no_stray_date_stretches_it(store, archive):
    acme = profile(archive, "organization:acme", Period())

    assert (acme.step_seconds, len(acme.timeline)) == (86_400, 30)
    assert (acme.timeline[0].articles, acme.timeline[5].articles) == (2, 0)
    assert sum(point.articles for point in acme.timeline) == acme.articles == 7
