"""Scores relations between named entities, from the pairs of their mentions."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from pipeline.models.joint.arrays import expand_runs, log_bucket, on_device, pool, ranks_in_groups
from pipeline.models.joint.clustering import Clusters
from pipeline.models.joint.config import JointConfig
from pipeline.models.joint.crf import IMPOSSIBLE
from pipeline.models.joint.dropout import Dropout
from pipeline.models.joint.mentions import MENTION_WIDTH, NAME, Mentions
from pipeline.models.joint.words import Words

# How many names away, in any sentence, a name looks for a partner.
_REACH = 10
_LONGEST_GAP = 8
_WIDTH = 128
_BUCKETS = 12
_N_FEATURES = 5
# Bounds the memory that a very long article takes.
_EVIDENCE_AT_ONCE = 16_384
_PAIRS_AT_ONCE = 16_384


@dataclass(frozen=True)
class Pairs:
    """A batch's ordered pairs of entities that may be related, and the pairs of mentions behind them.

    Attributes:
        entities: A row of head and tail for each pair.
        evidence: A column for each pair of mentions, in the order of `entities`: head mention, tail mention,
            row in `entities`, first word between them, how many words between them are read, then the
            features' raw values.
    """

    entities: np.ndarray
    evidence: np.ndarray

    def __len__(self) -> int:
        return len(self.entities)


class RelationScorer(nn.Module):
    def __init__(self, config: JointConfig) -> None:
        super().__init__()
        types, relations = config.name_types, config.relation_types
        # One type more, which no relation has, for the entities without a name.
        self.possible = np.zeros((len(types) + 1, len(types) + 1, len(relations)), dtype=bool)
        for relation, head, tail in config.relation_signatures:
            self.possible[types.index(head), types.index(tail), relations.index(relation)] = True
        self.n_hubs = config.n_hubs
        self.dropout = Dropout(0.2)
        self.mentions = nn.Linear(MENTION_WIDTH, 4 * _WIDTH)
        self.entities = nn.Linear(MENTION_WIDTH, 4 * _WIDTH)
        self.between = nn.Linear(config.encoder.hidden_width, _WIDTH)
        self.buckets = nn.EmbeddingBag(2 * _N_FEATURES * _BUCKETS, _WIDTH, mode="sum")
        self.hidden = nn.Linear(2 * _WIDTH, _WIDTH)
        self.output = nn.Linear(_WIDTH, max(1, len(relations)))
        nn.init.normal_(self.buckets.weight, std=0.1)
        nn.init.constant_(self.output.bias, -3)

    def pair_up(self, words: Words, mentions: Mentions, clusters: Clusters) -> Pairs:
        names = np.flatnonzero(mentions.kinds == NAME)
        owners = clusters.owners[names]
        counts = np.bincount(owners, minlength=len(clusters))
        entities, openings = np.unique(owners, return_index=True)
        is_hub = ranks_in_groups(clusters.articles[entities], counts[entities]) < self.n_hubs
        hubs, hub_articles = openings[is_hub], clusters.articles[entities[is_hub]]
        articles = clusters.articles[owners]

        n_later = np.searchsorted(articles, articles, "right") - np.arange(len(names)) - 1
        near, nearby = expand_runs(np.arange(len(names)) + 1, n_later.clip(max=_REACH))
        first_hubs, last_hubs = (
            np.searchsorted(hub_articles, articles[openings], s) for s in ("left", "right")
        )
        opening, hub = expand_runs(first_hubs, last_hubs - first_hubs)
        one, other = np.concatenate([near, openings[opening]]), np.concatenate([nearby, hubs[hub]])
        head, tail = np.concatenate([one, other]), np.concatenate([other, one])
        types = clusters.types[owners]
        wanted = (owners[head] != owners[tail]) & np.asarray(self.possible.any(2))[types[head], types[tail]]
        codes = (owners[head] * len(clusters) + owners[tail])[wanted]
        order = np.argsort(codes)
        head, tail, codes = head[wanted][order], tail[wanted][order], codes[order]

        opens_pair = np.diff(codes, prepend=-1) > 0
        rows = opens_pair.cumsum() - 1
        earlier, later = names[np.minimum(head, tail)], names[np.maximum(head, tail)]
        gap_starts = mentions.lasts[earlier] + 1
        gaps = mentions.firsts[later] - gap_starts
        sentences = words.sentences[mentions.lasts]
        features = [
            gaps,
            abs(head - tail),
            sentences[later] - sentences[earlier],
            *counts[owners[[head, tail]]],
        ]
        gaps_read = np.where(gaps <= _LONGEST_GAP, gaps, 0)
        evidence = np.stack(
            [names[head], names[tail], rows, gap_starts, gaps_read, *features], dtype=np.int32
        )
        return Pairs(owners[np.column_stack([head, tail])[opens_pair]], evidence)

    def forward(self, states: Tensor, vectors: Tensor, clusters: Clusters, pairs: Pairs) -> Tensor:
        """A logit for each pair and each relation. A pair may hold several relations."""
        mentions = self.mentions(self.dropout(vectors))
        entities = pool(vectors, on_device(clusters.owners, vectors), len(clusters))
        entities = self.entities(self.dropout(entities))
        parts = []
        for first, after in pairwise([*range(0, len(pairs), _PAIRS_AT_ONCE), len(pairs)]):
            evidence = pairs.evidence[:, slice(*np.searchsorted(pairs.evidence[2], [first, after]))]
            # For each pair of entities, the strongest signs among the pairs of its mentions.
            seen = mentions.new_zeros(after - first, _WIDTH)
            for start in range(0, evidence.shape[1], _EVIDENCE_AT_ONCE):
                rows, signs = self._read_evidence(
                    states, mentions, evidence[:, start : start + _EVIDENCE_AT_ONCE]
                )
                seen = seen.scatter_reduce(
                    0, (rows - first)[:, None].expand_as(signs), signs.to(seen.dtype), "amax"
                )
            known = _combine(entities, *on_device(pairs.entities[first:after].T.copy(), vectors)).relu()
            parts.append(
                self.output(self.dropout(self.hidden(self.dropout(torch.cat([seen, known], 1))).relu()))
            )

        types = clusters.types[pairs.entities]
        impossible = on_device(~self.possible[types[:, 0], types[:, 1]], vectors)
        return torch.cat(parts).float().masked_fill(impossible, IMPOSSIBLE)

    def _read_evidence(self, states: Tensor, mentions: Tensor, evidence: np.ndarray) -> tuple[Tensor, Tensor]:
        """For each pair of mentions, its pair of entities and what it shows."""
        table = on_device(evidence.astype(np.int64), states)
        head, tail, row = table[:3]
        feature = torch.arange(_N_FEATURES, device=table.device)
        buckets = (2 * feature + (head < tail)[:, None]) * _BUCKETS + log_bucket(table[5:].T, _BUCKETS)
        hidden = _combine(mentions, head, tail) + self.buckets(buckets)

        column, gap_word = expand_runs(evidence[3], evidence[4])
        is_read = np.bincount(gap_word, minlength=1) > 0
        read, places = np.flatnonzero(is_read), (is_read.cumsum() - 1)[gap_word]
        gap_words = self.between(self.dropout(states[on_device(read, states)]))
        place, gap = on_device(np.stack([places, column]), states)
        return row, (hidden + pool(gap_words[place], gap, len(hidden))).relu()


def _combine(projections: Tensor, head: Tensor, tail: Tensor) -> Tensor:
    as_head, as_tail = projections.chunk(2, 1)
    head_term, head_factor = as_head.index_select(0, head).chunk(2, 1)
    tail_term, tail_factor = as_tail.index_select(0, tail).chunk(2, 1)
    return head_term + tail_term + head_factor * tail_factor
