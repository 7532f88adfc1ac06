import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pipeline.meaning import with_meaning
from schemas.ranked import RankedArticle
from streamer.indexing.stories.likeness import EVIDENCE, Comparer
from streamer.indexing.stories.sketch import sketch
from tests.results import ranked


def about(firm, text):
    return with_meaning(ranked(text, text.format(firm), {f"organization:{firm}": 0.9}))


def likeness(first, second):
    candidates = Comparer().candidates(sketch(first), np.array([sketch(second)]), np.ones(1))
    return candidates.evidence[0, EVIDENCE.index("best_meaning")]


def test_other_words_for_an_event_are_nearer_than_another_event():
    lawsuit = about("Acme", "{} faces a lawsuit from its employees over wages.")

    reworded = likeness(lawsuit, about("Acme", "Workers sued {} in court for unpaid salaries."))

    assert (
        reworded
        > likeness(lawsuit, about("Acme", "{} unveils an electric scooter with a longer range.")) + 0.2
    )


def test_names_have_no_part_in_it():
    text = "{} recalled its kettles."

    assert about("Acme", text).meaning == about("Harlow Cement", text).meaning


@given(st.text(), st.text())
def test_any_text_has_a_valid_meaning_or_none(title, text):
    result = with_meaning(ranked("a", text, title=title))

    assert RankedArticle.model_validate(dict(result)).meaning == result.meaning
