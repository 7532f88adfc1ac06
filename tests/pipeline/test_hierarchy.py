from itertools import pairwise

import numpy as np
import pytest

from pipeline.hierarchy import build_hierarchy, nearest_parents

POINTS = np.array([[0.0], [1.0], [10.0], [12.0], [40.0]])


def test_dense_points_cluster_and_a_far_one_stands_alone():
    assert build_hierarchy(POINTS).groups() == [[0, 1], [2, 3], [4]]


def test_lambda_is_one_over_the_distance_at_which_a_point_joins():
    assert build_hierarchy(POINTS).lambdas == pytest.approx([1, 1, 1 / 2, 1 / 2, 1 / 28])


def test_an_entity_hangs_under_the_first_more_salient_one_on_its_branch():
    parents = build_hierarchy(POINTS).parents(range(5), salience=[0.2, 0.9, 0.5, 0.1, 0.3])
    assert parents == [1, None, 1, 2, 1]


@pytest.mark.parametrize("n_points", [0, 1, 2, 3])
def test_few_and_equal_points_are_no_error(n_points):
    hierarchy = build_hierarchy(np.ones((n_points, 4)))
    assert sorted(point for group in hierarchy.groups() for point in group) == list(range(n_points))
    assert np.isfinite(hierarchy.lambdas).all()


def unit_vectors(n_rows, seed):
    vectors = np.random.default_rng(seed).normal(size=(n_rows, 8)).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def test_a_batchs_parents_are_those_of_each_articles_own_tree():
    bounds = np.cumsum([0, 7, 0, 1, 30, 2, 0]).tolist()
    vectors = unit_vectors(bounds[-1], seed=0)
    expected = [
        -1 if parent is None else first + parent
        for first, after in pairwise(bounds)
        for parent in build_hierarchy(vectors[first:after].astype(float)).parents(
            range(after - first), range(after - first, 0, -1)
        )
    ]
    assert nearest_parents(vectors, bounds).tolist() == expected


def test_an_entity_beyond_the_tree_hangs_under_the_nearest_one_in_it():
    vectors = unit_vectors(62, seed=1)
    vectors[-1] = vectors[9]
    assert nearest_parents(vectors, [0, 2, 62])[-1] == 9
