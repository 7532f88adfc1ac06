from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.text.document import Document


@settings(derandomize=True)
@given(st.text(), st.text())
def test_each_sentence_maps_back_to_its_own_field(title, text):
    document = Document(title, text)
    for start, end in document.sentences:
        mention = document.mention(start, end, "nominal")
        assert {"title": title, "text": text}[mention.field][mention.start : mention.end] == mention.text
        assert document.offset(mention.field, mention.start) == start


@settings(derandomize=True)
@given(st.text(), st.text("aB .\n"))
def test_the_sentences_of_the_body_hold_all_its_words_and_none_of_the_title(title, text):
    found = [text[start:end] for start, end in Document(title, text).body_sentences]
    assert " ".join(found).split() == text.split()
