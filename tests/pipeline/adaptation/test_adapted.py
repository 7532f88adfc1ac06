import json
from math import log

import pytest

from pipeline.adaptation.adapted import AdaptedModel, mark_main
from pipeline.adaptation.candidates import ChunkGroup
from pipeline.adaptation.chunks import Chunk
from pipeline.analysis import Analysis, FoundEntity
from pipeline.text.document import Document
from schemas.errors import NewsrankError

DOCUMENT = Document("", "Minister Okafor left Lagos for Accra on Monday.")


def span(name):
    return DOCUMENT.text.index(name), DOCUMENT.text.index(name) + len(name)


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ({"Minister Okafor": 1, "Lagos": 0.5, "Accra": -1}, [True, True, False]),
        ({"Monday": 2, "Lagos": -0.5, "Accra": -1}, [False, True, False]),
        ({}, [False, False, True]),
    ],
    ids=["those above zero", "else the best that is an entity", "else the model's own"],
)
def test_the_classifier_says_which_entities_are_main(scores, expected):
    entities = [
        FoundEntity([DOCUMENT.mention(*span(name), "name")], "other", 0.5, main=name == "Accra")
        for name in ("Okafor", "Lagos", "Accra")
    ]
    scored = [(ChunkGroup([Chunk(*span(name), (), ())], 0), score) for name, score in scores.items()]
    mark_main(Analysis(entities), scored)
    assert [entity.main for entity in entities] == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"format_version": 3}', "format_version is 3"),
        (b'{"format_version": 1, "round": 0, "weights": {"bias": NaN}}', "finite"),
        (b"\x80\x04not JSON", "holds no model"),
        (b"[1]", "holds no model"),
    ],
)
def test_a_file_that_is_no_adapted_model_is_refused(tmp_path, content, cause):
    (tmp_path / "a.json").write_bytes(content)
    with pytest.raises(NewsrankError, match=cause):
        AdaptedModel.load(tmp_path / "a.json")


def test_a_file_of_the_first_format_scores_as_it_did_and_also_when_saved_again(tmp_path):
    weights = {"bias": -1, "mentions": 2, "first=0": 0.5, "role=nsubj": 3, "word=first": -7}
    (path := tmp_path / "a.json").write_text(
        json.dumps({"format_version": 1, "round": 0, "weights": weights})
    )
    candidate = ChunkGroup([Chunk(2, 5, ("first",), ("role=nsubj", "word=first"))] * 4, 1)
    # That format's contexts are a tenth of their count, over the root of the number of mentions.
    expected = pytest.approx(-1 + 2 * log(4) + 0.5 + (3 - 7) * 0.1 * 4 / 2)
    assert AdaptedModel.load(path).score(candidate) == expected
    AdaptedModel.load(path).save(path)
    assert AdaptedModel.load(path).score(candidate) == expected
