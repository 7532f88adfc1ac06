import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_array

from pipeline.adaptation.adapted import AdaptedModel
from pipeline.adaptation.candidates import ChunkGroup
from pipeline.adaptation.chunks import Chunk
from pipeline.adaptation.classifier import train_svm
from pipeline.adaptation.corpus import Corpus
from pipeline.adaptation.rounds import self_train
from pipeline.adaptation.seeds import low_cutoff
from schemas.errors import NewsrankError


def feed(headline, *, confidences=(0.9, 0.6)):
    """Ada is the subject of every article, and a seed in every other one."""
    corpus = Corpus()
    for number in range(200):
        subject = ChunkGroup([Chunk(2, 5, ("ada",), ("role=nsubj",))] * 3, confidences[number % 2])
        others = [ChunkGroup([Chunk(900, 905, (f"town{n}",), ("role=pobj",))], 0.1) for n in range(9)]
        corpus.add([subject, *others], headline)
    return corpus


def test_the_low_cutoff_is_the_posters_formula():
    # The mean is 0.28, the main mean 1, the deviation 0.36 and the main share a fifth.
    cutoff = low_cutoff(np.array([1, 0.1, 0.1, 0.1, 0.1]), np.arange(5) == 0)
    assert cutoff == pytest.approx((1 / 0.28) * (0.72 / 0.36 - 1) * (0.2 / 0.8 * 1))


def test_adagrad_shortens_its_steps_and_the_hinge_stops_at_the_margin():
    samples, labels = csr_array([[1.5, 0]]), np.array([True])
    weights = [train_svm(samples, labels, steps=steps) for steps in (1, 2, 3)]
    second = 0.5 + 0.5 / 2**0.5
    assert_allclose(weights, [[0.5, 0], [second, 0], [second, 0]], atol=0.001)
    assert weights[2][0] < weights[1][0], "beyond the margin, only the penalty pulls"


def test_self_training_spreads_from_the_seeds_to_the_whole_feed():
    first, second = self_train(feed("Ada wins"), rounds=1)
    assert (first.positive, first.negative, first.total, first.articles) == (100, 900, 1000, 100)
    assert (first.training.f1, first.extracted, first.headline_precision.extracted) == (1, 200, 1)
    assert (second.positive, second.articles) == (200, 200)


def test_later_rounds_drop_what_the_first_let_in_and_the_seeds_mistakes():
    def entity(name, role, mentions, confidence):
        return ChunkGroup([Chunk(2, 5, (name,), (f"role={role}",))] * mentions, confidence)

    corpus = Corpus()
    for number in range(200):
        # In every tenth article, the confidence takes a date for the subject.
        sure, unsure = (0.9, 0.6) if number % 10 else (0.6, 0.9)
        subject, date = entity("ada", "nsubj", 4, sure), entity("monday", "npadvmod", 2, unsure)
        corpus.add([subject, date, *[entity("lagos", "pobj", 1, 0.1)] * 8], "Ada wins")
    first, *_, last = self_train(corpus, rounds=2)
    assert (first.extracted, first.headline_precision.extracted) == (400, 0.5)
    assert (last.extracted, last.headline_precision.extracted, last.headline_precision.control) == (
        200,
        1,
        0.9,
    )
    saved = AdaptedModel.from_weights(last.number, last.weights)
    assert saved.score(date) < 0 < saved.score(subject)


def test_headlines_change_the_score_and_not_the_classifier():
    named, other, none = (
        [*self_train(feed(each), rounds=2)][-1] for each in ("Ada wins", "Town3 floods", "")
    )
    assert (other.headline_precision.extracted, none.headline_precision) == (0, None)
    assert named.weights == other.weights == none.weights


@pytest.mark.parametrize("corpus", [Corpus(), feed("", confidences=(0.5, 0.5))])
def test_a_feed_with_no_seeds_is_refused(corpus):
    with pytest.raises(NewsrankError, match="no seeds"):
        list(self_train(corpus, rounds=1))
