from itertools import pairwise, product

import numpy as np
import pytest
import torch

from pipeline.models.joint.crf import Crf

LENGTHS = np.array([3, 1, 4])


@pytest.fixture
def crf():
    torch.manual_seed(0)
    crf = Crf(n_types=2).requires_grad_(False)
    crf.transitions.normal_()
    crf.transitions[0, 0] = 0
    return crf


def scored_paths(crf, scores):
    """Every path in which an inside tag follows a tag of its own type."""
    for path in product(range(5), repeat=len(scores)):
        steps = list(pairwise([0, *path, 0]))
        if all(after not in (2, 4) or before in (after, after - 1) for before, after in steps):
            yield sum(crf.transitions[step] for step in steps) + scores[range(len(path)), path].sum(), path


def test_decoding_finds_the_best_legal_path_of_each_chain(crf):
    scores = 3 * torch.randn(LENGTHS.sum(), 5)
    expected = [tag for chain in scores.split(LENGTHS.tolist()) for tag in max(scored_paths(crf, chain))[1]]
    assert crf.decode(scores.numpy(), LENGTHS).tolist() == expected


def test_the_loss_sums_over_every_path_that_a_partial_label_allows(crf):
    scores = torch.randn(LENGTHS.sum(), 5)
    allowed = torch.rand(scores.shape) < 0.5
    allowed[:, 1] = True
    expected = 0
    for chain, tags in zip(scores.split(LENGTHS.tolist()), allowed.split(LENGTHS.tolist()), strict=True):
        paths = list(scored_paths(crf, chain))
        fitting = [score for score, path in paths if tags[range(len(path)), path].all()]
        expected += torch.stack([score for score, _ in paths]).logsumexp(0) - torch.stack(fitting).logsumexp(
            0
        )
    assert float(crf.loss(scores, allowed, LENGTHS)) == pytest.approx(float(expected), abs=1e-4)


@pytest.mark.parametrize("seed", range(8))
def test_words_that_are_surely_outside_change_no_path(crf, seed):
    torch.manual_seed(seed)
    scores = 2 * torch.randn(LENGTHS.sum(), 5)
    scores[torch.rand(len(scores)) < (seed + 1) / 8, 0] = 20
    expected = [tag for chain in scores.split(LENGTHS.tolist()) for tag in max(scored_paths(crf, chain))[1]]
    assert crf.decode(scores.numpy(), LENGTHS).tolist() == expected
