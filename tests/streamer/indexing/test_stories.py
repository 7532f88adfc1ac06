import random
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline import Ranker
from streamer.indexing.stories.layout import weights_of
from streamer.indexing.stories.sketch import sketch_all
from streamer.stores.sqlite.store import SqliteStore
from streamer.views.stories import get_stories
from tests.results import deletion, in_order, ranked, version

WIRE = (
    "Harlow Cement will close its Dunmore quarry in June and lay off 340 workers, the firm said on Tuesday. "
    "Chief executive Mara Quill blamed the price of electricity, which has doubled since the kiln was lit. "
    "The union called the closure a betrayal and promised pickets at the gates. Dunmore has dug lime for "
    "ninety years, and one household in five depends on the quarry. Harlow Cement shares rose slightly. "
    "The council will meet next week to discuss retraining grants and the future of the flooded pits."
)
FOLLOW_UP = (
    "Pickets gathered at the Dunmore quarry after Harlow Cement said on Tuesday that 340 workers would lose "
    "their jobs. Union leaders demanded talks with Mara Quill over the closure of the lime pits."
)
OTHER = "Harlow Cement sponsors a yacht. The crew will sail from Lisbon to Recife in a regatta this autumn."
HARLOW = {"organization:Harlow Cement": 0.9}
CLOSURE = {**HARLOW, "place:Dunmore": 0.7, "person:Mara Quill": 0.4}


def placements(store):
    return {article.id: (article.story, article.duplicate_of) for article in store.export()}


def stories(store):
    found = {}
    for article_id, (story, _) in placements(store).items():
        found.setdefault(story, []).append(article_id)
    return list(found.values())


def lightly_edited(text, seed):
    """Some words are changed, the end is cut, and the outlet adds lines of its own."""
    chance = random.Random(seed)
    words = text.split()[: chance.randint(65, 90)]
    for at in chance.sample([at for at, word in enumerate(words) if word.islower()], 3):
        words[at] = chance.choice(["reportedly", "now", "also", ""])
    return f"From our newsroom {seed}. {' '.join(words)} More follows."


def test_forty_edited_copies_are_one_story_and_each_points_at_the_first(store, index):
    copies = [ranked(f"copy-{n}", lightly_edited(WIRE, n), CLOSURE, hours=n) for n in range(40)]

    index(in_order([ranked("wire", WIRE, CLOSURE), *copies]))

    found = placements(store)
    story, original = found.pop("wire")
    assert original is None
    assert set(found.values()) == {(story, "wire")}


def test_other_reports_of_an_event_share_its_story_and_other_news_of_the_firm_does_not(store, index):
    index(in_order([ranked("wire", WIRE, CLOSURE), ranked("yacht", OTHER, HARLOW)]))
    index([version(ranked("next", FOLLOW_UP, CLOSURE, hours=20), 3)])

    assert stories(store) == [["wire", "next"], ["yacht"]]
    assert placements(store)["next"][1] is None


def test_stories_and_copies_are_known_after_a_restart(store, index, start_indexer):
    index([version(ranked("wire", WIRE, CLOSURE))])

    start_indexer(store)(in_order([ranked("next", FOLLOW_UP, CLOSURE), ranked("copy", WIRE, CLOSURE)], 2))

    assert stories(store) == [["wire", "next", "copy"]]
    assert placements(store)["copy"][1] == "wire"


def test_a_revision_keeps_its_story_and_is_no_copy_of_itself(store, index):
    index(in_order([ranked("wire", WIRE, CLOSURE), ranked("copy", WIRE, CLOSURE)]))
    before = placements(store)

    index(in_order([ranked(id, lightly_edited(WIRE, 1), CLOSURE) for id in ("wire", "copy")], 3))

    assert placements(store) == before


def test_reports_from_one_template_on_different_firms_are_not_copies(sqlite_store, start_indexer):
    text = WIRE.replace("Harlow Cement", "Tarn Aggregates").replace("Mara Quill", "Ivo Brandt")
    other = ranked("other", text, {"organization:Tarn Aggregates": 0.9, "person:Ivo Brandt": 0.4})

    start_indexer(sqlite_store)(in_order([ranked("wire", WIRE, CLOSURE), other]))

    assert placements(sqlite_store)["other"][1] is None


