"""Each faster way of running the network against plain single precision, an article at a time."""

from pathlib import Path

import numpy as np
import pytest
import torch

from pipeline.models.joint import coreference, int8
from pipeline.models.joint.model import JointModel, place_model
from pipeline.models.joint.storage import SHIPPED, load_network
from pipeline.stages import Stages
from pipeline.text.document import Document
from schemas.article import Article

SAMPLES = (Path(__file__).parents[4] / "samples/articles.jsonl").read_text(encoding="utf-8").splitlines()
ARTICLES = [Article.model_validate_json(line) for line in SAMPLES[::3]]
# Among them, one with no word and one with no mention.
ARTICLES[2:2] = [Article.model_construct(id="none", text=text) for text in (" ", "?!")]

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")


def with_torch(dtype, group_characters):
    network = load_network(SHIPPED).to(dtype)
    return JointModel(network, network.encoder, Stages(), threads=1, group_characters=group_characters)


def placed(device):
    return place_model(load_network(SHIPPED), torch.device(device), Stages(), threads=None)


def findings(model):
    """Each entity's salience by its first mention, and every relation."""
    saliences, relations = {}, set()
    for number, analysis in enumerate(model.analyze(ARTICLES)):
        keys = [(number, entity.mentions[0], entity.type) for entity in analysis.entities]
        saliences |= {key: entity.salience for key, entity in zip(keys, analysis.entities, strict=True)}
        relations |= {(keys[each.head], keys[each.tail], each.type) for each in analysis.relations}
    return saliences, relations


@pytest.fixture(scope="module")
def reference():
    return findings(with_torch(torch.float32, 0))


def assert_close(model, reference, *, shared, gap):
    (saliences, relations), (expected, expected_relations) = findings(model), reference
    both = saliences.keys() & expected.keys()
    assert 2 * len(both) >= shared * (len(saliences) + len(expected))
    assert 2 * len(relations & expected_relations) >= shared * (len(relations) + len(expected_relations)) > 0
    assert np.mean([abs(saliences[key] - expected[key]) for key in both]) < gap


def test_articles_batched_together_give_what_they_give_alone(reference):
    assert_close(with_torch(torch.float32, 10**6), reference, shared=1, gap=1e-4)


def test_int8_is_close(reference):
    assert_close(placed("cpu"), reference, shared=0.85, gap=0.02)


def test_the_gpu_code_in_half_precision_is_close_when_run_on_a_cpu(reference):
    assert_close(with_torch(torch.float16, 10**6), reference, shared=0.95, gap=0.005)


@needs_cuda
def test_cuda_is_close(reference):
    model = placed("cuda")
    assert all(weight.is_cuda and weight.dtype == torch.float16 for weight in model.network.parameters())
    assert_close(model, reference, shared=0.95, gap=0.005)


def test_mentions_scored_in_stretches_give_what_they_give_at_once(reference, monkeypatch):
    monkeypatch.setattr(coreference, "MENTIONS_AT_ONCE", 128)
    assert_close(with_torch(torch.float32, 10**6), reference, shared=1, gap=1e-4)


def test_training_attends_as_ranking_does():
    network = load_network(SHIPPED)
    words = network.cutter.cut([Document(article.title, article.text) for article in ARTICLES[:2]])
    expected = network.encoder(words)
    network.encoder.training = True  # Its parts go on without dropout.
    assert torch.allclose(network.encoder(words), expected, atol=1e-4)


def test_unsigned_weights_for_older_processors_give_the_same(monkeypatch):
    expected = findings(placed("cpu"))
    monkeypatch.setattr(int8, "signed_products_saturate", lambda: True)
    assert_close(placed("cpu"), expected, shared=0.95, gap=0.005)
