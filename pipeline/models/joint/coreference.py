"""Antecedent scoring (Liu 2020, section 3.3), from coarse to fine.

Each mention is compared with a fixed number of others, so the cost is linear: the best of those within
reach, and the latest ones anywhere before it that share its wording.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from pipeline.models.joint.arrays import log_bucket, on_device, within
from pipeline.models.joint.crf import IMPOSSIBLE
from pipeline.models.joint.dropout import Dropout
from pipeline.models.joint.forms import Forms
from pipeline.models.joint.mentions import KINDS, MENTION_WIDTH, MENTIONS_AT_ONCE, NAME, Mentions
from pipeline.models.joint.words import Words

_REACH = 192
_BLOCK = 64
_KEPT = 12
_COARSE_WIDTH = 64
_PRODUCT_WIDTH = 96
_PAIR_WIDTH = 128
_BUCKETS = 12


class _Facts(NamedTuple):
    """What is known of each mention without the network. The last five are its `Forms`."""

    article_start: Tensor
    first_word: Tensor
    last_word: Tensor
    kind: Tensor
    sentence: Tensor
    paragraph: Tensor
    quoted: Tensor
    in_title: Tensor
    whole: Tensor
    head: Tensor
    first: Tensor
    initials: Tensor
    prefix: Tensor


_MATCHES = (
    ("whole", "whole"),
    ("head", "head"),
    ("first", "first"),
    ("head", "first"),
    ("first", "head"),
    ("whole", "head"),
    ("head", "whole"),
    ("whole", "initials"),
    ("initials", "whole"),
    ("prefix", "prefix"),
)
_N_FLAGS = len(_MATCHES) + 7


class Antecedents(NamedTuple):
    """For each mention, candidates by their index in the batch, and their scores. Having none scores 0."""

    candidates: Tensor
    scores: Tensor

    @classmethod
    def join(cls, parts: Iterable["Antecedents"]) -> "Antecedents":
        return cls(*map(torch.cat, zip(*parts, strict=True)))


class AntecedentScorer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.dropout = Dropout(0.2)
        self.anaphor = nn.Linear(MENTION_WIDTH, _COARSE_WIDTH + _PRODUCT_WIDTH + _PAIR_WIDTH)
        self.antecedent = nn.Linear(MENTION_WIDTH, _COARSE_WIDTH + _PRODUCT_WIDTH + _PAIR_WIDTH)
        self.coarse_distances = nn.Parameter(-torch.arange(_BUCKETS).repeat(len(KINDS), 1) / 3)
        self.pair = nn.Linear(_PRODUCT_WIDTH + _N_FLAGS, _PAIR_WIDTH)
        # By the anaphor's kind: distances in mentions, sentences and words. Last, the pair's two kinds.
        self.buckets = nn.EmbeddingBag(4 * len(KINDS) * _BUCKETS, _PAIR_WIDTH, mode="sum")
        self.output = nn.Linear(_PAIR_WIDTH, 1)
        nn.init.normal_(self.buckets.weight, std=0.1)

    def forward(
        self, vectors: Tensor, words: Words, mentions: Mentions, forms: Forms
    ) -> Iterator[tuple[Antecedents, Antecedents]]:
        """Stretch by stretch: the coarse scores of all within reach, and the fine scores of the few kept."""
        table = on_device(_describe(words, mentions, forms), vectors)
        facts, alike = table.tensor_split([len(_Facts._fields)])
        query, anaphors = self.anaphor(self.dropout(vectors)).tensor_split([_COARSE_WIDTH], 1)
        key, antecedents = self.antecedent(self.dropout(vectors)).tensor_split([_COARSE_WIDTH], 1)
        key, antecedents = functional.pad(key, (0, 0, _REACH, _BLOCK)), antecedents.contiguous()

        for first in range(0, len(vectors), MENTIONS_AT_ONCE):
            part = slice(first, min(first + MENTIONS_AT_ONCE, len(vectors)))
            rows = torch.arange(first, part.stop, device=vectors.device)
            coarse = self._score_within_reach(query[part], key[first:], rows, _Facts(*facts[:, part]))
            best, kept = coarse.scores.topk(_KEPT)
            candidates = torch.cat(
                [alike.T[part], coarse.candidates.gather(1, kept).masked_fill(best <= IMPOSSIBLE, -1)], 1
            )
            repeated = (candidates[:, :, None] == candidates[:, None, :]).tril(-1).any(2)
            unusable, candidates = repeated | (candidates < 0), candidates.clamp(min=0)
            scores = self._score_pairs(anaphors[part], antecedents, facts, rows, candidates)
            yield coarse, Antecedents(candidates, scores.masked_fill(unusable, IMPOSSIBLE))

    def _score_pairs(
        self, anaphors: Tensor, antecedents: Tensor, facts: Tensor, rows: Tensor, candidates: Tensor
    ) -> Tensor:
        factor, term = anaphors[:, None].tensor_split([_PRODUCT_WIDTH], 2)
        other_factor, other_term = functional.embedding(candidates, antecedents).tensor_split(
            [_PRODUCT_WIDTH], 2
        )
        flags, buckets = _compare(facts, rows[:, None], candidates)
        # The flags are scaled up, or the many noisy inputs beside them would drown them early in training.
        hidden = (
            self.pair(torch.cat([factor * other_factor, 3 * flags.to(factor.dtype)], 2)) + term + other_term
        )
        hidden = hidden + self.buckets(buckets.flatten(0, 1)).view_as(hidden)
        return self.output(self.dropout(hidden.relu())).squeeze(2).float()

    def _score_within_reach(self, query: Tensor, key: Tensor, rows: Tensor, facts: _Facts) -> Antecedents:
        """`key` starts a reach before the first of the rows, which starts a block."""
        queries = functional.pad(query, (0, 0, 0, -len(query) % _BLOCK)).view(-1, _BLOCK, _COARSE_WIDTH)
        keys = key.unfold(0, _REACH + _BLOCK, _BLOCK)[: len(queries)]
        mention, distances = rows[:, None], torch.arange(1, _REACH + 1, device=query.device)
        products = (
            (queries @ keys).flatten(0, 1)[: len(query)].gather(1, mention % _BLOCK + _REACH - distances)
        )
        scores = products.float() / 4 + self.coarse_distances[:, log_bucket(distances, _BUCKETS)][facts.kind]
        candidates = mention - distances
        elsewhere = candidates < facts.article_start[:, None]
        return Antecedents(candidates.clamp(min=0), scores.masked_fill(elsewhere, IMPOSSIBLE))


def _describe(words: Words, mentions: Mentions, forms: Forms) -> np.ndarray:
    """The rows of `_Facts`, then rows of earlier mentions that are worded alike (or -1)."""
    lasts = mentions.lasts
    articles = words.articles[lasts]
    places = [words.sentences[lasts], words.paragraphs[lasts], words.quoted[lasts], words.in_title[lasts]]
    keys = np.stack([forms.whole, forms.head, forms.first, forms.initials, forms.prefix])
    numbers = np.unique(within(articles, keys), return_inverse=True)[1].reshape(keys.shape)
    alike = [
        _latest_holder(numbers[:2], numbers[:2], np.ones_like(keys[:2], dtype=bool)),
        _latest_holder(numbers[1:], numbers, (keys != 0) & (mentions.kinds == NAME)),
    ]
    article_starts = np.searchsorted(articles, articles)
    return np.vstack([article_starts, mentions.firsts, lasts, mentions.kinds, *places, keys, *alike])


def _latest_holder(wanted: np.ndarray, held: np.ndarray, is_held: np.ndarray) -> np.ndarray:
    """For each number that a mention wants, the latest earlier one that holds it. Mentions are columns."""
    n_mentions = wanted.shape[1]
    columns = np.arange(n_mentions)
    codes = np.sort(np.append(-1, (held * n_mentions + columns)[is_held]))
    numbers, holders = np.divmod(codes[np.searchsorted(codes, wanted * n_mentions + columns) - 1], n_mentions)
    return np.where(numbers == wanted, holders, -1)


def _compare(facts: Tensor, mention: Tensor, candidates: Tensor) -> tuple[Tensor, Tensor]:
    """For each mention and candidate, yes-or-no features and bucket numbers."""
    own, other = _Facts(*facts[:, mention]), _Facts(*facts[:, candidates])
    flags = [(getattr(own, a) == getattr(other, b)) & (getattr(own, a) != 0) for a, b in _MATCHES]
    same_paragraph = own.paragraph == other.paragraph
    flags += [
        own.first_word <= other.last_word,
        same_paragraph,
        own.quoted > other.quoted,
        own.quoted < other.quoted,
        (own.quoted + other.quoted == 2) & same_paragraph,
        (own.quoted + other.quoted == 2) & ~same_paragraph,
        other.in_title > 0,
    ]
    distances = [mention - candidates, own.sentence - other.sentence, own.first_word - other.last_word]
    buckets = torch.cat([log_bucket(torch.stack(distances, 2), _BUCKETS), other.kind[:, :, None]], 2)
    feature = torch.arange(4, device=candidates.device)
    return torch.stack(flags, 2), (feature * len(KINDS) + own.kind[:, :, None]) * _BUCKETS + buckets
