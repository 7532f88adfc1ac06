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

# From this chance of being main, an unnamed entity such as "gold" has a tone and events.
_POSSIBLE_TOPIC = 0.15


@dataclass(frozen=True)
class Assessment:
    """A row for each entity.

    Attributes:
        may_lead: Whether it may be first or main: it has a name, or is the topic itself.
        has_news: Whether it is given a tone and events: it has a name, or might be the topic.
        events: The probability of each event type.
        meanings: Unit vectors.
    """

    salience: np.ndarray
    may_lead: np.ndarray
    has_news: np.ndarray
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
    is_named = on_device(clusters.types >= 0, summary)
    salience, may_lead, has_news = summary.sigmoid(), torch.ones_like(is_named), is_named
    tones, events = torch.zeros_like(summary), summary.new_zeros(len(summary), 0)
    if scores:
        bad, _, good = scores.tones.softmax(1).unbind(1)
        tones, events = good - bad, scores.events[:, : len(config.event_types)].sigmoid()
        if network.blend:
            supporting, main = (each.sigmoid() for each in network.blend(summary, scores.roles, is_named))
            may_lead, has_news = (
                is_named | _is_topic(main, is_named, found),
                is_named | (main >= _POSSIBLE_TOPIC),
            )
            # The expected grade: 1 if it is main, and less if it only supports the story.
            salience = torch.lerp(main * may_lead, supporting.maximum(main), SUPPORTING_SALIENCE)
    table = on_host(torch.column_stack([salience, may_lead, has_news, tones, events, meanings]))
    chances, vectors = np.hsplit(table[:, 4:], [events.shape[1]])
    return Assessment(table[:, 0], table[:, 1] > 0, table[:, 2] > 0, table[:, 3], chances, vectors)


def _is_topic(main: Tensor, is_named: Tensor, found: Extraction) -> Tensor:
    """Whether an entity is likely to be main, and more so than any name in its article.

    Beside a named subject, "shares" or "record profit" is what happened to it, and no topic of its own.
    Nor is what mostly stands within other mentions.
    """
    article = on_device(found.clusters.articles, main)
    best_name = main.new_zeros(len(found.words.documents)).scatter_reduce(0, article, main * is_named, "amax")
    stands_alone = np.bincount(found.clusters.owners, 0.5 - found.mentions.is_nested) > 0
    return (main > best_name[article].clamp(min=0.5)) & on_device(stands_alone, main)
