import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.ranked import RankedArticle
from schemas.stored import StoredArticle
from streamer.stores.appearances import LONGEST_SENTENCE, appearances
from tests.results import NOON, ranked


def first_appearance(text, entities, **fields):
    article = ranked("a", text, entities, **fields)
    stored = StoredArticle(**dict(article), story="s", duplicate_of=None, revision=1, received=NOON)
    return appearances(stored, stored.entities)[0]


def test_the_supporting_sentence_is_a_full_one_with_another_main_entity():
    telling = "Regulators fined Acme after a complaint by Ben Ito."
    text = f"Acme (file photo). Shares in Acme were flat for most of the morning. {telling}"

    found = first_appearance(text, {"organization:Acme": 0.9, "person:Ben Ito": 0.6})

    assert (found.sentence, found.other_main) == (telling, ["Ben Ito"])


@pytest.mark.parametrize(
    "opening",
    [
        "A lorry leaves the yard of Acme on a wet morning in May.",
        "Acme closes two kettle factories in the north of Wales",
        f"Acme, a maker of {'kettles, toasters, ' * 30}and irons, closed two factories.",
    ],
    ids=["a caption", "the headline again", "too long to quote"],
)
def test_the_supporting_sentence_tells_the_headline_s_news(opening):
    title = "Acme closes two kettle factories in the north of Wales"
    telling = "Acme said on Monday that both factories would shut by June."

    found = first_appearance(f"{opening}\n\n{telling}", {"organization:Acme": 0.9}, title=title)

    assert found.sentence == telling


def test_an_entity_of_the_title_alone_has_the_title():
    assert first_appearance("", {"organization:Acme": 0.9}, title="Acme is fined").sentence == "Acme is fined"


def test_the_sentences_are_those_that_a_result_carries_and_an_older_one_is_split_as_it_is_read():
    text, acme = "Rain fell all day. Acme shut its gates.", {"organization:Acme": 0.9}
    older = ranked("a", text, acme).model_dump_json(exclude={"sentences"})

    assert RankedArticle.model_validate_json(older).sentences == [(0, 18), (19, 39)]
    assert first_appearance(text, acme, sentences=[(0, 39)]).sentence == text


@given(st.text("ab .\n😀"), st.integers(0, 200), st.text("ab .\n😀"), st.integers(0, 200))
def test_the_sentence_holds_the_mention_and_is_short(before, times_before, after, times_after):
    text = f"{before * times_before}Acme{after * times_after}"

    sentence = first_appearance(text, {"organization:Acme": 0.9}).sentence

    assert "Acme" in sentence
    assert len(sentence.strip("…")) <= LONGEST_SENTENCE
