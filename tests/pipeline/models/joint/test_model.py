"""The shipped model on copy as newsrooms write it."""

import json
import shutil

import pytest

from pipeline import Ranker
from pipeline.models.joint.storage import SHIPPED
from schemas.errors import NewsrankError
from schemas.ranked import CLEAR_TONE

TITLE = "Okafor quits as Ghana raises fuel prices"
TEXT = (
    "Ghana's finance minister, Ada Okafor, resigned on Monday after the government raised fuel prices. "
    "Okafor said she had opposed the increase. "
    "“I cannot defend it,” the minister told reporters in Accra.\n\n"
    "Tomas Lindqvist, the chief executive of Norvik Energy, said that fuel prices would rise again. "
    "His company supplies most of the diesel used in Ghana."
)


@pytest.fixture(scope="module")
def ranker():
    return Ranker(device="cpu", top="all")


def rank(ranker, title=TITLE, text=TEXT):
    [result] = ranker.rank([{"title": title, "text": text}])
    return result, {entity.id: entity for entity in result.entities}


def test_names_descriptions_and_pronouns_make_one_entity(ranker):
    okafor = rank(ranker)[1]["person:ada-okafor"]
    assert {"Ada Okafor", "Okafor", "the minister", "she"} <= {mention.text for mention in okafor.mentions}
    assert (okafor.name, okafor.type, okafor.main) == ("Ada Okafor", "person", True)


def test_an_unnamed_subject_outranks_a_name_in_passing(ranker):
    _, entities = rank(ranker)
    [prices] = [entity for entity in entities.values() if entity.name == "fuel prices"]
    assert prices.rank < entities["place:accra"].rank
    assert not entities["place:accra"].main


def test_a_relation_comes_with_the_sentence_that_gives_it(ranker):
    result, entities = rank(ranker)
    ends = entities["person:tomas-lindqvist"].rank, entities["organization:norvik-energy"].rank
    [evidence] = [
        each.evidence for each in result.relations if (each.head, each.tail, each.type) == (*ends, "leads")
    ]
    assert getattr(result, evidence.field)[evidence.start : evidence.end] == (
        "Tomas Lindqvist, the chief executive of Norvik Energy, said that fuel prices would rise again."
    )


def test_each_party_has_its_own_tone_and_events(ranker):
    _, entities = rank(
        ranker,
        "Halden Steel fined over river spill",
        "Halden Steel was fined $40 million on Monday for polluting a river, the Environment Agency said. "
        "The company admitted that acid had leaked from its works for weeks, and killed thousands of fish. "
        "Elsewhere, shares in Norvik Energy jumped 9% after it reported a record profit.",
    )
    fined, rising = entities["organization:halden-steel"], entities["organization:norvik-energy"]
    assert (fined.rank, fined.main, fined.events[0]) == (1, True, "legal")
    assert fined.tone <= -CLEAR_TONE and rising.tone >= CLEAR_TONE and not rising.main


@pytest.mark.parametrize(
    ("title", "text", "main"),
    [
        (
            "Bird flu spreads",
            "Bird flu has been found on 40 more farms. Bird flu can infect cattle.",
            "bird flu",
        ),
        (
            "Norvik posts record profit",
            "Norvik made a record profit of $2 billion. Its shares rose.",
            "norvik",
        ),
    ],
)
def test_an_unnamed_entity_is_main_only_as_the_topic_itself(ranker, title, text, main):
    result, _ = rank(ranker, title, text)
    assert [entity.name.lower() for entity in result.entities if entity.main] == [main]


def test_wire_furniture_and_line_breaks_are_no_part_of_a_name(ranker):
    _, entities = rank(
        ranker,
        "UPDATE 2-Halden Steel names new chief - Coastal Post",
        "Halden Steel (NYSE: HLD) said on Monday that it chose Amara\nNwosu as its next chief executive.",
    )
    assert {id for id, entity in entities.items() if entity.main} == {
        "organization:halden-steel",
        "person:amara-nwosu",
    }
    assert not any(word in id for id in entities for word in ("nyse", "update"))


def test_a_model_of_the_first_format_still_ranks(release):
    ranker = Ranker(release.folder / "pipeline/models/joint/shipped", device="cpu")
    result, entities = rank(ranker)
    okafor = entities["person:ada-okafor"]
    assert (result.model, okafor.main, okafor.tone, okafor.events) == ("joint-1", True, None, [])
    assert "leads" in {relation.type for relation in result.relations}


def test_two_people_with_one_surname_are_two(ranker):
    _, entities = rank(ranker, text=f"{TEXT} The union's leader, Ben Okafor, called a strike.")
    assert {"person:ada-okafor", "person:ben-okafor"} <= entities.keys()


@pytest.mark.parametrize(
    "title", [TITLE.title(), TITLE.upper(), f"🔥 {TITLE} ⛽", "Okafor’s ‘last day’ in Ghana"]
)
def test_a_headline_in_any_style_gives_its_names_and_no_others(ranker, title):
    _, entities = rank(ranker, title)
    in_title = {
        e.id for e in entities.values() for m in e.mentions if m.field == "title" and m.kind == "name"
    }
    assert in_title == {"person:ada-okafor", "place:ghana"}


def test_no_headline_is_needed(ranker):
    assert rank(ranker, title="")[1]["person:ada-okafor"].main


def test_on_a_cpu_a_result_is_exactly_the_same_in_any_batch(ranker):
    article, other = {"title": TITLE, "text": TEXT}, {"text": "Brazil raised interest rates. " * 40}
    assert ranker.rank([other, article, other])[1] == ranker.rank([article])[0]


def test_the_shipped_model_fits_its_size():
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) <= 40_000_000


def test_a_model_of_a_newer_format_is_refused(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"format_version": 3}))
    with pytest.raises(NewsrankError, match="format_version is 3"):
        Ranker(tmp_path)


def test_weights_that_were_cut_short_are_refused(tmp_path):
    for name in ("config.json", "vocabulary.txt"):
        shutil.copy(SHIPPED / name, tmp_path)
    (tmp_path / "model.safetensors").write_bytes((SHIPPED / "model.safetensors").read_bytes()[:100_000])
    with pytest.raises(NewsrankError, match="holds no model"):
        Ranker(tmp_path)
