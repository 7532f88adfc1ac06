import numpy as np

from pipeline.models.joint.clustering import cluster_mentions
from pipeline.models.joint.crf import IMPOSSIBLE
from pipeline.models.joint.forms import read_forms
from pipeline.models.joint.mentions import NAME, NOMINAL, PRONOUN, Mentions
from pipeline.models.joint.spellings import PRONOUNS
from pipeline.models.joint.words import WordCutter
from pipeline.text.document import Document

CUTTER = WordCutter(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"], window_pieces=64)


def cluster(phrases, links, name_type="person"):
    """`links` gives the score of each (mention, antecedent). Returns each mention's entity."""
    words = CUTTER.cut([Document("", " ".join(phrases))])
    lengths = np.array([len(CUTTER.cut([Document("", phrase)])) for phrase in phrases])
    kinds = [PRONOUN if p in PRONOUNS else NAME if p[0].isupper() else NOMINAL for p in phrases]
    mentions = Mentions(lengths.cumsum() - lengths, lengths.cumsum() - 1, np.array(kinds), 0 * lengths)
    scores = np.full((len(phrases), len(phrases)), IMPOSSIBLE)
    for pair, score in links.items():
        scores[pair] = score
    candidates = np.tile(np.arange(len(phrases)), (len(phrases), 1))
    forms = read_forms(words, mentions)
    return cluster_mentions(
        words, mentions, forms, candidates, scores, name_types=[name_type]
    ).owners.tolist()


def test_a_name_a_surname_a_description_and_a_pronoun_make_one_entity():
    links = {(1, 0): 4, (2, 1): 2, (3, 2): 3, (4, 0): -3}
    assert cluster(["Ada Okafor", "Okafor", "the minister", "she", "the port"], links) == [0, 0, 0, 0, 1]


def test_two_people_with_one_surname_stay_two_whatever_the_scores():
    links = {(1, 0): 5, (2, 1): 6, (2, 0): 5}
    assert cluster(["Ada Okafor", "Okafor", "Ben Okafor"], links) == [0, 0, 1]


def test_a_shorter_form_of_a_full_name_is_the_same_person():
    links = {(1, 0): 5, (2, 1): 5}
    assert cluster(["Benjamin Eze Okafor", "Benjamin Okafor", "Ben Okafor"], links) == [0, 0, 0]


def test_a_pronoun_does_not_fuse_two_names():
    assert cluster(["Okafor", "she", "Lin"], {(1, 0): 5, (2, 1): 2}) == [0, 0, 1]


def test_equal_names_join_with_no_link():
    assert cluster(["U.S.", "Ghana", "US", "Ghana"], {}, "place") == [0, 1, 0, 1]


def test_an_abbreviation_joins_the_name_that_it_spells_even_through_a_description():
    phrases = ["Bank of New Ghana", "the lender", "BNG"]
    assert cluster(phrases, {(1, 0): 5, (2, 1): 2}, "organization") == [0, 0, 0]
