import numpy as np

from pipeline.training.calibration import best_threshold, precise_thresholds
from pipeline.training.held_back import hold_back
from schemas.gold import GoldArticle


def file_of(n_articles, *labels):
    return [GoldArticle(id=f"{labels} {number}", labels=labels) for number in range(n_articles)]


def test_the_end_of_the_first_large_file_with_a_label_is_held_back_from_training():
    files = [file_of(10, "relations"), file_of(200, "roles", "events"), file_of(200, "events")]
    kept, held = hold_back(files)
    assert [len(each) for each in kept] == [10, 184, 200]
    assert held.salience == held.events == files[1][184:]
    assert held.relations == files[0]


def test_the_best_threshold_may_lie_far_below_a_half():
    assert best_threshold([0.2, 0.1, 0.02, 0.01], [True, True, False, False], n_wanted=2) == 0.06


def test_precise_thresholds_are_stricter_with_the_relation_that_is_more_often_wrong():
    scores = np.linspace(0.99, 0.6, 40)[:, None].repeat(2, axis=1)
    hits = scores > [0.7, 0.9]
    thresholds = precise_thresholds(scores, hits, 0.95)
    assert thresholds[0] < thresholds[1]
    assert hits[scores > thresholds].mean() >= 0.95
    assert (scores > thresholds).sum() >= 0.7 * hits.sum()
