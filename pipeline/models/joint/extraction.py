"""From words to entities: the encoder's pass, mentions and coreference, for a batch at once."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from pipeline.models.joint.arrays import on_host
from pipeline.models.joint.clustering import Clusters, cluster_mentions
from pipeline.models.joint.coreference import Antecedents
from pipeline.models.joint.forms import Forms, read_forms
from pipeline.models.joint.mentions import Mentions
from pipeline.models.joint.network import JointNetwork
from pipeline.models.joint.words import Words
from pipeline.stages import Stages

Encode = Callable[[Words], Tensor]


@dataclass(frozen=True)
class Extraction:
    """A batch's entities. `states` has a row for each of its words, and `vectors` for each mention."""

    words: Words
    mentions: Mentions
    forms: Forms
    clusters: Clusters
    states: Tensor
    vectors: Tensor


def extract_entities(
    network: JointNetwork, encode: Encode, words: Words, stages: Stages
) -> Extraction | None:
    """`None` where the whole batch has no mention."""
    with stages.timed("encode"):
        states = encode(words)
    with stages.timed("mentions"):
        if not len(mentions := network.finder.find(states, words)):
            return None
        vectors = network.embedder(states, mentions)
    with stages.timed("coreference"):
        forms = read_forms(words, mentions)
        antecedents = Antecedents.join(
            fine for _, fine in network.antecedents(vectors, words, mentions, forms)
        )
        # One transfer. Single precision holds an index exactly up to 16 million.
        candidates, scores = on_host(torch.stack([antecedents.candidates.float(), antecedents.scores]))
        clusters = cluster_mentions(
            words, mentions, forms, candidates.astype(int), scores, name_types=network.config.name_types
        )
    return Extraction(words, mentions, forms, clusters, states, vectors)
