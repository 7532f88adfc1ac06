import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.lang.en import English
from spacy.tokens import Doc

from pipeline.adaptation.candidates import match_strings, opening_of, weigh_entities
from pipeline.adaptation.chunks import Chunk, proper_chunks
from pipeline.text.document import Document


def chunks(*names):
    return [Chunk(place, place + 1, tuple(name.split()), ()) for place, name in enumerate(names)]


def test_a_chunk_is_a_proper_noun_with_those_that_depend_on_it():
    parse = Doc(
        English().vocab,
        ["Ada", "Okafor", "met", "port", "officials", "in", "Lagos", "Monday"],
        tags=["NNP", "NNP", "VBD", "NN", "NNS", "IN", "NNP", "NNP"],
        deps=["compound", "nsubj", "ROOT", "compound", "dobj", "prep", "pobj", "npadvmod"],
        heads=[1, 2, 2, 4, 2, 2, 5, 2],
    )
    document = Document("", parse.text)
    okafor, lagos, _ = found = list(proper_chunks(document, parse, document.body_start))
    assert [document.text[each.start : each.end] for each in found] == ["Ada Okafor", "Lagos", "Monday"]
    assert {"word=okafor", "after=met", "role=nsubj>met"} <= set(okafor.features)
    assert "through=in>met" in lagos.features


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["ada okafor", "lagos", "okafor", "minister ada okafor"], [[0, 2, 3], [1]]),
        (["okafor", "ada okafor", "ben okafor", "okafor"], [[0, 1, 3], [2]]),
        (["world health organization", "who", "world trade organization"], [[0, 1], [2]]),
    ],
)
def test_mentions_match_exactly_by_their_ending_or_by_initials(names, expected):
    assert [[chunk.start for chunk in entity] for entity in match_strings(chunks(*names))] == expected


def test_confidence_weighs_frequency_first_sentence_and_matches():
    document = Document("", "Ada Okafor spoke. Lagos cheered Okafor.")
    found = [
        Chunk(start := document.text.rindex(name), start + len(name), tuple(name.lower().split()), ())
        for name in ("Ada Okafor", "Lagos", "Okafor")
    ]
    confidences = [candidate.confidence for candidate in weigh_entities(document, found)]
    assert confidences == pytest.approx([0.5 + 0.4 + 0.1 / 2, 0.5 / 2 + 0.4 / 2])


@given(st.sampled_from(["The port shut. ", "word ", "\n", "x"]), st.integers(0, 4000))
def test_the_opening_keeps_the_offsets_of_the_text(unit, times):
    text = unit * times
    opening = opening_of(text)
    assert text.startswith(opening)
    assert min(len(text), 2900) <= len(opening) <= 3000