def test_articles_far_apart_in_time_are_different_stories(sqlite_store, start_indexer):
    articles = [
        ranked("wire", WIRE, CLOSURE),
        ranked("years-before", FOLLOW_UP, CLOSURE, hours=-24 * 1000),
        ranked("late-arrival", FOLLOW_UP, CLOSURE, hours=-5),
    ]

    start_indexer(sqlite_store)(in_order(articles))

    assert stories(sqlite_store) == [["wire", "late-arrival"], ["years-before"]]


@pytest.mark.parametrize("year", [1, 1970, 2099])
@pytest.mark.parametrize("wrong", ["wire", "copy"])
def test_a_date_that_cannot_be_true_does_not_hide_a_copy(sqlite_store, start_indexer, year, wrong):
    dates = {wrong: {"published": datetime(year, 1, 1, tzinfo=UTC)}}

    start_indexer(sqlite_store)(
        in_order(ranked(id, WIRE, CLOSURE, **dates.get(id, {})) for id in ("wire", "copy"))
    )

    assert placements(sqlite_store)["copy"][1] == "wire"


def test_a_shared_sum_of_money_makes_no_story(sqlite_store, start_indexer):
    texts = [
        "Tarn will spend 64m francs ($71m) on a ferry. The 64m francs come from a loan.",
        "A Belgian painting has sold for 64m francs ($71m). No work by Ivo Brandt had reached 64m francs.",
    ]

    start_indexer(sqlite_store)(in_order(ranked(text, text) for text in texts))

    assert len(stories(sqlite_store)) == 2


@pytest.mark.parametrize(
    ("second", "entities"),
    [
        ("Harlow Cement said it would sponsor a yacht.", HARLOW),
        ("Tarn Dairy opens a creamery in Dunmore.", {"organization:Tarn Dairy": 0.9, "place:Dunmore": 0.4}),
    ],
)
def test_with_no_meaning_a_shared_name_makes_no_story(sqlite_store, start_indexer, second, entities):
    first = ranked("first", "Harlow Cement said it would shut Dunmore.", {**HARLOW, "place:Dunmore": 0.4})

    start_indexer(sqlite_store)(in_order([first, ranked("second", second, entities)]))

    assert len(stories(sqlite_store)) == 2


def test_each_article_says_how_new_it_is_to_its_story(store, index):
    fact = "Harlow Cement also said that police had seized its accounts in a bribery inquiry."
    texts = {"wire": WIRE, "copy": WIRE, "update": f"{WIRE} {fact}", "copied-update": f"{WIRE} {fact}"}

    index(in_order(ranked(id, text, CLOSURE) for id, text in texts.items()))

    wire, copy, update, copied_update = store.export()
    assert len(stories(store)) == 1
    assert (wire.novelty, copy.novelty, copied_update.novelty) == (1, 0, 0)
    assert update.is_development
    assert update.text[update.new_fact.start : update.new_fact.end] == fact
    assert update.duplicate_of is None
    assert [(each.first_article, each.latest_development) for each in get_stories(store, [wire.story])] == [
        ("wire", "update")
    ]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (
            WIRE,
            f"{WIRE} Sign up for our morning newsletter on Harlow Cement, quarries, kilns and aggregates.",
        ),
        (WIRE[: WIRE.index("Dunmore has dug")], WIRE),
    ],
)
def test_a_promotion_or_the_rest_of_a_trimmed_text_is_no_new_fact(sqlite_store, start_indexer, first, second):
    start_indexer(sqlite_store)(
        in_order([ranked("first", first, CLOSURE), ranked("second", second, CLOSURE)])
    )

    assert placements(sqlite_store)["second"][1] == "first"


def test_a_batch_that_a_crash_left_half_stored_is_placed_as_if_it_had_not(store, start_indexer):
    batch = in_order([ranked("wire", WIRE, CLOSURE), ranked("next", FOLLOW_UP, CLOSURE)])
    start_indexer(store)(batch[1:])

    start_indexer(store)(batch)

    assert store.get(["wire"])["wire"].novelty == 1


