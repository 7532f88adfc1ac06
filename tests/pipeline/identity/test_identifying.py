import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.analysis import FoundEntity
from pipeline.identity import Alias, Aliases, Knowledge, ids_of
from pipeline.identity.identifying import Identifier
from schemas.article import Article
from schemas.ranked import ENTITY_TYPES, Mention
from tests.marks import MARK, identities, ids, ranked


@pytest.mark.parametrize(
    ("expected", "articles"),
    [
        (
            "place:united-states",
            "[U.S.|L] [the United States|O] [America’s|L] [Americans|P] [United States of America|L]",
        ),
        ("place:germany", "[German|L] [the Germans|p] [Federal Republic of Germany|L]"),
        ("place:france", "[French|L] [FRANCE|L]"),
        ("place:ivory-coast", "[Côte d’Ivoire|L] [Ivorian|L]"),
        ("place:myanmar", "[Burma|L] [Burmese|L]"),
        ("place:lyon", "[Lyon, France|L] [the French city of Lyon|l]"),
        ("organization:apple", "[Apple Inc.|O] [Apple|O] [Apple, Inc|X] [Apple's|O]"),
        ("organization:sumi-logistics", "[Sumi Logistics|P] [Sumi Logistics|L] [Sumi Logistics Ltd|O]"),
        ("organization:sumi", "[Sumi Co., Ltd.|O] [Sumi S.A.|O] [Sumi GmbH & Co. KG|O]"),
        ("organization:marks-and-spencer", "[Marks & Spencer plc|O] [Marks and Spencer|O]"),
        ("organization:nato", "[Nato|X] [North Atlantic Treaty Organisation|O]"),
        ("organization:united-nations-security-council", "[U.N. Security Council|O] [Security Council|O]"),
        (
            "person:jose-nunez",
            "[José Núñez|P] [Dr. Jose Nunez|P] [former Prime Minister José Núñez MP|P] [José A. Núñez|P]",
        ),
        ("person:ada-okafor", "[Secretary of State Ada Okafor|P] [Sen. Ada Okafor|P]"),
    ],
)
def test_each_spelling_alone_gives_the_one_id(expected, articles):
    assert {ids(mark[0])[0] for mark in MARK.finditer(articles)} == {expected}


@pytest.mark.parametrize(
    "marked",
    [
        "[Jordan|P] visited [Jordan|L]",
        "[WHO|O] and [The Who|O]",
        "[Sumi UK|O], [Sumi Foods|O] and [Sumi|O]",
        "[Ada Okafor Jr.|P] and [Ada Okafor|P]",
        "[Stephen King|P], [King Stephen|P] and [Stephen|X]",
        "[Niger|L], [Nigerian|L], [Guinea|L] and [Guinea-Bissau|L]",
        "[Ada Okafor|P] and [Ben Okafor|P]: which [Okafor|P]?",
        "[Union Station|L] in the [US|L]",
        "[Paris|L], Texas is far from [Paris|L], France",
    ],
)
def test_different_entities_keep_different_ids(marked):
    found = ids(marked)
    assert len(set(found)) == len(found)


@pytest.mark.parametrize(
    ("marked", "name"),
    [
        ("[Okafor|P1] spoke. [Ada Okafor|P1] is [the mayor|p1], and [Ms Okafor|P1] won.", "Ada Okafor"),
        ("[Pennywort Foods|O1] said [Pennywort|O1] was sorry. [Pennywort|O1] shut.", "Pennywort Foods"),
        ("[Sumi|O1] said [Sumi Music|O1] grew, and [Sumi|O1] rose.", "Sumi"),
        ("[UQW|O1] struck. [UQW|O1] is the [United Quay Workers|O1].", "United Quay Workers"),
        ("[Ursula von der Leyen|P] spoke. [Mrs von der Leyen|P] left.", "Ursula von der Leyen"),
        (
            "The [Green Valleys Dairy Council|O] ([GVDC|X]) met. The [GVDC|O] voted.",
            "Green Valleys Dairy Council",
        ),
        ("The [Eastern Cricket Board|O] (ECB) met. The [ECB|O] voted.", "Eastern Cricket Board"),
        ("[Pennywort Foods|O] shut. [Pennywort|O] was sorry.", "Pennywort Foods"),
        (
            "[Gvda|O1] met. [Gvda|O1] is the [Green Valleys Dairy Association|O1].",
            "Green Valleys Dairy Association",
        ),
        ("[UKQA|O1] met. [UKQA|O1] is the [UK Quay Agency|O1].", "UK Quay Agency"),
        ("[Ilse Van Aar|P1] spoke. [Van Aar|P1] sat, and [Van Aar|P1] left.", "Ilse Van Aar"),
        ("[Sumi|O] rose, and [SUMI|X] fell.", "Sumi"),
        ("The [Bank of Kenya Workers|O] met. The [BKW|O] voted.", "Bank of Kenya Workers"),
    ],
)
def test_short_forms_take_the_full_name_that_the_article_gives(marked, name):
    assert {identity.name for identity in identities(marked)} == {name}


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[Georgia|L] voted, and crowds filled Tbilisi.", "place:georgia"),
        ("[Georgia|L] voted, and crowds filled Atlanta.", "place:georgia-us-state"),
        ("[Washington|L] apples ship from Seattle.", "place:washington-state"),
        ("[Washington|L] warned the president.", "place:washington-dc"),
        ("The [Senate|O] voted, and [Ohio|L] cheered.", "organization:united-states-senate"),
        ("The [Senate|O] voted, and [Australia|L] cheered.", "organization:australian-senate"),
        ("The [US Senate|O] voted, and [Australia|L] cheered.", "organization:united-states-senate"),
        ("In [Ottawa|L], Ontario, it snowed.", "place:ottawa"),
        ("In [Lima|L], Pa\u0301ez spoke.", "place:lima"),
        ("From [London|L], Texas and Ohio they came.", "place:london"),
    ],
)
def test_the_article_settles_a_shared_name(marked, expected):
    assert ids(marked)[0] == expected


