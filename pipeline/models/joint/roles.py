"""What an article says of each entity: its role in the story, the tone for it, and what happened to it.

A window is only a few sentences, so this is where an entity first sees its whole article. It pools its
mentions, and then attends to the article's opening words and to its most mentioned entities.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from pipeline.models.joint.arrays import on_device, padded_rows, pool, ranks_in_groups, take
from pipeline.models.joint.clustering import Clusters
from pipeline.models.joint.config import JointConfig
from pipeline.models.joint.dropout import Dropout
from pipeline.models.joint.mention_features import MentionFeatures
from pipeline.models.joint.mentions import MENTION_WIDTH, Mentions
from pipeline.models.joint.prominence import N_TITLE_FEATURES, N_UNTYPED_FEATURES, Prominence
from pipeline.models.joint.words import Words

# A supporting entity's salience, where a main one has 1 and a passing one 0.
SUPPORTING_SALIENCE = 0.4

_WIDTH = 192
_HEADS = 6
_LAYERS = 2
_OPENING_WORDS = 128
_RIVALS = 16
_MASKED = -1e4


class RoleScores(NamedTuple):
    """Logits, a row for each entity.

    Attributes:
        roles: That it is at least supporting, and that it is main.
        tones: Bad, neutral and good.
        events: One for each event type.
    """

    roles: Tensor
    tones: Tensor
    events: Tensor


class _ContextLayer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.dropout = Dropout(0.1)
        self.norm = nn.LayerNorm(_WIDTH)
        self.query = nn.Linear(_WIDTH, _WIDTH)
        self.key_value = nn.Linear(_WIDTH, 2 * _WIDTH)
        # How much each head favours the words that stand near one of the entity's own mentions.
        self.nearness = nn.Parameter(torch.linspace(0, 5, _HEADS))
        self.output = nn.Linear(_WIDTH, _WIDTH)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 2 * _WIDTH), nn.GELU(), nn.Linear(2 * _WIDTH, _WIDTH)
        )

    def forward(
        self, entities: Tensor, opening: Tensor, rivals: Tensor, near: Tensor, mask: Tensor
    ) -> Tensor:
        """Each argument has a row for each article. `near` and `mask` cover the opening, then the rivals."""
        normed = self.norm(entities)
        context = torch.cat([opening, normed.gather(1, rivals[:, :, None].expand(-1, -1, _WIDTH))], 1)
        query = self.query(normed).unflatten(2, (_HEADS, -1)).transpose(1, 2)
        key, value = self.key_value(context).unflatten(2, (2, _HEADS, -1)).permute(2, 0, 3, 1, 4)
        bias = near[:, None] * self.nearness[:, None, None] + mask[:, None, None]
        weights = (query @ key.mT * query.shape[-1] ** -0.5 + bias).softmax(-1)
        entities = entities + self.dropout(self.output((weights @ value).transpose(1, 2).flatten(2)))
        return entities + self.dropout(self.feed_forward(entities))


class RoleScorer(nn.Module):
    def __init__(self, config: JointConfig) -> None:
        super().__init__()
        width = config.encoder.hidden_width
        self.dropout = Dropout(0.15)
        self.words = nn.Linear(width, _WIDTH)
        self.positions = nn.Parameter(0.02 * torch.randn(_OPENING_WORDS, _WIDTH))
        self.word_norm = nn.LayerNorm(_WIDTH)
        self.sentences = nn.Linear(width, _WIDTH)
        self.mentions = nn.Linear(MENTION_WIDTH + width, _WIDTH)
        self.mention_features = nn.Linear(len(MentionFeatures._fields) + 1, _WIDTH)
        self.mention_weight = nn.Linear(_WIDTH, 1)
        self.entities = nn.Linear(2 * _WIDTH, _WIDTH)
        self.entity_features = nn.Linear(N_UNTYPED_FEATURES + N_TITLE_FEATURES, _WIDTH)
        self.layers = nn.ModuleList(_ContextLayer() for _ in range(_LAYERS))
        self.norm = nn.LayerNorm(_WIDTH)
        self.output = nn.Linear(_WIDTH, 5)
        self.events = nn.Linear(_WIDTH, max(1, len(config.event_types)))
        nn.init.constant_(self.events.bias, -3)

    def forward(
        self,
        states: Tensor,
        vectors: Tensor,
        words: Words,
        mentions: Mentions,
        clusters: Clusters,
        prominence: Prominence,
    ) -> RoleScores:
        entities = self._pool_mentions(states, vectors, words, mentions, clusters, prominence)
        rows, is_entity = padded_rows(np.bincount(clusters.articles, minlength=len(words.documents)))
        places = np.arange(min(_OPENING_WORDS, np.diff(words.bounds).max()))
        is_word = places < np.diff(words.bounds)[:, None]
        opening_words = (words.bounds[:-1, None] + places) * is_word

        ranks = ranks_in_groups(clusters.articles, prominence.body[:, 0] + prominence.title[:, 1])
        leading = np.flatnonzero(ranks < _RIVALS)
        rivals = np.full((len(rows), _RIVALS), -1)
        rivals[clusters.articles[leading], ranks[leading]] = leading - rows[clusters.articles[leading], 0]

        opening = self.words(self.dropout(take(states, opening_words)))
        opening = self.word_norm(opening + self.positions[: len(places)])
        rival = on_device(rivals.clip(0), states)
        near = functional.pad(
            take(_nearness(words, mentions, clusters, len(places), states), rows), (0, _RIVALS)
        )
        mask = on_device(~np.hstack([is_word, rivals >= 0]), states).to(near.dtype) * _MASKED
        hidden = take(entities, rows)
        for layer in self.layers:
            hidden = layer(hidden, opening, rival, near, mask)
        hidden = self.dropout(self.norm(take(hidden.flatten(0, 1), np.flatnonzero(is_entity))))
        roles, tones = self.output(hidden).float().split([2, 3], 1)
        return RoleScores(roles, tones, self.events(hidden).float())

    def _pool_mentions(
        self,
        states: Tensor,
        vectors: Tensor,
        words: Words,
        mentions: Mentions,
        clusters: Clusters,
        prominence: Prominence,
    ) -> Tensor:
        features = np.column_stack([prominence.mentions, words.in_title[mentions.lasts]])
        own, of_entity = (
            on_device(table, states).to(states.dtype)
            for table in (features, np.hstack([prominence.body, prominence.title]))
        )
        sentence = on_device(words.sentences, states)
        last, owner = on_device(np.stack([mentions.lasts, clusters.owners]), states)
        sentences = self.sentences(self.dropout(pool(states, sentence, len(words.sentence_lengths))))
        hidden = self.mentions(self.dropout(torch.cat([vectors, states[last]], 1)))
        hidden = functional.gelu(hidden + sentences[sentence[last]] + self.mention_features(own))

        weights = self.mention_weight(hidden).float().clamp(-8, 8).exp()
        mean = pool(hidden * weights, owner, len(clusters)) / pool(weights, owner, len(clusters))
        strongest = hidden.new_zeros(mean.shape).scatter_reduce(
            0, owner[:, None].expand_as(hidden), hidden, "amax"
        )
        pooled = self.dropout(torch.cat([mean.to(hidden.dtype), strongest], 1))
        return self.entities(pooled) + self.entity_features(of_entity)


def _nearness(words: Words, mentions: Mentions, clusters: Clusters, n_places: int, like: Tensor) -> Tensor:
    """For each entity and opening word: from 1 at one of its mentions to 0 outside their sentences."""
    openings = words.bounds[words.articles[mentions.lasts]]
    early = np.flatnonzero(mentions.lasts - openings < n_places)
    lasts, lengths = mentions.lasts[early], words.sentence_lengths
    sentence_ends = lengths.cumsum()[words.sentences[lasts]]
    edges = (
        np.stack([lasts, sentence_ends - lengths[words.sentences[lasts]], sentence_ends]) - openings[early]
    )
    owner, last, start, end = on_device(np.vstack([clusters.owners[early], edges]), like)[:, :, None]
    place = torch.arange(n_places, device=like.device)
    near = ((start <= place) & (place < end)) * (0.4 + 0.6 / (1 + (place - last).abs() / 4))
    table = near.new_zeros(len(clusters), n_places).scatter_reduce(0, owner.expand_as(near), near, "amax")
    return table.to(like.dtype)


class RoleBlend(nn.Module):
    """Weighs the role head against the salience head, which counts better and has seen unnamed entities."""

    def __init__(self) -> None:
        super().__init__()
        # Rows: a name is at least supporting; a name is main; an unnamed entity is main.
        self.weights = nn.Parameter(torch.tensor([[0.0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 1, 0]]))

    def forward(self, summary: Tensor, roles: Tensor, is_named: Tensor) -> tuple[Tensor, Tensor]:
        """The logits that each entity is at least supporting, and that it is main."""
        inputs = torch.column_stack([summary, roles, torch.ones_like(summary)])
        supporting, named_main, unnamed_main = (inputs @ self.weights.float().T).unbind(1)
        return supporting.where(is_named, summary), named_main.where(is_named, unnamed_main)
