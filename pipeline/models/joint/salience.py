"""The salience head: what an entity is, where it stands, and how near it is to the title's meaning."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from pipeline.models.joint.arrays import pool
from pipeline.models.joint.config import JointConfig
from pipeline.models.joint.dropout import Dropout
from pipeline.models.joint.mention_features import MentionFeatures
from pipeline.models.joint.prominence import N_TITLE_FEATURES, n_body_features

N_WEAK_TASKS = 2
N_BODY_SIMILARITIES = 6
N_TITLE_SIMILARITIES = 4
_WIDTH = 64
_SUMMARY_WIDTH = 24
_COMPONENTS = 48
_MEMBERS = 4
_MEMBER_WIDTH = 64


class Evidence(NamedTuple):
    """The head's input for a batch. See `gather_evidence`.

    Attributes:
        body, title: A row of features for each entity.
        mentions: A row for each mention in the body: its head's state, its words' meaning, and features.
        sentences: A row for each sentence: its mean state, and features.
        owners, places: Each of those mentions' entity and sentence.
    """

    body: Tensor
    title: Tensor
    mentions: Tensor
    sentences: Tensor
    owners: Tensor
    places: Tensor


class HeadlinePredictor(nn.Module):
    """Says from the body alone which entities a headline, and the highlights, would name."""

    def __init__(self, config: JointConfig) -> None:
        super().__init__()
        width = config.encoder.hidden_width
        self.dropout = Dropout(0.2)
        self.mentions = nn.Linear(2 * width + len(MentionFeatures._fields), _WIDTH)
        self.sentences = nn.Linear(width + 2, _WIDTH)
        self.hidden = nn.Linear(2 * _WIDTH + n_body_features(config) + N_BODY_SIMILARITIES, _WIDTH)
        self.summary = nn.Linear(_WIDTH, _SUMMARY_WIDTH)
        self.output = nn.Linear(_SUMMARY_WIDTH, N_WEAK_TASKS)

    def forward(self, evidence: Evidence) -> tuple[Tensor, Tensor]:
        """For each entity, a logit for each weak task, and the layer that they are read from."""
        context = self.sentences(self.dropout(evidence.sentences))[evidence.places]
        mentions = (self.mentions(self.dropout(evidence.mentions)) + context).relu()
        n_entities = len(evidence.body)
        spread = evidence.owners[:, None].expand_as(mentions)
        strongest = mentions.new_zeros(n_entities, _WIDTH).scatter_reduce(0, spread, mentions, "amax")
        pooled = self.dropout(torch.cat([strongest, pool(mentions, evidence.owners, n_entities)], 1))
        summary = self.summary(functional.gelu(self.hidden(torch.cat([pooled, evidence.body], 1)))).tanh()
        return self.output(summary), summary


class Committee(nn.Module):
    """Labels are few, so several small networks each give a logit, and the logits are averaged."""

    def __init__(self, n_inputs: int) -> None:
        super().__init__()
        self.dropout = Dropout(0.3)
        self.hidden = nn.Linear(n_inputs, _MEMBERS * _MEMBER_WIDTH)
        self.output = nn.Parameter(torch.zeros(_MEMBERS, _MEMBER_WIDTH))
        self.direct = nn.Linear(n_inputs, _MEMBERS)
        with torch.no_grad():
            # Until it is trained, it goes by the first input, which counts mentions.
            self.direct.weight.copy_(1.5 * torch.eye(1, n_inputs))
            self.direct.bias.fill_(-4)

    def forward(self, inputs: Tensor) -> Tensor:
        hidden = self.dropout(functional.gelu(self.hidden(inputs))).unflatten(1, self.output.shape)
        return self.direct(inputs) + (hidden * self.output).sum(2)


class SalienceScorer(nn.Module):
    def __init__(self, config: JointConfig) -> None:
        super().__init__()
        self.predictor = HeadlinePredictor(config)
        # Set to the principal components of `entity_vectors`, which says in few numbers what an entity is.
        self.components = nn.Linear(2 * config.encoder.hidden_width, _COMPONENTS)
        n_features = n_body_features(config) + N_BODY_SIMILARITIES + N_TITLE_FEATURES + N_TITLE_SIMILARITIES
        n_inputs = n_features + _COMPONENTS + N_WEAK_TASKS + _SUMMARY_WIDTH
        self.committee = Committee(n_inputs)
        self.calibration = nn.Parameter(torch.zeros(3))

    def entity_vectors(self, evidence: Evidence) -> Tensor:
        return pool(evidence.mentions[:, : self.components.in_features], evidence.owners, len(evidence.body))

    def inputs(self, evidence: Evidence) -> Tensor:
        logits, summary = self.predictor(evidence)
        components = self.components(self.entity_vectors(evidence))
        return torch.cat([evidence.body, evidence.title, components, logits / 2 + 1, summary], 1)

    def forward(self, evidence: Evidence) -> Tensor:
        """For each entity, the logit that a short summary would mention it."""
        return self.calibrate(self.committee(self.inputs(evidence)).float().mean(1))

    def calibrate(self, logits: Tensor) -> Tensor:
        """A rising line with one bend. Training for order leaves the best entities too close together."""
        shift, below, above = self.calibration
        return shift + logits * torch.where(logits < 0, below, above).exp()
