"""Finds mentions: names by a CRF, nominals and pronouns by their head word."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from pipeline.models.joint.arrays import expand_runs, join_shifted, on_device, on_host
from pipeline.models.joint.config import JointConfig
from pipeline.models.joint.crf import IMPOSSIBLE, Crf
from pipeline.models.joint.dropout import Dropout
from pipeline.models.joint.words import Gap, Words
from schemas.ranked import MentionKind

KINDS: tuple[MentionKind, ...] = ("name", "nominal", "pronoun")
NAME, NOMINAL, PRONOUN = range(3)
# A word that heads no nominal or pronoun. Names are the tagger's, so their number is free.
NO_HEAD = NAME
LONGEST_NOMINAL = 10
MENTION_WIDTH = 256
# Bounds the memory that a very long article takes.
MENTIONS_AT_ONCE = 4096


@dataclass(frozen=True)
class Mentions:
    """A batch's mentions, ordered by last word. A nominal's last word is its head.

    `types` indexes the name types for a name, and the nominal types for the others.
    """

    firsts: np.ndarray
    lasts: np.ndarray
    kinds: np.ndarray
    types: np.ndarray

    @classmethod
    def from_rows(cls, rows: np.ndarray) -> Self:
        return cls(*rows[np.argsort(rows[:, 1], kind="stable")].T)

    @classmethod
    def join(cls, parts: Sequence[Self], words: Sequence[Words]) -> Self:
        return cls(
            join_shifted([part.firsts for part in parts], map(len, words)),
            join_shifted([part.lasts for part in parts], map(len, words)),
            np.concatenate([part.kinds for part in parts]),
            np.concatenate([part.types for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.firsts)

    @property
    def is_nested(self) -> np.ndarray:
        """Whether each stands within another, as "bird" does in "bird flu"."""
        later_firsts = np.minimum.accumulate(self.firsts[:0:-1])[::-1]
        return np.append(later_firsts <= self.firsts[:-1], False)


class WordScores(NamedTuple):
    """A row for each word. `extents` scores how many words before a head belong to its mention."""

    tags: Tensor
    heads: Tensor
    extents: Tensor
    types: Tensor


class MentionFinder(nn.Module):
    def __init__(self, config: JointConfig) -> None:
        super().__init__()
        self.widths = [2 * len(config.name_types) + 1, len(KINDS), LONGEST_NOMINAL, len(config.nominal_types)]
        self.dropout = Dropout(0.1)
        self.output = nn.Linear(config.encoder.hidden_width, sum(self.widths))
        self.crf = Crf(len(config.name_types))
        with torch.no_grad():
            # So that a model which was shown no nominals finds none.
            self.output.weight[self.widths[0] :] = 0
            self.output.bias[self.widths[0] + NO_HEAD] = 1

    def forward(self, states: Tensor) -> WordScores:
        return WordScores(*self.output(self.dropout(states)).float().split(self.widths, 1))

    def find(self, states: Tensor, words: Words) -> Mentions:
        scores = self(states)
        table = on_host(torch.column_stack([*(each.argmax(1) for each in scores[1:]), scores.tags]))
        is_boilerplate = words.find_boilerplate()
        table[is_boilerplate, 4:] = IMPOSSIBLE
        tags = self.crf.decode(table[:, 3:], words.sentence_lengths)
        return _read_choices(words, is_boilerplate, tags, *table[:, :3].T.astype(np.int64))


def _read_choices(
    words: Words,
    is_boilerplate: np.ndarray,
    tags: np.ndarray,
    heads: np.ndarray,
    extents: np.ndarray,
    types: np.ndarray,
) -> Mentions:
    goes_on = np.append((tags > 0) & (tags % 2 == 0), False)
    firsts, lasts = np.flatnonzero(tags % 2), np.flatnonzero((tags > 0) & ~goes_on[1:])
    names = np.column_stack([firsts, lasts, np.full_like(firsts, NAME), tags[firsts] // 2])

    lasts = np.flatnonzero((heads != NO_HEAD) & (tags == 0))
    firsts = _tidy_starts(words, lasts - np.where(heads[lasts] == NOMINAL, extents[lasts], 0), lasts)
    # A nominal that starts within a name takes in all of it.
    firsts = np.maximum.accumulate(np.where(goes_on[:-1], 0, np.arange(len(tags))))[firsts]
    rows = np.vstack([names, np.column_stack([firsts, lasts, heads[lasts], types[lasts]])])

    rows[is_boilerplate[rows[:, 0]], 0] = rows[is_boilerplate[rows[:, 0]], 1]
    lettered = np.append(0, words.spellings["has_letter"].cumsum())
    return Mentions.from_rows(
        rows[~is_boilerplate[rows[:, 1]] & (lettered[rows[:, 1] + 1] > lettered[rows[:, 0]])]
    )


def _tidy_starts(words: Words, firsts: np.ndarray, lasts: np.ndarray) -> np.ndarray:
    """A nominal reaches back past no article or sentence start, and opens with no stray word."""
    places = np.arange(len(words))
    is_spaced = words.pieces[2, words.first_pieces] > Gap.NOTHING
    is_article = (words.spellings["is_definite"] | words.spellings["is_indefinite"]) & is_spaced
    is_barrier = is_article | (np.diff(words.sentences, prepend=-1) > 0)
    firsts = np.maximum(firsts, np.maximum.accumulate(np.where(is_barrier, places, 0))[lasts])
    can_open = ~words.spellings["is_stray"]
    return np.minimum(
        np.minimum.accumulate(np.where(can_open, places, len(words))[::-1])[::-1][firsts], lasts
    )


class MentionEmbedder(nn.Module):
    """A vector for each mention, from its first word, its last, and all of them."""

    def __init__(self, config: JointConfig) -> None:
        super().__init__()
        self.dropout = Dropout(0.2)
        self.words = nn.Linear(3 * config.encoder.hidden_width, MENTION_WIDTH)
        self.kinds = nn.Embedding(len(KINDS), MENTION_WIDTH)
        self.norm = nn.LayerNorm(MENTION_WIDTH)
        nn.init.normal_(self.kinds.weight, std=0.1)

    def forward(self, states: Tensor, mentions: Mentions) -> Tensor:
        first, last, kind = on_device(np.stack([mentions.firsts, mentions.lasts, mentions.kinds]), states)
        parts = zip(
            *(each.split(MENTIONS_AT_ONCE) for each in (first, last, span_means(states, mentions))),
            strict=True,
        )
        hidden = torch.cat(
            [self.words(self.dropout(torch.cat([states[a], states[z], mean], 1))) for a, z, mean in parts]
        )
        hidden = hidden + self.kinds(kind)
        return self.norm(nn.functional.gelu(hidden))


def span_means(states: Tensor, mentions: Mentions) -> Tensor:
    lengths = mentions.lasts - mentions.firsts + 1
    _, rows = expand_runs(mentions.firsts, lengths)
    row, opening = on_device(np.concatenate([rows, lengths.cumsum() - lengths]), states).split(
        [len(rows), len(lengths)]
    )
    return nn.functional.embedding_bag(row, states, opening, mode="mean")
