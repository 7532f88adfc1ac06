from dataclasses import fields

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from pipeline.models.joint.spellings import Case
from pipeline.models.joint.words import Gap, WordCutter, Words, has_words
from pipeline.text.document import Document

VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "##a", "b", "##b", ".", '"', "'", "s"]
CUTTER = WordCutter(VOCABULARY, window_pieces=12)
TEXTS = st.text(alphabet="aAbé .\n“”’😀\u0301\u200b東", max_size=120)


@settings(derandomize=True)
@given(TEXTS, TEXTS)
def test_words_hold_every_visible_character_and_point_into_framed_windows(title, text):
    document = Document(title, text)
    assume(has_words(document))
    words = CUTTER.cut([document])
    spelled = [document.text[start:end] for start, end in zip(words.starts, words.ends, strict=True)]
    assert "".join(spelled) == "".join(document.text.split())
    assert "".join(spelled[: words.body_starts[0]]) == "".join(title.split())

    ids, ends = words.pieces[0], np.cumsum(words.window_lengths)
    assert len(ids) == words.window_lengths.sum()
    assert (words.window_lengths <= 12).all()
    assert (ids[ends - words.window_lengths] == VOCABULARY.index("[CLS]")).all()
    assert (ids[ends - 1] == VOCABULARY.index("[SEP]")).all()
    assert (ids[words.first_pieces] == words.spellings["pieces"][:, 0]).all()
    assert all(0 < length <= 10 for length in np.bincount(words.sentences))


@given(st.lists(st.builds(Document, TEXTS, TEXTS).filter(has_words), min_size=1, max_size=4))
def test_a_batch_is_cut_as_its_documents_are_alone(documents):
    together, alone = CUTTER.cut(documents), Words.join([CUTTER.cut([each]) for each in documents])
    for field in fields(Words):
        assert np.array_equal(getattr(together, field.name), getattr(alone, field.name)), field.name


def test_case_and_layout_are_given_beside_the_uncased_pieces():
    words = CUTTER.cut([Document("AB", "Ab ab. aB")])
    _, cases, gaps = words.pieces[:, words.first_pieces]
    assert cases.tolist() == [Case.UPPER, Case.CAPITALISED, Case.LOWER, Case.NONE, Case.MIXED]
    assert gaps.tolist() == [Gap.TITLE, Gap.PARAGRAPH, Gap.SPACE, Gap.NOTHING, Gap.SPACE]


@pytest.mark.parametrize("text", ["a “b’s” a", 'a "b\'s" a'])
def test_curly_and_straight_quotes_read_alike(text):
    words = CUTTER.cut([Document("", text)])
    assert [VOCABULARY[piece] for piece in words.pieces[0, words.first_pieces]] == [
        "a",
        '"',
        "b",
        "'",
        "s",
        '"',
        "a",
    ]
    assert words.quoted.tolist() == [0, 0, 1, 1, 1, 1, 0]
