"""Chooses the relations between a batch's entities, and finds where the text gives each."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from pipeline.analysis import CHECKABLE_RELATIONS, FoundRelation
from pipeline.models.joint.arrays import expand_runs, on_host, ranks_in_groups
from pipeline.models.joint.config import JointConfig
from pipeline.models.joint.extraction import Extraction
from pipeline.models.joint.graph import candidate_graphs
from pipeline.models.joint.mentions import NAME
from pipeline.models.joint.network import JointNetwork

# In words: how much further apart two mentions count for each sentence between them, and if one is no name.
_SENTENCE_COST = 100
_NAMELESS_COST = 20
# From this probability the text suggests a relation, which is enough where the knowledge confirms it.
_WORTH_CHECKING = 0.2


class Edges(NamedTuple):
    """Relations between entities of the batch. Each array has a value for each relation."""

    heads: np.ndarray
    tails: np.ndarray
    relations: np.ndarray
    confidences: np.ndarray
    is_sure: np.ndarray


def score_pairs(network: JointNetwork, found: Extraction) -> tuple[np.ndarray, np.ndarray]:
    """A row of head and tail for each pair of entities that may be related, and a row of its logits."""
    pairs = network.relations.pair_up(found.words, found.mentions, found.clusters)
    if not len(pairs):
        return pairs.entities, np.empty((0, len(network.config.relation_types)))
    return pairs.entities, on_host(network.relations(found.states, found.vectors, found.clusters, pairs))


def choose_edges(network: JointNetwork, found: Extraction) -> Edges:
    config = network.config
    pairs, logits = score_pairs(network, found)
    margins = logits - logit([config.relation_thresholds.get(name, 0.5) for name in config.relation_types])
    is_sure = margins > 0
    if config.global_features:
        is_sure[:] = False
        for edge in _search(network, found, pairs, margins):
            is_sure[edge] = True
    is_checkable = np.array([name in CHECKABLE_RELATIONS for name in config.relation_types], dtype=bool)
    rows, relations = np.nonzero(is_sure | (is_checkable & (logits > logit(_WORTH_CHECKING))))
    heads, tails = pairs[rows].T

    # A symmetric relation is given once, in its surer direction.
    is_symmetric = np.isin(config.relation_types, config.symmetric_relations)[relations]
    turned = is_symmetric & (heads > tails)
    ends = np.where(turned, tails, heads) * len(found.clusters) + np.where(turned, heads, tails)
    kept = ranks_in_groups(ends * logits.shape[1] + relations, logits[rows, relations]) == 0
    chosen = rows[kept], relations[kept]
    return Edges(heads[kept], tails[kept], relations[kept], expit(logits[chosen]), is_sure[chosen])


def _search(
    network: JointNetwork, found: Extraction, pairs: np.ndarray, margins: np.ndarray
) -> Iterator[tuple[int, int]]:
    """The row and the relation of each edge in each article's best graph."""
    weights, types = network.global_weights.tolist(), found.clusters.types.tolist()
    bounds = np.searchsorted(found.clusters.articles[pairs[:, 0]], np.arange(len(found.words.documents) + 1))
    for first, after in pairwise(bounds.tolist()):
        for candidates in candidate_graphs(
            pairs[first:after], margins[first:after], types, network.global_features
        ):
            for index in candidates.members(candidates.search(weights)):
                yield first + candidates.edges[index].row, candidates.edges[index].relation


def list_relations(
    found: Extraction, edges: Edges, indices: np.ndarray, config: JointConfig
) -> list[list[FoundRelation]]:
    """Each article's relations. `indices` gives each entity's index in its article's list."""
    words, names = found.words, config.relation_types
    earlier, later = np.sort(words.sentences[found.mentions.lasts[_nearest_mentions(found, edges)]], axis=0)
    sentence_ends = words.sentence_lengths.cumsum()
    firsts, lasts = (sentence_ends - words.sentence_lengths)[earlier], sentence_ends[later] - 1
    # A passage lies in one field.
    firsts = np.where(
        words.in_title[lasts], firsts, np.maximum(firsts, words.body_starts[words.articles[lasts]])
    )
    columns = (
        indices[edges.heads],
        indices[edges.tails],
        edges.relations,
        edges.is_sure,
        words.starts[firsts],
        words.ends[lasts],
    )
    is_shown = later - earlier < (config.evidence_sentences or np.inf)
    rows = np.column_stack([words.articles[lasts], *columns])[is_shown].tolist()
    relations: list[list[FoundRelation]] = [[] for _ in words.documents]
    for (article, head, tail, relation, is_sure, *span), confidence in zip(
        rows, edges.confidences[is_shown].tolist(), strict=True
    ):
        evidence = words.documents[article].passage(*span)
        relations[article].append(
            FoundRelation(head, tail, names[relation], confidence, evidence, bool(is_sure))
        )
    return relations


def _nearest_mentions(found: Extraction, edges: Edges) -> np.ndarray:
    """Two rows: for each edge, a mention of each end. They are the two that stand closest together."""
    words, mentions, owners = found.words, found.mentions, found.clusters.owners
    by_entity, counts = np.argsort(owners, kind="stable"), np.bincount(owners)
    firsts = counts.cumsum() - counts
    # Each mention of the rarer end is tried with the other end's mentions before and after it.
    is_rarer = counts[edges.heads] <= counts[edges.tails]
    rare, other = np.where(is_rarer, [edges.heads, edges.tails], [edges.tails, edges.heads])
    edge, rows = expand_runs(firsts[rare], counts[rare])
    own, other = by_entity[rows], other[edge]
    after = np.searchsorted(owners[by_entity] * len(owners) + by_entity, other * len(owners) + own)
    beside = by_entity[np.stack([after - 1, after]).clip(firsts[other], firsts[other] + counts[other] - 1)]
    tried = np.stack([np.tile(own, 2), beside.ravel()])

    places = mentions.lasts + _SENTENCE_COST * words.sentences[mentions.lasts]
    places = places - len(words) * _SENTENCE_COST * words.in_title[mentions.lasts]
    costs = abs(places[tried[0]] - places[tried[1]]) + _NAMELESS_COST * (mentions.kinds[tried] != NAME).sum(0)
    edge = np.tile(edge, 2)
    best = np.flatnonzero(ranks_in_groups(edge, -costs) == 0)
    return tried[:, best[np.argsort(edge[best])]]
