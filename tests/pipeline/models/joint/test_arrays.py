from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pipeline.models.joint.arrays import commonest, expand_runs, ranks_in_groups

PAIRS = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), max_size=20)


def columns(pairs):
    return np.array(pairs, dtype=np.int64).reshape(-1, 2).T


@given(PAIRS)
def test_runs_expand_to_their_indices(runs):
    expected = [
        (run, index) for run, (first, length) in enumerate(runs) for index in range(first, first + length)
    ]
    assert list(zip(*expand_runs(*columns(runs)), strict=True)) == expected


@given(PAIRS)
def test_a_rank_counts_the_higher_values_and_the_earlier_equal_ones_of_its_group(items):
    expected = [
        sum(g == group and (v, -n) > (value, -number) for n, (g, v) in enumerate(items))
        for number, (group, value) in enumerate(items)
    ]
    assert ranks_in_groups(*columns(items)).tolist() == expected


@given(PAIRS)
def test_the_commonest_value_of_a_group_is_given_by_its_first_item(items):
    groups = sorted({group for group, _ in items})
    winners = [Counter(item for item in items if item[0] == group).most_common(1)[0][0] for group in groups]
    assert commonest(*columns(items)).tolist() == [items.index(winner) for winner in winners]
