"""The joint objective: tagging, coreference, relations, Wang's global loss and roles, in one pass."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pipeline.models.joint.arrays import on_device, on_host, origins
from pipeline.models.joint.clustering import Clusters
from pipeline.models.joint.coreference import Antecedents
from pipeline.models.joint.crf import IMPOSSIBLE
from pipeline.models.joint.forms import read_forms
from pipeline.models.joint.graph import candidate_graphs
from pipeline.models.joint.mentions import Mentions
from pipeline.models.joint.network import JointNetwork
from pipeline.models.joint.prominence import measure_prominence
from pipeline.models.joint.roles import RoleScores
from pipeline.models.joint.words import Words
from pipeline.training.examples import Example, RoleTargets
from pipeline.training.spans import UNKNOWN

_WEIGHTS = {
    "names": 1.0,
    "heads": 0.3,
    "coreference": 1.0,
    "coarse": 0.3,
    "relations": 1.0,
    "global": 1.0,
    "roles": 3.0,
    "tone": 4.0,
    "events": 4.0,
}
# Two labellers often differ on a tone, so none is taken as certain.
_TONE_SMOOTHING = 0.05


def joint_losses(network: JointNetwork, batch: Sequence[Example], words: Words) -> dict[str, Tensor]:
    """Each task's weighted loss, summed over the batch. An article adds only to the tasks that it labels."""
    states = network.encoder(words)
    scores = network.finder(states)
    allowed = on_device(np.vstack([example.allowed_tags for example in batch]), states)
    targets = on_device(np.hstack([example.word_targets for example in batch]), states)
    head_losses = [
        functional.cross_entropy(each, target, ignore_index=UNKNOWN, reduction="sum")
        for each, target in zip(scores[1:], targets, strict=True)
    ]
    losses = {
        "names": network.finder.crf.loss(scores.tags, allowed, words.sentence_lengths),
        "heads": torch.stack(head_losses).sum(),
    }

    mentions = Mentions.join([example.mentions for example in batch], [example.words for example in batch])
    if len(mentions):
        vectors, forms = network.embedder(states, mentions), read_forms(words, mentions)
        clusters = Clusters.join([example.clusters for example in batch])
        entities = on_device(np.concatenate([example.entities for example in batch]), states)
        stretches = network.antecedents(vectors, words, mentions, forms)
        coarse, fine = map(Antecedents.join, zip(*stretches, strict=True))
        losses["coarse"] = _antecedent_loss(coarse, entities)
        losses["coreference"] = _antecedent_loss(fine, entities)
        if len(pairs := network.relations.pair_up(words, mentions, clusters)):
            logits = network.relations(states, vectors, clusters, pairs)
            losses |= _relation_losses(network, logits, pairs.entities, clusters, batch)
        if network.roles:
            prominence = measure_prominence(words, mentions, forms, clusters)
            losses |= _role_losses(
                network.roles(states, vectors, words, mentions, clusters, prominence), batch
            )
    return {task: _WEIGHTS[task] * loss for task, loss in losses.items()}


def _antecedent_loss(antecedents: Antecedents, entities: Tensor) -> Tensor:
    """The marginal likelihood of every right antecedent, or of none where no candidate is right (3.9)."""
    theirs = entities[antecedents.candidates]
    usable = (antecedents.scores > IMPOSSIBLE) & (theirs != UNKNOWN)
    right = usable & (theirs == entities[:, None])
    scores = functional.pad(antecedents.scores.masked_fill(~usable, IMPOSSIBLE), (0, 1))
    right = torch.cat([right, ~right.any(1, keepdim=True)], 1)
    losses = scores.logsumexp(1) - scores.masked_fill(~right, IMPOSSIBLE).logsumexp(1)
    return losses.masked_fill(entities == UNKNOWN, 0).sum()


def _role_losses(scores: RoleScores, batch: Sequence[Example]) -> dict[str, Tensor]:
    columns = zip(*(example.role_targets for example in batch), strict=True)
    roles, tones, events, weights = (
        on_device(each, scores.roles) for each in RoleTargets(*map(np.concatenate, columns))
    )
    tones = (tones * (1 - _TONE_SMOOTHING) + _TONE_SMOOTHING / tones.shape[1]).nan_to_num()
    return {
        "roles": _known_losses(scores.roles, roles).sum(),
        "tone": -(weights[:, None] * tones * scores.tones.log_softmax(1)).sum(),
        "events": (weights[:, None] * _known_losses(scores.events[:, : events.shape[1]], events)).sum(),
    }


def _known_losses(logits: Tensor, targets: Tensor) -> Tensor:
    losses = functional.binary_cross_entropy_with_logits(logits, targets.nan_to_num(), reduction="none")
    return losses.masked_fill(targets.isnan(), 0)


def _relation_losses(
    network: JointNetwork, logits: Tensor, pairs: np.ndarray, clusters: Clusters, batch: Sequence[Example]
) -> dict[str, Tensor]:
    starts = origins(example.clusters for example in batch)
    heads, tails, relations = np.vstack(
        [e.relations + np.array([at, at, 0]) for e, at in zip(batch, starts, strict=False)]
    ).T
    n_relations = logits.shape[1]
    cells = (pairs[:, :1] * len(clusters) + pairs[:, 1:]) * n_relations + np.arange(n_relations)
    targets = np.isin(cells, (heads * len(clusters) + tails) * n_relations + relations)
    losses = {"relations": _known_losses(logits, on_device(targets, logits).float()).sum()}
    if network.config.global_features:
        local, types = on_host(logits), clusters.types.tolist()
        articles = [slice(*each) for each in pairwise(np.searchsorted(pairs[:, 0], starts))]
        parts = [_global_loss(network, pairs[each], types, targets[each], local[each]) for each in articles]
        losses["global"] = torch.stack(parts).sum()
    return losses


def _global_loss(
    network: JointNetwork, pairs: np.ndarray, types: Sequence[int], targets: np.ndarray, logits: np.ndarray
) -> Tensor:
    """Wang's `s(Ĝ) - s(G)`, which moves only the features' weights.

    His Ĝ is the local classifiers' graph. Here it is that or the beam's, whichever scores higher, and the
    loss stops at zero: otherwise the weights grow until some third graph beats the gold one.
    """
    weights = network.global_weights
    listed = weights.tolist()
    loss = weights.new_zeros(())
    for candidates in candidate_graphs(pairs, logits, types, network.global_features):
        gold = sum(
            1 << index for index, edge in enumerate(candidates.edges) if targets[edge.row, edge.relation]
        )
        graphs = (gold, candidates.local_best(), candidates.search(listed))
        local = [
            sum(candidates.edges[index].logit for index in candidates.members(graph)) for graph in graphs
        ]
        counts = on_device(np.stack([candidates.count_features(graph) for graph in graphs]), weights)
        scores = weights.new_tensor(local) + (counts * weights).sum(1)
        loss = loss + scores.max() - scores[0]
    return loss
