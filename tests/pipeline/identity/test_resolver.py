import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.identity import Alias, Aliases, Knowledge, resolve


@pytest.mark.parametrize(
    ("expected", "typed"),
    [
        ("place:united-states", ["usa", "U.S.", "us", "America", "place:united-states"]),
        ("person:angela-merkel", ["Chancellor Merkel", "Mrs Merkel", "merkel", "person:merkel"]),
        ("person:sergei-lavrov", ["Sergei Lavrov", "person:sergey-lavrov"]),
        (
            "organization:microsoft",
            [
                "MSFT",
                "msft",
                "$MSFT",
                "NASDAQ: MSFT",
                "MSFT.O",
                "MSFT US Equity",
                "US5949181045",
                "Microsoft (MSFT)",
            ],
        ),
        ("organization:british-airways", ["British Airways (BA)"]),
        ("organization:atlantic", ["The Atlantic"]),
    ],
)
def test_what_people_type_finds_the_entity(expected, typed):
    assert {text: resolve(text).ids[0] for text in typed} == dict.fromkeys(typed, expected)
    assert all(resolve(text).is_known and not resolve(text).name_key for text in typed)


def test_an_unknown_name_stands_for_any_entity_that_is_called_so():
    meant = resolve("Dr Okafor")
    assert (meant.is_known, meant.name_key) == (False, "okafor")
    assert "person:okafor" in meant.ids
    assert "person:michael-okafor" in resolve("Mike Okafor").ids
    listed = resolve("Sumi Mills (SUMM)")
    assert (listed.name, listed.links) == ("Sumi Mills", {"ticker": "SUMM"})
    assert "organization:sumi-mills" in listed.ids


def test_a_common_word_is_not_a_ticker_and_a_common_surname_is_nobody_in_particular():
    assert not resolve("cost").is_known and not resolve("Smith").is_known
    assert resolve("COST").ids[0] == "organization:costco"


def test_a_name_that_needs_an_article_to_back_it_is_not_known_alone_unless_it_is_a_firms():
    assert [text for text in ("Bank", "King", "CCTV", "total") if resolve(text).is_known] == []
    assert resolve("Delta").ids[0] == "organization:delta-air-lines"


def test_a_word_before_a_famous_name_is_not_dropped():
    assert not resolve("lawsuit angela merkel").is_known


def test_a_firm_covers_what_it_owns_through_its_subsidiaries():
    assert {"organization:google", "organization:youtube"} <= set(resolve("Alphabet").owned)
    assert "organization:alphabet" not in resolve("YouTube").owned


def test_an_alias_answers_for_its_names_and_for_the_ids_that_they_had():
    knowledge = Knowledge(
        Aliases([Alias("Sumi Mills", ("Sumico", "Siemens"), "organization", "c-1", "SUMM")])
    )
    typed = ["Sumico", "c-1", "organization:sumico", "organization:siemens", "$SUMM", "SIE.DE"]
    assert {resolve(text, None, knowledge).ids[0] for text in typed} == {"c-1"}


parts = st.sampled_from(["$", "(", ")", "BA", " ", ":", "person", "The ", "Mr ", ".", "-", "Jr", "of", ", "])


@given(st.lists(parts | st.text(max_size=3), max_size=6).map("".join))
def test_any_text_resolves(text):
    assert all(isinstance(id, str) for id in resolve(text).ids)
