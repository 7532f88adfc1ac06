import numpy as np

from pipeline.training.calibration import best_threshold, precise_threshold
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


def test_a_precise_threshold_stops_before_the_misses_and_trusts_no_handful():
    scores = np.linspace(0.99, 0.6, 40)
    assert precise_threshold(scores, scores > 0.795, 0.95) == 0.8
    assert precise_threshold(scores[:3], np.ones(3, dtype=bool), 0.95) == 0.999
