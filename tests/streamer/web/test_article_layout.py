from hypothesis import given
from hypothesis import strategies as st

from schemas.ranked import Entity, Mention, RankedArticle
from streamer.web.article_layout import cut_at_words, hierarchy, paragraphs, stretches
from tests.results import ranked


def entity(rank, spans=((0, 1),), parent=None):
    mentions = [Mention(field="text", start=start, end=end, text="", kind="name") for start, end in spans]
    about = {"id": f"{rank}", "name": "", "type": "other", "salience": 0, "main": False}
    return Entity(rank=rank, parent=parent, mentions=mentions, **about)


def article(text, entities):
    return RankedArticle(id="1", text=text, model="by-hand", entities=entities)


@st.composite
def overlapping_mentions(draw):
    text = draw(st.text("ab \n😀", min_size=1, max_size=30))
    span = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    spans = draw(st.lists(span, max_size=6))
    return article(text, [entity(rank, [span]) for rank, span in enumerate(spans, 1)])


@given(overlapping_mentions())
def test_stretches_add_up_to_the_text_and_to_each_mention(article):
    found = stretches(article, "text")
    assert "".join(stretch.text for stretch in found) == article.text
    for each in article.entities:
        (mention,) = each.mentions
        own = [stretch for stretch in found if any(marked.entity == each for marked in stretch.within)]
        assert "".join(stretch.text for stretch in own) == article.text[mention.start : mention.end]
        assert [stretch for stretch in found if each.rank in stretch.opens] == own[:1]


@given(overlapping_mentions())
def test_paragraphs_lose_only_white_space(article):
    shown = "".join(stretch.text for paragraph in paragraphs(article) for stretch in paragraph)
    assert "".join(shown.split()) == "".join(article.text.split())


def test_a_mention_within_another_is_the_one_shown():
    inner, outer = stretches(article("Kenya's leader", [entity(1, [(0, 14)]), entity(2, [(0, 5)])]), "text")
    assert (inner.within[0].entity.rank, outer.within[0].entity.rank) == (2, 1)


def test_a_line_is_a_paragraph_unless_the_text_has_blank_lines():
    assert len(paragraphs(ranked("1", "One.\nTwo.\nThree."))) == 3
    assert len(paragraphs(ranked("1", "One,\r\nwrapped.\r\n\r\nTwo."))) == 2


def test_the_hierarchy_puts_each_entity_under_its_parent():
    entities = [entity(rank, parent=parent) for rank, parent in enumerate([None, 1, None, 2, 1], 1)]
    found = [(branch.entity.rank, branch.depth) for branch in hierarchy(article("a", entities))]
    assert found == [(1, 0), (2, 1), (4, 2), (5, 1), (3, 0)]


@given(st.lists(st.none() | st.integers(1, 12), max_size=10))
def test_the_hierarchy_has_each_entity_once_whatever_the_parents(parents):
    entities = [entity(rank, parent=parent) for rank, parent in enumerate(parents, 1)]
    found = hierarchy(article("a", entities))
    assert sorted(branch.entity.rank for branch in found) == [each.rank for each in entities]


def test_words_are_emphasized_as_a_search_matches_them():
    sentence = "OTÁVIO's visit to the U.S. was unusual."
    pieces = cut_at_words(sentence, ["otavio", "us"])
    assert [piece for piece, is_wanted in pieces if is_wanted] == ["OTÁVIO's", "U.S"]
    assert "".join(piece for piece, _ in pieces) == sentence


def test_a_name_is_emphasized_only_where_it_stands_whole():
    pieces = cut_at_words("At noon AT&T met the Bank of Tarn, a bank of note.", ["Bank of Tarn", "AT&T"])
    assert [piece for piece, is_wanted in pieces if is_wanted] == ["AT&T", "Bank of Tarn"]
