"""The encoder and the heads that share it."""

import torch
from torch import nn

from pipeline.models.joint.config import JointConfig
from pipeline.models.joint.coreference import AntecedentScorer
from pipeline.models.joint.encoder import Encoder
from pipeline.models.joint.graph import GlobalFeatures
from pipeline.models.joint.mentions import MentionEmbedder, MentionFinder
from pipeline.models.joint.relations import RelationScorer
from pipeline.models.joint.roles import RoleBlend, RoleScorer
from pipeline.models.joint.salience import SalienceScorer
from pipeline.models.joint.words import WordCutter


class JointNetwork(nn.Module):
    def __init__(self, config: JointConfig, vocabulary: list[str]) -> None:
        super().__init__()
        self.config = config
        self.vocabulary = vocabulary
        self.cutter = WordCutter(vocabulary, window_pieces=config.encoder.window_pieces)
        self.encoder = Encoder(config.encoder)
        self.finder = MentionFinder(config)
        self.embedder = MentionEmbedder(config)
        self.antecedents = AntecedentScorer()
        self.relations = RelationScorer(config)
        self.global_features = GlobalFeatures(len(config.name_types), len(config.relation_types))
        self.global_weights = nn.Parameter(torch.zeros(len(self.global_features)))
        self.salience = SalienceScorer(config)
        self.roles = RoleScorer(config) if config.has_roles or config.has_tone or config.event_types else None
        self.blend = RoleBlend() if config.has_roles else None
