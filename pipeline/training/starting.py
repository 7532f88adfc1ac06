"""Builds the network that training starts with, from a pretrained encoder or from a joint model."""

from collections.abc import Iterable, Sequence

import torch

from pipeline.models.joint.config import JointConfig
from pipeline.models.joint.network import JointNetwork
from pipeline.training.label_sets import configure
from pipeline.training.options import TrainingOptions
from pipeline.training.silver import Silver
from schemas.errors import NewsrankError
from schemas.gold import GoldArticle


def from_encoder(
    options: TrainingOptions, articles: Sequence[GoldArticle], silver: Iterable[Silver]
) -> JointNetwork:
    from pipeline.training.pretrained import load_pretrained

    pretrained = load_pretrained(options.encoder)
    config = configure(options, pretrained.config, articles, silver)
    torch.manual_seed(options.seed)
    network = JointNetwork(config, pretrained.vocabulary)
    network.encoder.load_state_dict(pretrained.weights)
    return network


def from_model(
    options: TrainingOptions, articles: Sequence[GoldArticle], start: JointNetwork
) -> JointNetwork:
    """It keeps the model's entity and relation types. Event types are the data's, where that labels any."""
    old, wanted = start.config, configure(options, start.config.encoder, articles, [])
    _check_types(old, wanted)
    config = old.model_copy(
        update={
            "name": wanted.name,
            "global_features": wanted.global_features,
            "relation_signatures": tuple(sorted({*old.relation_signatures, *wanted.relation_signatures})),
            "has_roles": old.has_roles or wanted.has_roles,
            "has_tone": old.has_tone or wanted.has_tone,
            "event_types": wanted.event_types or old.event_types,
        }
    )
    torch.manual_seed(options.seed)
    network = JointNetwork(config, start.vocabulary)
    weights = network.state_dict()
    for name, learnt in start.state_dict().items():
        if name.startswith("roles.events."):
            for event in set(old.event_types) & set(config.event_types):
                weights[name][config.event_types.index(event)] = learnt[old.event_types.index(event)]
        else:
            weights[name].copy_(learnt)
    return network


def _check_types(old: JointConfig, wanted: JointConfig) -> None:
    known = {*old.name_types, *old.relation_types}
    if new := sorted({*wanted.name_types, *wanted.relation_types} - known - {"other"}):
        raise NewsrankError(
            f"{old.name} has no entity or relation type {new[0]!r}, so training can't start from it. "
            f"Leave out --start, or use only: {', '.join(sorted(known))}."
        )
