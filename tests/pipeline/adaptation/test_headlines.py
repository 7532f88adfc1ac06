import numpy as np
import pytest

from pipeline.adaptation.candidates import ChunkGroup
from pipeline.adaptation.chunks import Chunk
from pipeline.adaptation.headlines import NO_HEADLINE, HeadlinePrecision, is_in_headline, measure_precision


@pytest.mark.parametrize(
    ("headline", "matches"),
    [("U.S. Senate’s vote", True), ("Senate of the US", False), ("Bus senate", False)],
)
def test_a_headline_must_have_the_words_in_sequence(headline, matches):
    assert is_in_headline(ChunkGroup([Chunk(0, 1, ("us", "senate"), ())], 1), headline) == matches


def test_the_control_takes_as_many_by_confidence_and_shares_out_a_tie():
    is_main = np.array([False, True, False, True, True])
    confidences, in_headline = np.array([0.9, 0.5, 0.5, 0.1, 1]), np.array([0, 1, 0, 1, NO_HEADLINE])
    assert measure_precision(is_main, confidences, in_headline) == HeadlinePrecision(1, (0 + 1 / 2) / 2)
