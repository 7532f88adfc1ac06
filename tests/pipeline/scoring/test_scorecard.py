import math

import pytest

from pipeline.scoring.scorecard import Scorecard
from schemas.gold import GoldArticle
from schemas.ranked import RankedArticle

TEXT = "Ada Okafor leads Ghana. She met Lin in the old port."


def place(text):
    return {"field": "text", "start": TEXT.index(text), "end": TEXT.index(text) + len(text)}


def gold(*labels):
    entities = [
        {"type": "person", "salience": 1, "main": True, "mentions": [place("Ada Okafor"), place("She")]}
        | {"tone": -1, "events": ["legal", "deal"], "wikipedia": "Ada_Okafor"},
        {"type": "place", "salience": 0.5, "main": True, "mentions": [place("Ghana")]}
        | {"tone": 1, "events": [], "wikipedia": "Ghana"},
        {"type": "person", "mentions": [place("Lin")], "tone": 0},
    ]
    relations = [{"head": 0, "tail": 1, "type": "leads"}, {"head": 0, "tail": 2, "type": "relative_of"}]
    return GoldArticle(id="a", text=TEXT, labels=labels, entities=entities, relations=relations)


def figures(article, *found, relations=(), **fields):
    """Each of `found` is an entity's type and its mentions. The first two are main."""
    entities = [
        {
            "rank": rank,
            "id": str(rank),
            "name": "x",
            "type": kind,
            "salience": 0,
            "main": rank < 3,
            "parent": None,
            **fields,
        }
        | {
            "mentions": [
                place(t) | {"text": t, "kind": "name" if t[0].isupper() else "nominal"} for t in texts
            ]
        }
        for rank, (kind, *texts) in enumerate(found, 1)
    ]
    links = [{"head": head, "tail": tail, "type": kind, "confidence": 1} for head, kind, tail in relations]
    scorecard = Scorecard()
    scorecard.add(article, RankedArticle(id="a", text=TEXT, model="test", entities=entities, relations=links))
    return scorecard.figures()


def test_an_unlisted_concept_costs_its_place_only_where_the_gold_lists_every_concept():
    found = [("concept", "the old port"), ("person", "Okafor"), ("place", "Ghana")]
    ideal = 1 + 0.5 / math.log2(3)
    strict = figures(gold("salience"), *found)
    assert strict["ndcg@10"] == pytest.approx((1 / math.log2(3) + 0.5 / 2) / ideal, abs=1e-3)
    assert (strict["f1@3"], strict["main_f1"]) == (0.8, 0.5)
    assert figures(gold("named_salience"), *found)["ndcg@10"] == 1


def test_an_entity_listed_twice_earns_credit_once():
    assert figures(gold("salience"), ("person", "Ada Okafor"), ("person", "She"))["main_f1"] == 0.5


def test_b_cubed_weighs_each_mention_by_the_purity_of_its_cluster():
    precision = (2 / 3 + 2 / 3 + 0) / 3
    result = figures(gold("coreference"), ("person", "Ada Okafor", "She", "Lin"))
    assert result["coreference_b3"] == pytest.approx(2 * precision / (precision + 1), abs=1e-3)


def test_a_name_needs_its_type():
    result = figures(
        gold("names"), ("person", "Ada Okafor", "She"), ("organization", "Ghana"), ("person", "Lin")
    )
    assert result["names_f1"] == 0.75


def test_only_a_symmetric_relation_may_point_either_way():
    found = [("person", "Lin"), ("person", "Ada Okafor"), ("place", "Ghana")]
    result = figures(gold("relations"), *found, relations=[(1, "relative_of", 2), (3, "leads", 2)])
    assert result["relations_f1"] == 0.5


def test_an_entity_that_was_not_found_is_neutral_and_has_no_events():
    result = figures(
        gold("tone", "events"), ("person", "Okafor"), ("place", "Ghana"), tone=-0.5, events=["legal"]
    )
    assert result["tone_f1"] == pytest.approx((2 / 3 + 1 + 0) / 3, abs=1e-3)
    assert (result["tone_reversed"], result["events_f1"]) == (0.5, 0.5)


def test_link_precision_counts_only_the_links_that_were_given():
    result = figures(gold("some_links"), ("person", "Okafor"), links={"wikipedia": "Ada Okafor"})
    assert (result["link_precision"], result["link_recall"]) == (1, 0.5)


def test_a_name_found_only_within_another_entity_is_a_false_merge():
    assert figures(gold("names"), ("person", "Ada Okafor", "Lin"))["false_merges"] == 0.5
    assert figures(gold("names"), ("person", "Ada Okafor"), ("person", "Lin"))["false_merges"] == 0


def test_an_article_with_no_result_scores_nothing():
    scorecard = Scorecard()
    scorecard.add(gold("salience"), None)
    assert (scorecard.figures()["missing"], scorecard.figures()["ndcg@10"]) == (1, 0)