def test_two_places_that_the_model_joined_are_parted_only_on_sure_cues():
    both = (
        "Wine from [Georgia|L1] left Batumi. It reached Savannah, [Georgia|L1]. [Georgia|L1] thanked Tbilisi."
    )
    assert ids(both) == ["place:georgia", "place:georgia-us-state"]
    assert [len(entity.mentions) for entity in ranked(both).entities] == [2, 1]
    assert ids("Atlanta leads [Georgia|L1]. Russia meddled in [Georgia|L1].") == ["place:georgia-us-state"]


def test_pronouns_alone_give_no_identity():
    it = Mention(field="text", start=0, end=2, text="It", kind="pronoun")
    entities = [FoundEntity([it] * count, "other", 0.5, False) for count in (1, 2)]
    identifier = Identifier(Article(id="a", text="It rains."), entities, Knowledge())
    assert [identifier.identity(0), identifier.identity(1)] == [None, None]


ALIASES = Aliases(
    [
        Alias("Cloudflare", ("NET",)),
        Alias("Meta Platforms", ("Facebook Inc.", "the social network"), "organization", "Q380"),
        Alias("Ford Motor", ("Ford",), "organization"),
        Alias("Amazon.com", ("Amazon",), "organization"),
        Alias("Amazon basin", ("Amazon",), "place"),
        Alias("Cricket Board", ("ECB",)),
        Alias("Larkspur Wire", type="ignore"),
    ]
)


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[NET|X] rose as [Cloudflare, Inc.|O] grew", ["organization:cloudflare"] * 2),
        ("Its [net income|x], its [net|x] and the [Net|X]", ["other:net-income", "other:net", "other:net"]),
        ("The [National Entrance Test|X] ([NET|X])", ["other:national-entrance-test"] * 2),
        ("[Facebook|X], [the social network|o]", ["Q380"] * 2),
        (
            "[Harrison Ford|P] drove. [Ford|P] likes [Ford|O].",
            ["person:harrison-ford"] * 2 + ["organization:ford-motor"],
        ),
        ("The [ECB|O] met", ["organization:cricket-board"]),
        ("At the [ford|l]", ["place:ford"]),
        ("[Amazon|O] in the [Amazon|L]", ["organization:amazoncom", "place:amazon-basin"]),
        ("He told [Larkspur Wire|O] in [Lagos|L]", [None, "place:lagos"]),
    ],
)
def test_aliases_merge_rename_and_ignore(marked, expected):
    assert ids(marked, ALIASES) == expected


def test_a_ticker_is_not_read_into_a_headline_in_capitals():
    assert ids("[NET|X] INCOME RISES", ALIASES, field="title") == ["other:net"]


def test_a_listed_name_gives_the_ids_that_results_have():
    assert ids_of("U.S.") == {"place:united-states"}
    assert ids_of("NET", aliases=ALIASES) == {"organization:cloudflare"}
    assert ids_of("Facebook", aliases=ALIASES) == {"Q380"}
    assert ids_of("Georgia", "place") == {"place:georgia", "place:georgia-us-state"}
    assert "person:ada-okafor" in ids_of("President Ada Okafor")
    assert ids_of("Larkspur Wire", aliases=ALIASES) == set()


words = st.sampled_from(["Dr.", "King", "of", "the", "Inc.", "US", "’s", "(AB)", "Georgia", ",", "A."])
names = st.lists(words | st.text(min_size=1, max_size=4), min_size=1, max_size=5).map(" ".join)


@given(st.lists(names, min_size=1, max_size=3), st.sampled_from(ENTITY_TYPES))
def test_any_name_gives_no_identity_or_a_short_plain_id(texts, kind):
    mentions = [Mention(field="text", start=0, end=len(text), text=text, kind="name") for text in texts]
    entities = [FoundEntity(mentions, kind, 0.5, False)]
    identity = Identifier(Article(id="a", text=texts[0]), entities, Knowledge(ALIASES)).identity(0)
    assert identity is None or (identity.name and re.fullmatch(r"[a-z]+:[a-z0-9+#-]{1,100}", identity.id))
