import pytest

from pipeline.analysis import Analysis, FoundEntity, FoundRelation
from pipeline.assembly import assemble, relink
from pipeline.identity import default_knowledge
from schemas.article import Article
from schemas.ranked import Mention

NOUNS = ["port", "ship", "crane", "cargo", "dock", "tug", "pier", "barge", "buoy", "tide", "rope"]
ARTICLE = Article(id="a", text=f"{' '.join(NOUNS)} Okafor Lagos okafor")


def found(text, salience, kind="name", **more):
    start = ARTICLE.text.index(text)
    mention = Mention(field="text", start=start, end=start + len(text), text=text, kind=kind)
    return FoundEntity([mention], "other" if kind == "name" else "concept", salience, salience > 0.5, **more)


def names(entities, top=None):
    result = assemble(ARTICLE, Analysis(entities), model="test", top=top)
    return [entity.name for entity in result.entities]


def test_by_default_unnamed_entities_are_listed_only_among_the_top_ten():
    entities = [found("Okafor", 0.1), *(found(noun, 0.9 - n / 20, "nominal") for n, noun in enumerate(NOUNS))]
    assert names(entities) == [*NOUNS[:10], "Okafor"]
    assert names(entities, top="all") == [*NOUNS, "Okafor"]
    assert names(entities, top=2) == NOUNS[:2]


@pytest.mark.parametrize(("salience", "first"), [(0.45, "Lagos"), (0.9, "rope Okafor Lagos")])
def test_a_description_ranks_below_the_names_in_it_unless_it_is_main(salience, first):
    entities = [found("rope Okafor Lagos", salience, "nominal"), found("Lagos", 0.3), found("Okafor", 0.2)]
    result = assemble(ARTICLE, Analysis([*entities, found("port", 0.1, "nominal")]), model="test", top=None)
    ranked = [entity.name for entity in result.entities]
    assert (ranked[0], ranked[-1]) == (first, "port") and ranked.index("Okafor") == ranked.index("Lagos") + 1
    assert relink(result, default_knowledge()) == result
    assert entities[0].salience == salience


def test_entities_with_one_id_merge_and_links_follow_them():
    entities = [found("okafor", 0.3, parent=2), found("Lagos", 0.2, parent=0), found("Okafor", 0.8)]
    relations = [FoundRelation(0, 1, "based_in", 0.6), FoundRelation(2, 1, "based_in", 0.7)]
    relations.append(FoundRelation(0, 2, "relative_of", 0.9))
    result = assemble(ARTICLE, Analysis(entities, relations), model="test", top=None)
    assert [(e.rank, len(e.mentions), e.salience, e.parent) for e in result.entities] == [
        (1, 2, 0.8, None),
        (2, 1, 0.2, 1),
    ]
    assert [(r.head, r.tail, r.confidence) for r in result.relations] == [(1, 2, 0.7)]


def test_a_relation_to_an_entity_below_the_cut_is_left_out():
    analysis = Analysis([found("Okafor", 0.8), found("Lagos", 0.2)], [FoundRelation(0, 1, "based_in", 0.9)])
    assert assemble(ARTICLE, analysis, model="test", top=1).relations == []


def test_a_chain_of_pronouns_alone_is_listed_only_among_all_and_shares_its_id_with_no_other_article():
    mentions = [
        Mention(field="text", start=start, end=start + 1, text="I", kind="pronoun") for start in (0, 7)
    ]
    analysis = Analysis([FoundEntity(mentions, "person", 0.5, False)])
    one, other = (Article(id=id, text="I came. I saw.") for id in "ab")
    assert assemble(one, analysis, model="test", top=None).entities == []
    [first], [second] = (assemble(each, analysis, model="test", top="all").entities for each in (one, other))
    assert first.name == second.name == "I"
    assert first.id != second.id


@pytest.mark.parametrize(
    ("head", "relation", "tail", "is_listed"),
    [
        ("Toyota", "based_in", "Japan", True),
        ("Toyota", "based_in", "Germany", False),
        ("Toyota", "based_in", "Osaka", False),
        ("Norvik", "based_in", "Japan", False),
        ("Houston", "located_in", "Texas", True),
        ("Houston", "located_in", "Ohio", False),
        ("Lexus", "part_of", "Toyota", True),
        ("Honda", "part_of", "Toyota", False),
    ],
)
def test_a_doubtful_relation_is_listed_only_if_the_knowledge_confirms_it(head, relation, tail, is_listed):
    article = Article(id="a", text=f"There was news today of {head} and of {tail}, and it was good.")
    types = {
        "based_in": ("organization", "place"),
        "located_in": ("place",) * 2,
        "part_of": ("organization",) * 2,
    }
    entities = []
    for name, type in zip((head, tail), types[relation], strict=True):
        start = article.text.index(name)
        mention = Mention(field="text", start=start, end=start + len(name), text=name, kind="name")
        entities.append(FoundEntity([mention], type, 0.5, main=True))
    analysis = Analysis(entities, [FoundRelation(0, 1, relation, 0.3, is_sure=False)])
    result = assemble(article, analysis, model="test", top=None)
    assert bool(result.relations) == is_listed
    assert relink(result, default_knowledge()) == result
