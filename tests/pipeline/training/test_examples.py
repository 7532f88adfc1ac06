"""Each set teaches what it labels, and nothing else."""

import pytest
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from pipeline.models.joint.mentions import NO_HEAD, NOMINAL, PRONOUN
from pipeline.models.joint.network import JointNetwork
from pipeline.training.examples import build_example
from pipeline.training.label_sets import configure
from pipeline.training.options import TrainingOptions
from pipeline.training.parses import read_parses
from pipeline.training.pretrained import load_pretrained
from pipeline.training.spans import UNKNOWN
from schemas.gold import GoldArticle

WORDS = ["President", "Lin", "said", "she", "likes", "the", "German", "plan", "today"]
TEXT = " ".join(WORDS)


@pytest.fixture(scope="module")
def silver(tmp_path_factory):
    parse = Doc(
        Vocab(),
        words=WORDS,
        spaces=[True] * 8 + [False],
        tags=["NNP", "NNP", "VBD", "PRP", "VBZ", "DT", "JJ", "NN", "NN"],
        heads=[1, 2, 2, 4, 2, 7, 7, 4, 4],
        deps=["compound", "nsubj", "ROOT", "nsubj", "ccomp", "det", "amod", "dobj", "npadvmod"],
        ents=["O", "B-PERSON", "O", "O", "O", "O", "B-NORP", "O", "B-DATE"],
    )
    parse.user_data = {"id": "a", "field": "text"}
    folder = tmp_path_factory.mktemp("parses")
    DocBin(docs=[parse], store_user_data=True).to_disk(folder / "one.spacy")
    return read_parses(folder)["a"]


@pytest.fixture
def build(tiny_encoder):
    def build(labels, entities, silver=None):
        spans = [
            [{"field": "text", "start": TEXT.index(m), "end": TEXT.index(m) + len(m)} for m in each[1:]]
            for each in entities
        ]
        gold = [
            {"type": each[0], "mentions": mentions} for each, mentions in zip(entities, spans, strict=True)
        ]
        article = GoldArticle(id="a", text=TEXT, labels=labels, entities=gold)
        pretrained = load_pretrained(str(tiny_encoder))
        config = configure(TrainingOptions(gold=()), pretrained.config, [article], [silver] if silver else [])
        return build_example(article, silver, JointNetwork(config, pretrained.vocabulary))

    return build


def test_the_teacher_gives_names_nominals_and_pronouns_but_no_titles_or_dates(silver):
    text = silver.document.text
    assert [text[name.start : name.end] for name in silver.names] == ["Lin", "German"]
    assert [(text[each.start : each.end], each.kind) for each in silver.headed] == [
        ("she", PRONOUN),
        ("the German plan", NOMINAL),
    ]


def test_a_silver_article_teaches_mentions_and_leaves_a_nationality_any_of_its_types(build, silver):
    example = build([], [], silver)
    assert example.allowed_tags.sum(1).tolist() == [1, 1, 1, 1, 1, 1, 3, 1, 1]
    assert example.word_targets[:2, WORDS.index("plan")].tolist() == [NOMINAL, 2]
    assert example.word_targets[0, WORDS.index("said")] == NO_HEAD
    assert (example.entities == UNKNOWN).all()
    assert (example.clusters.types == -1).all()


def test_a_set_of_names_says_nothing_of_nominals(build):
    example = build(["names"], [("person", "Lin"), ("time", "today")])
    assert example.allowed_tags.argmax(1).tolist() == [0, 1, 0, 0, 0, 0, 0, 0, 0]
    assert (example.word_targets == UNKNOWN).all()


def test_a_set_of_coreference_says_nothing_of_names(build):
    example = build(["coreference"], [("person", "Lin", "she"), ("abstract", "the German plan")])
    assert example.allowed_tags.all()
    assert example.word_targets[0, [3, 7]].tolist() == [PRONOUN, NOMINAL]


def test_the_mentions_of_the_teacher_take_the_entities_of_the_gold(build, silver):
    example = build(["coreference"], [("person", "President Lin", "she")], silver)
    lin, she, german, plan = example.entities.tolist()
    assert (lin, she, german) == (0, 0, UNKNOWN)
    assert plan not in (lin, UNKNOWN)


def test_a_set_of_name_spans_says_nothing_of_coreference_or_of_what_it_leaves_unjudged(build):
    example = build(["name_spans"], [("person", "Lin"), ("unjudged", "German")])
    assert example.allowed_tags.sum(1).tolist() == [1, 1, 1, 1, 1, 1, 3, 1, 1]
    assert (example.entities == UNKNOWN).all()
