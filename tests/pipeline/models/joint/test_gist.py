import pytest

from pipeline import Ranker
from streamer.indexing.stories.likeness import EVIDENCE, Comparer, find_candidates
from streamer.indexing.stories.sketch import sketch_all

LAWSUIT = "Harlow Cement faces a lawsuit from its employees over wages."


@pytest.fixture(scope="module")
def ranker():
    return Ranker(device="cpu")


def likeness(first, second):
    sketches = sketch_all([first, second])
    (candidates,) = find_candidates([Comparer().compare(sketches[0], sketches[1:])._replace(close=[0])])
    return candidates.evidence[0, EVIDENCE.index("best_meaning")]


def test_other_words_for_an_event_are_nearer_than_another_event_of_the_same_firm(ranker):
    reworded = "Workers sued Harlow Cement in court for unpaid salaries."
    other = "Harlow Cement unveils an electric mixer with a longer range."

    lawsuit, *later = ranker.rank({"text": text} for text in (LAWSUIT, reworded, other))

    assert likeness(lawsuit, later[0]) > likeness(lawsuit, later[1]) + 0.2


def test_a_text_of_names_alone_has_no_meaning(ranker):
    names, sentence = ranker.rank([{"text": "Harlow Cement, Mara Quill, Dunmore."}, {"text": LAWSUIT}])

    assert names.meaning is None
    assert sentence.meaning == ranker.rank([{"text": LAWSUIT}])[0].meaning is not None
