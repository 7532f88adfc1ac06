from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, ValidationError

from pipeline.analysis import Analysis, FoundEntity, FoundRelation
from pipeline.papers.scirex import Paper, cut_passages
from pipeline.papers.wang import PaperScores, measure_scirex
from schemas.ranked import Mention

TITLE, BODY = "Lark for parsing .", "Lark beats Finch on Treebank . Finch does parsing ."
FIELDS = {
    "doc_id": "lark",
    "words": f"{TITLE} {BODY}".split(),
    "sentences": [(0, 4), (4, 10), (10, 14)],
    "sections": [(0, 10), (10, 14)],
    "ner": [
        (0, 1, "Method"),
        (2, 3, "Task"),
        (4, 5, "Method"),
        (6, 7, "Method"),
        (8, 9, "Material"),
        (10, 11, "Method"),
        (12, 13, "Task"),
    ],
    "coref": {"Lark": [(0, 1), (4, 5)], "Parsing": [(2, 3), (12, 13)], "PTB": [(8, 9)], "F1": []},
    "n_ary_relations": [{"Method": "Lark-large", "Task": "Parsing", "Material": "PTB", "Metric": "F1"}],
    "method_subrelations": {"Lark-large": [((0, 4), "Lark"), ((5, 10), "large")]},
}
PAPER = Paper(**FIELDS)


def wordings(article):
    return [[getattr(article, m.field)[m.start : m.end] for m in e.mentions] for e in article.entities]


def test_a_result_becomes_the_pairs_of_its_mentioned_entities():
    assert PAPER.facts == {
        ("Lark", "Parsing", "method_task"),
        ("Lark", "PTB", "method_material"),
        ("Parsing", "PTB", "task_material"),
    }


def test_a_passage_has_the_clusters_and_groups_other_mentions_by_wording():
    [passage] = cut_passages(PAPER)
    article = passage.article
    assert (article.title, article.text) == (TITLE, "Lark beats Finch on Treebank .\n\nFinch does parsing .")
    assert wordings(article) == [["Lark"] * 2, ["parsing"] * 2, ["Finch"] * 2, ["Treebank"]]
    assert {(each.head, each.tail) for each in article.relations} == {(0, 1), (0, 3), (1, 3)}


@settings(max_examples=20, deadline=None)
@given(st.lists(st.integers(1, 700), min_size=1, max_size=6))
def test_each_word_after_the_title_is_in_one_passage_at_its_offsets(lengths):
    ends = [sum(lengths[: number + 1]) for number in range(len(lengths))]
    sentences = list(zip([0, *ends], ends, strict=False))
    words = [f"w{number}" for number in range(ends[-1])]
    paper = Paper(**FIELDS | {"words": words, "sentences": sentences, "ner": [], "coref": {}})
    passages = list(cut_passages(paper))
    read = [each.article.text[start:end] for each in passages for start, end in each.words["text"].values()]
    assert passages[0].article.title.split() + read == words


def test_a_span_outside_the_paper_is_refused():
    with pytest.raises(ValidationError, match=r"13\.\.20"):
        Paper(**FIELDS | {"ner": [(13, 20, "Task")]})


def test_relations_are_scored_with_and_without_the_pairs_outside_the_gold_clusters():
    [passage] = cut_passages(PAPER)

    def found(text, kind):
        start = passage.article.text.index(text)
        mention = Mention(field="text", start=start, end=start + len(text), text=text, kind="name")
        return FoundEntity([mention], kind, 0.5, main=False)

    entities = [found("Lark", "method"), found("Finch", "method"), found("Treebank", "material")]
    entities += [found("parsing", "metric"), found("bea", "task")]
    relations = [FoundRelation(head, 2, "method_material", 0.9) for head in (0, 1)]
    scores = PaperScores()
    scores.add(PAPER, [passage], [Analysis(entities, relations)])
    assert (scores.entities.precision, scores.entities.recall) == (3 / 5, 3 / 7)
    assert (scores.relations.precision, scores.relations.recall) == (1 / 2, 1 / 3)
    assert (scores.clustered_relations.precision, scores.clustered_relations.recall) == (1, 1 / 3)


def test_each_arm_is_decoded_with_its_own_setting():
    class Config(BaseModel):
        global_features: bool = True

    seen = []
    network = SimpleNamespace(config=Config())

    def analyze(articles):
        seen.append(network.config.global_features)
        return [Analysis([]) for _ in articles]

    rows = list(measure_scirex(SimpleNamespace(network=network, analyze=analyze), [PAPER], lambda _: None))
    assert seen == [False, True]
    assert [row["global_features"] for row in rows] == [False] * 3 + [True] * 3
