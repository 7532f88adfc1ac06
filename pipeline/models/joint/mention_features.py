"""What each mention's place, form and neighbours say of its salience."""

from typing import NamedTuple

import numpy as np

from pipeline.models.joint.arrays import places_in_groups, within
from pipeline.models.joint.clustering import Clusters
from pipeline.models.joint.forms import Forms
from pipeline.models.joint.mentions import NAME, NOMINAL, PRONOUN, Mentions
from pipeline.models.joint.words import Words


class MentionFeatures(NamedTuple):
    """Each has a value for every mention."""

    earliness: np.ndarray
    in_first_sentence: np.ndarray
    in_first_paragraph: np.ndarray
    opens_sentence: np.ndarray
    is_quoted: np.ndarray
    is_nested: np.ndarray
    head_uses: np.ndarray
    word_uses: np.ndarray
    length: np.ndarray
    rarity: np.ndarray
    pieces_per_word: np.ndarray
    is_source: np.ndarray
    is_indefinite: np.ndarray
    is_definite: np.ndarray
    is_speaker: np.ndarray
    # "Okafor's remarks" only borrows its weight from "Okafor".
    holds_name: np.ndarray
    name_share: np.ndarray
    name_weight: np.ndarray
    head_rival: np.ndarray
    word_rival: np.ndarray
    is_outweighed: np.ndarray


class Terms(NamedTuple):
    """For each content word of a mention: its stem's number, and its article's uses of that stem."""

    numbers: np.ndarray
    body_uses: np.ndarray
    in_title: np.ndarray


def count_terms(words: Words, forms: Forms) -> Terms:
    stems = np.concatenate([forms.stems, words.spellings["stem"]])
    articles = np.concatenate([words.articles[forms.words], words.articles])
    distinct, numbers = np.unique(within(articles, stems), return_inverse=True)
    own, used = np.split(numbers, [len(forms.stems)])
    body, title = (
        np.bincount(used[part], minlength=len(distinct)) for part in (~words.in_title, words.in_title)
    )
    return Terms(own, body[own], title[own] > 0)


def describe_mentions(
    words: Words, mentions: Mentions, forms: Forms, clusters: Clusters, terms: Terms
) -> MentionFeatures:
    firsts, lasts = mentions.firsts, mentions.lasts
    articles = words.articles[lasts]
    # Each mention's article's first mention after the title, so that a date or a byline is not the lead.
    leads = np.searchsorted(lasts, words.body_starts)[articles]
    lead_words = np.append(lasts, len(words) - 1)[leads]
    order = np.arange(len(mentions)) - leads
    is_worded = mentions.kinds != PRONOUN
    opens_article, ends_article = firsts == words.bounds[articles], lasts + 1 == words.bounds[articles + 1]
    piece_ends = np.append(words.first_pieces, words.pieces.shape[1] + 1)[lasts + 1] - 2 * ends_article
    reports = np.append(words.spellings["is_reporting"], False)
    openers = words.spellings[firsts]
    counts = np.bincount(clusters.owners)
    return MentionFeatures(
        1 - np.log1p(order.clip(0)).clip(max=6) / 6,
        words.sentences[lasts] <= words.sentences[lead_words],
        words.paragraphs[lasts] <= words.paragraphs[lead_words],
        np.diff(words.sentences[lasts], prepend=-1) > 0,
        words.quoted[lasts],
        mentions.is_nested,
        is_worded * np.log1p(forms.last(terms.body_uses)),
        is_worded * np.log1p(forms.sum(terms.body_uses) / forms.lengths),
        np.log(forms.lengths),
        # A vocabulary lists its pieces from common to rare.
        np.log1p(words.pieces[0, words.first_pieces[lasts]]) - 8.5,
        np.log((piece_ends - words.first_pieces[firsts]) / (lasts - firsts + 1)).clip(max=1.4),
        (reports[lasts + 1] & ~ends_article) | (reports[firsts - 1] & ~opens_article),
        openers["is_indefinite"],
        openers["is_definite"],
        ~is_worded & openers["is_first_person"],
        *_names_within(words, mentions, np.log1p(counts)[clusters.owners]),
        *_rivals(mentions, forms, terms, clusters.owners, counts),
    )


def _names_within(words: Words, mentions: Mentions, weights: np.ndarray) -> list[np.ndarray]:
    """For a nominal: whether it holds a name, the share of it that is one, and how much that is mentioned."""
    is_name = mentions.kinds == NAME
    lengths = words.ends[mentions.lasts] - words.starts[mentions.firsts]
    at_word = np.zeros((2, len(words) + 1))
    at_word[:, mentions.lasts[is_name] + 1] = lengths[is_name], weights[is_name]
    running = at_word.cumsum(1)
    covered, weight = (running[:, mentions.lasts] - running[:, mentions.firsts]) * (mentions.kinds == NOMINAL)
    return [covered > 0, 2 * covered / lengths, weight / 2]


def _rivals(
    mentions: Mentions, forms: Forms, terms: Terms, owners: np.ndarray, counts: np.ndarray
) -> list[np.ndarray]:
    """How much the most mentioned other entity with the same head, or with any same word, is mentioned."""
    word_owners = owners.repeat(forms.lengths)
    is_worded = (mentions.kinds != PRONOUN).repeat(forms.lengths)
    used, users = np.divmod(np.unique((terms.numbers * len(counts) + word_owners)[is_worded]), len(counts))
    order = np.lexsort((-counts[users], used))
    used, users, places = used[order], users[order], places_in_groups(used)
    # The two most mentioned entities that use each stem.
    leaders = np.full((2, terms.numbers.max() + 1), -1)
    leaders[places[places < 2], used[places < 2]] = users[places < 2]
    first, second = leaders[:, terms.numbers]
    rivals = np.append(counts, 0)[np.where(first == word_owners, second, first)]
    same_word = np.maximum.reduceat(rivals, forms.bounds[:-1])
    return [np.log1p(forms.last(rivals)), np.log1p(same_word), same_word > counts[owners]]
