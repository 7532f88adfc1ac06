"""`adapt`, `explain` and `papers`, on the real models."""

import json
from pathlib import Path

import pytest
from lxml import html
from typer.testing import CliRunner

from schemas.errors import NewsrankError
from streamer.cli.main import app

SAMPLES = Path(__file__).parents[3] / "samples" / "articles.jsonl"
TEXT = "Ada Okafor is the president of Nigeria. Okafor reopened the port."


def newsrank(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def rows(*arguments):
    return [json.loads(line) for line in newsrank(*arguments).splitlines()]


def write(path, record):
    path.write_text(json.dumps(record), encoding="utf-8")
    return path


@pytest.fixture
def gold(tmp_path):
    def entity(kind, *spans):
        mentions = [{"field": "text", "start": start, "end": end} for start, end in spans]
        return {"type": kind, "main": True, "salience": 1, "mentions": mentions}

    labels = {
        "labels": ["salience", "names", "relations"],
        "entities": [entity("person", (0, 10), (40, 46)), entity("place", (31, 38))],
        "relations": [{"head": 0, "tail": 1, "type": "leads"}],
    }
    return write(tmp_path / "gold.jsonl", {"id": "a", "text": TEXT, **labels})


def test_adapt_saves_its_last_round_and_rank_sets_main_by_it(tmp_path, gold):
    saved = tmp_path / "adapted.json"
    rounds = rows("adapt", SAMPLES, "--output", saved, "--rounds", 2)
    assert [each["round"] for each in rounds] == [0, 1, 2]
    model = json.loads(saved.read_bytes())
    assert model["round"] == 2
    assert all(0 < each["control"] <= 1 and each["per_article"] > 1 for each in rounds)

    write(saved, model | {"weights": {"bias": -1, "role=pobj": 20}})
    [result] = rows("rank", gold, "--adapted", saved)
    assert [entity["name"] for entity in result["entities"] if entity["main"]] == ["Nigeria"]
    assert result["model"].endswith("+adapted")


@pytest.mark.parametrize("model", ["joint", "convolution"])
def test_explain_draws_any_models_own_vectors(model):
    page = html.fromstring(newsrank("explain", SAMPLES, "--id", "sample-02", "--model", model))
    assert "sample-02" in page.find(".//header").text_content()
    n_points = len(page.xpath("//circle")) // 2
    assert n_points > 5
    assert len(page.xpath("//line")) == n_points - 1


def test_explain_refuses_an_unknown_id():
    with pytest.raises(NewsrankError, match=r"'nothing'.*'sample-01'"):
        newsrank("explain", SAMPLES, "--id", "nothing")


def test_lius_table_has_each_model_beside_the_thesis_and_each_reading(gold):
    table = rows("papers", "liu", gold)
    tens = {row["model"]: row for row in table if row.get("top") == 10}
    assert [row["thesis_f1"] for row in tens.values()] == [0.327, 0.423, 0.498, None]
    assert tens["joint"]["recall"] == 1
    readings = {row["reading"]: row for row in table if "reading" in row}
    assert readings["shipped"]["convolution"] == tens["convolution"]["f1"]
    assert "all literal" in readings


def test_phrases_are_scored_against_trees(tmp_path):
    gold = write(tmp_path / "gold.jsonl", {"id": "a", "text": "The port of Lagos closed"})
    ptb = "(S (NP (NP (DT The) (NN port)) (PP (IN of) (NP (NNP Lagos)))) (VP (VBD closed)))"
    conllu = "1\tThe\n2\tport\n3\tof\n4\tLagos\n5\tclosed\n".replace("\n", "\t_\n")
    [row] = rows(
        "papers", "phrases", gold, write(tmp_path / "t.jsonl", {"id": "a", "ptb": ptb, "conllu": conllu})
    )
    assert (row["gold"], row["f1"]) == (3, 1)


def test_a_high_threshold_leaves_fewer_relations(gold):
    assert rows("papers", "wang", gold, "--threshold", 0.1)[0]["relations_f1"] > 0
    assert rows("papers", "wang", gold, "--threshold", 0.99)[0]["relations_f1"] == 0


def test_a_model_without_global_features_has_no_row_with_them(gold):
    table = rows("papers", "wang", gold)
    assert [(row["global_features"], row["names_f1"]) for row in table] == [(False, 1)]
