"""What counts and positions say of each entity's salience."""

from typing import NamedTuple

import numpy as np

from pipeline.models.joint.arrays import group_max, places_in_groups, within
from pipeline.models.joint.clustering import Clusters
from pipeline.models.joint.config import JointConfig
from pipeline.models.joint.forms import Forms
from pipeline.models.joint.mention_features import Terms, count_terms, describe_mentions
from pipeline.models.joint.mentions import KINDS, NAME, PRONOUN, Mentions
from pipeline.models.joint.words import Words

N_TITLE_FEATURES = 8
N_UNTYPED_FEATURES = 40


class Prominence(NamedTuple):
    """`body` and `title` have a row for each entity, `mentions` for each mention.

    Only `title` knows the title, because the weak labels are learnt with the title hidden.
    """

    body: np.ndarray
    title: np.ndarray
    mentions: np.ndarray


def n_body_features(config: JointConfig) -> int:
    """`Prominence.body`, and then the entity's type."""
    return N_UNTYPED_FEATURES + len(config.name_types) + len(config.nominal_types)


class _ByEntity:
    """Reduces a value for each mention to one for each entity, over some of the mentions."""

    def __init__(self, clusters: Clusters, chosen: np.ndarray) -> None:
        self._chosen = np.flatnonzero(chosen)
        self._owners, self._n_entities = clusters.owners[self._chosen], len(clusters)
        self.count = np.bincount(self._owners, minlength=len(clusters))

    def sum(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._owners, values[self._chosen], self._n_entities)

    def mean(self, values: np.ndarray) -> np.ndarray:
        return self.sum(values) / np.maximum(self.count, 1)

    def max(self, values: np.ndarray) -> np.ndarray:
        return group_max(self._owners, values[self._chosen], self._n_entities)

    def distinct(self, values: np.ndarray) -> np.ndarray:
        _, firsts = np.unique(within(self._owners, values[self._chosen]), return_index=True)
        return np.bincount(self._owners[firsts], minlength=self._n_entities)


def measure_prominence(words: Words, mentions: Mentions, forms: Forms, clusters: Clusters) -> Prominence:
    lasts, articles, n_articles = mentions.lasts, clusters.articles, len(words.documents)
    body, worded = _ByEntity(clusters, ~words.in_title[lasts]), _ByEntity(clusters, mentions.kinds != PRONOUN)
    names = _ByEntity(clusters, mentions.kinds == NAME)
    terms = count_terms(words, forms)
    each = describe_mentions(words, mentions, forms, clusters, terms)

    body_starts, body_lengths = (
        part[words.articles[lasts]] for part in (words.body_starts, words.bounds[1:] - words.body_starts)
    )
    progress = (lasts - body_starts).clip(0) / body_lengths.clip(1)
    is_named = names.count > 0
    columns = [
        np.log1p(body.count),
        *(np.log1p(body.sum(mentions.kinds == kind)) for kind in range(len(KINDS))),
        body.count / group_max(articles, body.count, n_articles).clip(1)[articles],
        np.sqrt(body.count / np.bincount(articles, body.count).clip(1)[articles]) * 3,
        *(1 / (1 + _n_above(articles, body.count, rivals)) for rivals in (slice(None), is_named)),
        np.log1p(body.distinct(words.sentences[lasts])),
        np.log1p(body.distinct(words.paragraphs[lasts])),
        body.max(1 - progress),
        body.max(progress),
        *map(body.max, (each.earliness, each.in_first_sentence, each.in_first_paragraph, each.is_speaker)),
        *(np.log1p(body.sum(feature)) for feature in (each.earliness**2, each.opens_sentence)),
        *map(body.mean, (each.is_quoted, each.is_nested, each.is_source)),
        *map(worded.max, (each.head_uses, each.word_uses, each.length, each.is_indefinite)),
        *map(worded.mean, (each.rarity, each.pieces_per_word, each.is_definite)),
        *map(worded.mean, (each.holds_name, each.name_share, each.name_weight)),
        *map(worded.mean, (each.head_rival, each.word_rival, each.is_outweighed)),
        np.log1p(names.distinct(forms.whole)),
        is_named,
        worded.count == 0,
        body.count == 1,
        np.log(np.diff(words.bounds) / 400)[articles],
        np.log((1 + np.bincount(articles, is_named)) / 20)[articles],
    ]
    title = _title_features(words, mentions, forms, clusters, terms, worded)
    return Prominence(*(np.array(table, dtype=np.float32).T for table in (columns, title, each)))


def entity_types(mentions: Mentions, clusters: Clusters, config: JointConfig) -> np.ndarray:
    """Each entity's index in the name types and then the nominal types.

    One with no name has the type that most of its nominals and pronouns have. A nominal counts double.
    """
    headed, n_types = mentions.kinds != NAME, len(config.nominal_types)
    cells = clusters.owners[headed] * n_types + mentions.types[headed]
    votes = np.bincount(cells, 2.0 - (mentions.kinds[headed] == PRONOUN), len(clusters) * n_types)
    unnamed = len(config.name_types) + votes.reshape(-1, n_types).argmax(1)
    return np.where(clusters.types >= 0, clusters.types, unnamed)


def _n_above(articles: np.ndarray, counts: np.ndarray, rivals: np.ndarray | slice) -> np.ndarray:
    """For each entity, how many of the rivals in its article have a higher count."""
    width = counts.max() + 1
    codes = articles * width + counts
    theirs = np.sort(codes[rivals])
    return np.searchsorted(theirs, (articles + 1) * width) - np.searchsorted(theirs, codes, "right")


def _title_features(
    words: Words, mentions: Mentions, forms: Forms, clusters: Clusters, terms: Terms, worded: _ByEntity
) -> list[np.ndarray]:
    titled, articles = _ByEntity(clusters, words.in_title[mentions.lasts]), clusters.articles
    shared = forms.sum(terms.in_title.astype(np.int64)) / forms.lengths
    return [
        (words.body_starts > words.bounds[:-1])[articles],
        titled.count > 0,
        titled.max(1 / (1 + places_in_groups(words.articles[mentions.lasts]))),
        (titled.count > 0) / np.bincount(articles, titled.count > 0).clip(1)[articles],
        titled.count == np.bincount(clusters.owners),
        worded.max(shared),
        worded.mean(shared),
        worded.max(forms.last(terms.in_title)),
    ]
