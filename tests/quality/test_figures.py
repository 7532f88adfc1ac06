"""The shipped model's figures on fictional articles that it has not trained on. Their labels are a model's.

Each bound leaves room for another CPU's rounding. Raise it when a better model is shipped.
"""

import json
from pathlib import Path

import pytest

from pipeline import Ranker
from pipeline.gold_files import read_gold
from pipeline.scoring.scorecard import Scorecard
from schemas.article import Article
from schemas.gold import GoldArticle

HERE = Path(__file__).parent

FIGURES = (
    "first_is_main",
    "main_f1",
    "main_named",
    "names_f1",
    "tone_f1",
    "events_f1",
    "relations_precision",
)
FLOORS = {
    "samples": dict(zip(FIGURES, (0.93, 0.86, 0.95, 0.95, 0.76, 0.71, 0.89), strict=True)),
    "hard": dict(zip(FIGURES, (0.93, 0.79, 0.95, 0.91, 0.66, 0.66, 0.8), strict=True)),
}
CEILINGS = {
    "samples": {"tone_reversed": 0.05, "false_merges": 0.01},
    "hard": {"tone_reversed": 0.16, "false_merges": 0.01},
}


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def labelled(name):
    if name == "hard":
        return read_gold(HERE / "hard.jsonl")
    articles = {each["id"]: each for each in read_lines(HERE.parents[1] / "samples/articles.jsonl")}
    return [GoldArticle(**articles[each["id"]] | each) for each in read_lines(HERE / "samples.labels.jsonl")]


@pytest.fixture(scope="module")
def ranker():
    return Ranker(device="cpu", top="all")


@pytest.mark.parametrize("name", FLOORS)
def test_no_figure_has_fallen(ranker, name):
    gold, scorecard = labelled(name), Scorecard()
    results = ranker.rank(Article.model_construct(id=a.id, title=a.title, text=a.text) for a in gold)
    for article, result in zip(gold, results, strict=True):
        scorecard.add(article, result)
    figures = scorecard.figures()
    fallen = [figure for figure, floor in FLOORS[name].items() if figures[figure] < floor]
    risen = [figure for figure, ceiling in CEILINGS[name].items() if figures[figure] > ceiling]
    assert not fallen + risen, figures
