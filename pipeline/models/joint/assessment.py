"""Says how salient each of a batch's entities is, and what the article reports of it."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from pipeline.models.joint.arrays import on_device, on_host
from pipeline.models.joint.evidence import gather_evidence
from pipeline.models.joint.extraction import Extraction
from pipeline.models.joint.network import JointNetwork
from pipeline.models.joint.prominence import measure_prominence
from pipeline.models.joint.roles import SUPPORTING_SALIENCE, RoleScores


@dataclass(frozen=True)
class Assessment:
    """A row for each entity.

    Attributes:
        may_lead: Whether it may be first or main: it has a name, or is the topic itself.
        events: The probability of each event type.
        meanings: Unit vectors.
    """

    salience: np.ndarray
    may_lead: np.ndarray
    tones: np.ndarray
    events: np.ndarray
    meanings: np.ndarray


def score_entities(network: JointNetwork, found: Extraction) -> tuple[Tensor, RoleScores | None, Tensor]:
    """What the salience head and the role head say of each entity, and its meaning."""
    parts = found.words, found.mentions
    prominence = measure_prominence(*parts, found.forms, found.clusters)
    evidence, meanings = gather_evidence(network, found, prominence)
    scores = (
        network.roles(found.states, found.vectors, *parts, found.clusters, prominence)
        if network.roles
        else None
    )
    return network.salience(evidence), scores, meanings


def assess_entities(network: JointNetwork, found: Extraction) -> Assessment:
    config, clusters = network.config, found.clusters
    summary, scores, meanings = score_entities(network, found)
    salience, may_lead = summary.sigmoid(), torch.ones_like(summary)
    tones, events = torch.zeros_like(summary), summary.new_zeros(len(summary), 0)
    if scores:
        bad, _, good = scores.tones.softmax(1).unbind(1)
        tones, events = good - bad, scores.events[:, : len(config.event_types)].sigmoid()
        if network.blend:
            is_named = on_device(clusters.types >= 0, summary)
            supporting, main = (each.sigmoid() for each in network.blend(summary, scores.roles, is_named))
            # The expected grade: 1 if it is main, and less if it only supports the story.
            salience = torch.lerp(main, supporting.maximum(main), SUPPORTING_SALIENCE)
            may_lead = is_named | (main >= 0.5)
    table = on_host(torch.column_stack([salience, may_lead, tones, events, meanings]))
    return Assessment(table[:, 0], table[:, 1] > 0, table[:, 2], *np.hsplit(table[:, 3:], [events.shape[1]]))
