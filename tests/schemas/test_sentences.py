import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schemas.sentences import split_sentences


def sentences(text):
    return [text[start:end] for start, end in split_sentences(text)]


@pytest.mark.parametrize(
    "expected",
    [
        ["Gen. Ada Okafor met J. Lin of the U.S. Senate.", "They talked."],
        ["“We won.”", "‘Did we?’ she asked."],
        ["Sales rose 3.5 per cent.", "Étienne left."],
        ["The plant, which was\nbuilt last year, closed."],
        [
            "The dock's owners said on Monday that they had hired Dr.\n"
            "Ada Okafor, who until last year ran the Port of\nLagos.",
            "She starts in May.",
        ],
    ],
)
def test_sentences_end_where_a_reader_ends_them(expected):
    assert sentences(" ".join(expected)) == expected


def test_a_blank_line_ends_a_sentence_that_has_no_full_stop():
    assert sentences("Port reopens\r\n\r\nships are back") == ["Port reopens", "ships are back"]


@pytest.mark.parametrize(
    "lines",
    [
        ["By Jo Lin", "Ships are back."],
        ["Norvik Energy, which supplies most of the diesel in Ghana", "Halden Steel"],
        [
            "What the reopening of the port will mean for the traders of Lagos",
            "Ships are back" + ", and more" * 20 + ".",
        ],
    ],
)
def test_a_byline_a_list_and_a_heading_are_not_taken_for_wrapped_prose(lines):
    assert sentences("\n".join(lines)) == lines


@settings(derandomize=True)
@given(st.text(alphabet='aB. \n\r\t!"”😀'))
def test_sentences_hold_every_visible_character_once_and_in_order(text):
    found = sentences(text)
    assert "".join("".join(found).split()) == "".join(text.split())
    assert all(sentence and sentence == sentence.strip() for sentence in found)
