import pytest

from schemas.errors import NewsrankError
from streamer.stores.counts import Period
from streamer.stores.search import Search
from streamer.views.entity import profile
from streamer.views.trends import trending
from tests.results import in_order, ranked, with_news

ACME = {"ticker": "ACM", "wikipedia": "Acme (company)", "country": "NG"}
SUIT = "Borel won its suit against Acme."
NEWS = [
    with_news(
        ranked(
            "suit", SUIT, {"organization:Borel": 0.9, "organization:Acme": 0.4}, relations=[(1, "sues", 2)]
        ),
        {
            "Borel": {"tone": 0.7, "events": ["legal"]},
            "Acme": {"tone": -0.9, "events": ["legal", "market"], "links": ACME},
        },
    ),
    with_news(
        ranked("fire", "A fire closed a foundry of Acme.", {"organization:Acme": 0.3}, hours=1),
        {"Acme": {"tone": -0.5, "events": ["incident"], "links": ACME}},
    ),
    with_news(
        ranked("fair", "Acme has a stand at the fair.", {"organization:Acme": 0.8}, hours=2),
        {"Acme": {"tone": 0.2, "links": ACME}},
    ),
    ranked("older", "Acme was ranked by a model with no tone.", {"organization:Acme": 0.7}, hours=-1),
]


@pytest.fixture(autouse=True)
def news(index):
    index(in_order(NEWS))


def found(store, **search):
    hits = store.search(Search(**search))
    assert hits.total == len(hits.hits)
    return [(hit.id, hit.name) for hit in hits.hits]


def test_a_hit_has_its_own_entity_s_tone_events_and_links(store):
    hits = {hit.id: (hit.tone, hit.events, hit.links) for hit in store.search(Search(text="Acme")).hits}

    assert hits["suit"] == (-0.9, ["legal", "market"], ACME)
    assert hits["older"] == (None, [], {})


def test_a_search_keeps_the_entities_with_a_tone_or_an_event(store):
    assert found(store, text="Acme", tone="bad") == [("suit", "Acme"), ("fire", "Acme")]
    assert found(store, text="Acme", tone="good") == found(store, tone="bad", main_only=True) == []
    assert found(store, tone="bad") == [("fire", "Acme"), ("suit", "Acme")]
    assert found(store, event="legal") == [("suit", "Borel")]
    assert found(store, event="legal", tone="bad") == [("suit", "Acme")]
    assert found(store, event="leg") == []
    with pytest.raises(NewsrankError, match="tone or event"):
        Search(text="fire", by="words", tone="bad")


def test_a_profile_counts_what_the_searches_find(store):
    acme = profile(store, "organization:acme", Period())

    assert (acme.links, acme.tones) == (ACME, {"bad": 2, "neutral": 1})
    assert acme.events == {"incident": 1, "legal": 1, "market": 1}
    assert [point.tone for point in acme.timeline] == [None, -0.9, -0.5, 0.2]
    assert [(each.type, each.article_id, each.evidence) for each in acme.relations] == [
        ("sues", "suit", SUIT)
    ]
    assert {trend.name: trend.tone for trend in trending(store).trends} == {"Acme": -0.4, "Borel": 0.7}


@pytest.mark.parametrize("store", ["elasticsearch"], indirect=True)
def test_the_indices_have_flat_fields_to_chart(store, search_server, prefix):
    def counts(kind, field):
        answer = search_server.search(f"{prefix}-{kind}", {"aggs": {"all": {"terms": {"field": field}}}})
        return {each["key"]: each["doc_count"] for each in answer["aggregations"]["all"]["buckets"]}

    assert counts("entities", "ticker") == counts("articles", "tickers") == {"ACM": 3}
    assert counts("entities", "tone_label") == {"bad": 2, "good": 1, "neutral": 1}
    assert counts("articles", "tone_label") == {"good": 1, "neutral": 1}
    assert counts("articles", "bad_news_for") == {"Acme": 2}
    assert counts("articles", "events") == {"incident": 1, "legal": 1, "market": 1}
    assert counts("articles", "countries") == {"NG": 1}
