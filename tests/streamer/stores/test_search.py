from datetime import timedelta

import pytest

from schemas.errors import NewsrankError
from streamer.stores.keys import key_of
from streamer.stores.search import Search
from tests.results import NOON, in_order, ranked

NEWS = [
    ranked(
        "aside",
        "Rain closed the port of Lagos all week. Okafor had no comment on the floods.",
        {"place:Lagos": 0.8, "person:Ada Okafor|Okafor": 0.2},
        source="Harbour Post",
    ),
    ranked(
        "profile",
        "By staff. Ada Okafor opened the bridge with her brother Chidi Okafor on Monday.",
        {"person:Ada Okafor": 0.9, "person:Chidi Okafor": 0.6},
        title="A bridge at last",
        source="The Wire",
        hours=1,
    ),
    ranked(
        "firm",
        "Okafor Holdings bought a café in São Paulo from the U.S. government.",
        {"organization:Okafor Holdings": 0.7, "place:São Paulo": 0.3, "place:United States|U.S.": 0.1},
        hours=2,
    ),
    ranked("words", "Okafor's bridge survived the floods.", hours=3, source="The Wire"),
]


@pytest.fixture
def find(store, index):
    index(in_order(NEWS))
    return lambda text="", **filters: [hit.id for hit in store.search(Search(text=text, **filters)).hits]


def test_entities_come_by_salience_once_an_article_and_then_articles_with_only_the_words(store, find):
    found = store.search(Search(text="okafor"))

    assert found.total == 4
    assert [(hit.id, hit.name, hit.salience) for hit in found.hits] == [
        ("profile", "Ada Okafor", 0.9),
        ("firm", "Okafor Holdings", 0.7),
        ("aside", "Ada Okafor", 0.2),
        ("words", None, 0),
    ]
    assert found.hits[0].sentence.startswith("Ada Okafor opened the bridge")
    assert find("okafor", by="entity") == ["profile", "firm", "aside"]
    assert find("okafor", order="time") == ["firm", "profile", "aside", "words"]
    assert find("okafor", by="words") == ["words", "firm", "profile", "aside"]


def test_an_entity_is_found_by_its_id_or_any_of_its_names_whatever_the_accents(find):
    assert find("person:ada-okafor") == find("Ada Okafor") == ["profile", "aside"]
    assert find("sao paulo", by="entity") == find("US", by="entity") == find("united states") == ["firm"]
    assert find("America") == ["firm"]
    assert find("Okafor Ada", by="entity") == find("Okafor Okafor", by="entity") == []


def test_words_must_all_be_in_the_title_or_text(find):
    assert find("FLOODS bridge") == ["words"]
    assert find("last monday") == ["profile"]
    assert find("cafe") == ["firm"]


def test_a_match_by_words_has_the_first_sentence_with_most_of_them(store, index):
    text = "The border is long. A wall\nat the Border is planned. The border wall is late."
    index(in_order([ranked("a", text, title="No moat")]))

    assert store.search(Search(text="border wall")).hits[0].sentence == "A wall at the Border is planned."
    assert store.search(Search(text="moat")).hits[0].sentence == ""


def test_filters_narrow_a_search(store, find):
    hour = timedelta(hours=1)

    assert find("okafor", type="organization") == ["firm"]
    assert find("okafor", main_only=True) == ["profile", "firm"]
    assert find("okafor", source="the wire") == ["profile", "words"]
    assert find("okafor", since=NOON + hour, until=NOON + 3 * hour) == ["profile", "firm"]
    assert find("okafor", story=store.get(["firm"])["firm"].story) == ["firm"]


def test_with_no_text_articles_come_newest_first_with_their_first_entity_that_passes(store, find):
    assert find() == ["words", "firm", "profile", "aside"]
    assert [hit.name for hit in store.search(Search(type="place")).hits] == ["São Paulo", "Lagos"]
    assert find(type="place", main_only=True) == ["aside"]
    assert find(main_only=True, source="The Wire") == ["profile"]


def test_rehashes_and_copies_can_be_left_out(desk_store):
    def find(text, **filters):
        found = desk_store.search(Search(text=text, new_only=True, **filters))
        assert found.total == len(found.hits)
        return [hit.id for hit in found.hits]

    assert desk_store.search(Search(text="Brindle Works")).total == 3
    assert find("Brindle Works") == find("", among=("organization:brindle-works",)) == ["suit", "fire"]
    assert find("foundry") == find("Brindle -noise") == find("Brindle", event="incident") == ["fire"]


def test_pages_of_equal_hits_neither_repeat_nor_skip_one(store, index):
    cast = {"person:Ada Okafor": 0.9, "person:Chidi Okafor": 0.9}
    index(in_order([ranked(f"{n}", f"Ada Okafor met Chidi Okafor w{n}.", cast) for n in range(5)]))

    pages = [store.search(Search(text="Okafor", offset=offset, limit=2)) for offset in (0, 2, 4)]

    assert [hit.id for page in pages for hit in page.hits] == sorted("01234", key=key_of)
    assert {(page.total, hit.name) for page in pages for hit in page.hits} == {(5, "Ada Okafor")}


def test_pages_join_up_across_both_kinds_of_match(store, find):
    for size in (1, 2, 3):
        pages = [find("okafor", offset=offset, limit=size) for offset in range(0, 6, size)]
        assert [found for page in pages for found in page] == find("okafor")
    assert store.search(Search(text="okafor", offset=50)).total == 4


def test_a_stores_own_query_syntax_is_only_text(find):
    assert find('"Lagos*"') == find("(lagos) ^:") == ["aside"]
    assert find("lagos AND rain") == find("lagos NOT rain") == find("words:lagos") == []
    assert find("x'; DROP TABLE articles; --") == find("lagos", source="*") == find("lagos", source="%") == []


@pytest.mark.parametrize(
    ("search", "cause"),
    [
        ({"text": "***"}, "no letters or digits"),
        ({"text": "word " * 40}, "up to 32 words"),
        ({"offset": 9_999, "limit": 2}, "first 10,000 hits"),
        ({"text": "caf\udce9"}, "not valid UTF-8"),
        ({"by": "words"}, "needs some words"),
        ({"since": NOON, "until": NOON}, "must be before"),
    ],
)
def test_a_search_that_cannot_be_made_says_why(search, cause):
    with pytest.raises(NewsrankError, match=cause):
        Search(**search)