def test_only_the_latest_articles_are_remembered(sqlite_store, start_indexer):
    texts = {"wire": WIRE, "comet": "A comet.", "rain": "Rain.", "wire-again": WIRE, "rain-again": "Rain."}

    start_indexer(sqlite_store, story_capacity=2)(in_order(ranked(*each) for each in texts.items()))

    assert stories(sqlite_store) == [["wire"], ["comet"], ["rain", "rain-again"], ["wire-again"]]


def test_a_revision_with_other_news_leaves_its_story(sqlite_store, start_indexer):
    index = start_indexer(sqlite_store)
    index(in_order([ranked("live", WIRE, CLOSURE), ranked("next", FOLLOW_UP, CLOSURE)]))

    index([version(ranked("live", "A comet will be visible from Chile tonight."), 3)])

    assert stories(sqlite_store) == [["next"], ["live"]]


def test_nothing_becomes_a_copy_of_a_deleted_article(sqlite_store, start_indexer):
    index = start_indexer(sqlite_store)
    index([version(ranked("wire", WIRE, CLOSURE))])

    index([deletion("wire", 2), version(ranked("copy", WIRE, CLOSURE), 3)])

    assert placements(sqlite_store)["copy"][1] is None


def test_articles_with_no_telling_words_stay_apart(sqlite_store, start_indexer):
    texts = ["…", "!!!", "It is.", "It was."]

    start_indexer(sqlite_store)(in_order(ranked(text, text) for text in texts))

    assert len(stories(sqlite_store)) == 4


@given(st.text(), st.text())
def test_any_text_has_a_sketch_whose_weights_are_of_length_one_or_empty(title, text):
    (found,) = sketch_all([ranked("a", text, title=title)])

    assert (weights_of(found["words"]) ** 2).sum() == pytest.approx(float(found["words"].any()), abs=0.03)


@given(st.lists(st.sampled_from([WIRE, FOLLOW_UP, "", "…", "On Monday in May 2013"]) | st.text(), max_size=5))
def test_a_sketch_is_the_same_in_any_batch(texts):
    articles = [ranked("a", text) for text in texts]

    assert sketch_all(articles).tobytes() == b"".join(sketch_all([each]).tobytes() for each in articles)


def test_articles_that_are_judged_together_get_the_stories_that_they_would_alone(tmp_path, start_indexer):
    sequel = "Union leaders ended the pickets at the Dunmore quarry after talks with Mara Quill on the pits."
    changes = in_order(
        [
            ranked("wire", WIRE, CLOSURE),
            ranked("yacht", OTHER, HARLOW),
            ranked("next", FOLLOW_UP, CLOSURE),
            ranked("copy-of-next", FOLLOW_UP, CLOSURE),
            ranked("sequel", sequel, {"place:Dunmore": 0.7, "person:Mara Quill": 0.4}),
        ]
    )
    found = []
    for batches in ([changes], [[change] for change in changes]):
        with SqliteStore(tmp_path / str(len(batches))) as store:
            store.prepare()
            list(map(start_indexer(store), batches))
            found.append((list(store.export()), list(store.sketches(9))))
            assert stories(store)[0][:3] == ["wire", "next", "copy-of-next"]

    assert found[0] == found[1]


@pytest.mark.parametrize(
    ("text", "months", "year"),
    [
        ("On Sept. 3, 2013 the pit, dug in 1921, flooded.", [8], 2013),
        ("Workers may march to the pit, all 340 of them.", [], 0),
        ("It opens in March and closes in May.", [2, 4], 0),
    ],
)
def test_a_sketch_has_the_months_and_the_latest_year_that_the_text_names(text, months, year):
    (found,) = sketch_all([ranked("a", text)])

    assert (found["dates"][7:].nonzero()[0].tolist(), found["year"]) == (months, year)


def test_the_sketches_of_0_1_0_still_find_a_trimmed_copy_and_a_follow_up(old_folder, start_indexer):
    with SqliteStore(old_folder) as store:
        store.prepare()
        old = next(store.export())
        words = old.text.split()
        texts = {"copy": words[: len(words) * 3 // 4], "next": random.Random(0).sample(words, len(words))}
        fields = old.model_dump(include={"title", "published"})
        later = Ranker(device="cpu").rank(
            {**fields, "id": id, "text": " ".join(text)} for id, text in texts.items()
        )

        start_indexer(store)(in_order(later, 100))

        assert [placements(store)[id] for id in texts] == [(old.story, old.id), (old.story, None)]
