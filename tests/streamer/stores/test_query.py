"""`OR`, `-word`, phrases, and the forms of a word."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from streamer.stores.query import parse
from streamer.stores.search import Search
from streamer.stores.words import inflections
from streamer.views.suggestions import completions, near_names
from tests.results import in_order, ranked

NEWS = [
    ranked("recall", "Tarn Rail recalled its brakes after a dock strike.", {"organization:Tarn Rail": 0.6}),
    ranked("cup", "The Tarn Rail Cup was won at the dock.", {"event:Tarn Rail Cup": 0.9}, hours=1),
    ranked("pole", "Lech Zawałęk saw a strike on the dock.", {"person:Lech Zawałęk": 0.9}, hours=2),
    ranked("firm", "Q&Z recalls phones.", {"organization:Q&Z": 0.9}, hours=3),
    ranked("letters", "From Q to Z, and Søndrevik too.", hours=4),
]


def test_a_search_has_alternatives_exclusions_phrases_and_the_forms_of_words(store, index):
    index(in_order(NEWS))

    def find(text, **filters):
        found = store.search(Search(text=text, **filters))
        assert found.total == len(found.hits)
        return [hit.id for hit in found.hits]

    assert find("Tarn Rail") == ["recall", "cup"], "the entity itself comes first"
    assert find("Zawalek OR Q&Z") == ["firm", "pole"]
    assert find("brakes OR phones OR nothing") == ["firm", "recall"]
    assert find("Tarn Rail -strikes") == find("dock -strike") == ["cup"]
    assert find("-dock") == ["letters", "firm"]
    assert find('"dock strike"') == find("“Dock Strike” OR moat") == ["recall"]
    assert find('dock -"dock strike"') == ["pole", "cup"]
    assert find("recalling") == ["firm", "recall"]
    assert find('"recalls"') == find("Q&Z") == find("q&z", by="words") == ["firm"]
    assert find("Zawalek", by="entity") == find("Zawałęk", by="words") == ["pole"]
    assert find("Sondrevik") == find("Søndrevik") == ["letters"]

    among = ("organization:tarn-rail", "person:lech-zawalek")
    assert find("", among=among) == ["pole", "recall"]
    assert find("recall", among=among) == find("strike -saw", among=among) == ["recall"]
    assert find("", among=()) == []
    assert store.search(Search(text="recall", by="words")).hits[1].marks == ["recalled"]

    assert [entity.name for entity in completions(store, "tarn ra")] == ["Tarn Rail Cup", "Tarn Rail"]
    assert near_names(store, "Tarn Rial")[0].name == near_names(store, "Karn Rail")[0].name == "Tarn Rail"
    assert near_names(store, "Tarpaulin") == completions(store, '"') == []


@pytest.mark.parametrize(
    ("word", "same", "other"),
    [
        ("company", "companies", "companion"),
        ("stopped", "stops", "stoppage"),
        ("hire", "hiring", "hirsute"),
        ("taxes", "tax", "taxi"),
        ("news", "news", "new"),
        ("university", "universities", "universe"),
    ],
)
def test_a_word_matches_its_plurals_and_tenses_and_no_other_word(word, same, other):
    assert same in inflections(word)
    assert word in inflections(same)
    assert other not in inflections(word)


def test_a_dash_or_an_or_that_is_no_operator_stays_in_the_name():
    for name in ("Portland OR", "Tarn - Rail", "Tarn-Rail", 'Ada "Ace" Okafor'):
        query = parse(name)
        assert ([each.text for each in query.alternatives], query.excluded) == ([name], ())


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["OR", " ", "-", '"', "“", "&", "*", "ł", "ab", "seed", "\n"])).map("".join))
def test_any_text_gives_terms_of_plain_words(text):
    query = parse(text)
    for term in (*query.terms, *query.excluded):
        assert term.forms
        assert all(forms and all(map(str.isalnum, forms)) for forms in term.forms)
