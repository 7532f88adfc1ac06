"""The costly half of Liu's models: the parse and the encoder's pass, joined with coreference."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from pipeline.analysis import Analysis
from pipeline.devices import choose_device
from pipeline.models import ModelOptions
from pipeline.models.liu.embeddings import PhraseEmbedder
from pipeline.models.liu.phrases import Phrase, candidate_phrases
from pipeline.parsing import Parser
from pipeline.stages import Stages
from pipeline.text.document import Document
from schemas.article import Article

NO_CHAIN = -1


@dataclass(frozen=True)
class Observation:
    """An article's phrases, each with its vector (3.16) and its coreference chain (3.14) or `NO_CHAIN`."""

    document: Document
    phrases: Sequence[Phrase]
    vectors: np.ndarray
    chains: np.ndarray


class Observer:
    def __init__(self, options: ModelOptions, stages: Stages) -> None:
        if options.threads:
            torch.set_num_threads(options.threads)
        self._embedder = PhraseEmbedder(options.encoder, choose_device(options.device))
        self._parser = Parser(options.parser, names=True)
        self._stages = stages

    def observe(self, articles: Sequence[Article], analyses: Sequence[Analysis]) -> list[Observation]:
        """The entities of each article's analysis are its coreference chains."""
        documents = [Document(article.title, article.text) for article in articles]
        with self._stages.timed("parse"):
            phrases = self._parser.read(documents, candidate_phrases)
        with self._stages.timed("encode"):
            vectors = self._embedder.embed(documents, phrases)
        chains = map(find_chains, documents, phrases, analyses)
        return list(map(Observation, documents, phrases, vectors, chains))


def find_chains(document: Document, phrases: Sequence[Phrase], analysis: Analysis) -> np.ndarray:
    """A phrase takes the entity of the name that holds its head, or of the other mention that ends in it."""
    owners = np.full(len(document.text), NO_CHAIN)
    spans = [
        (document.offset(mention.field, 0), mention, number)
        for number, entity in enumerate(analysis.entities)
        if len(entity.mentions) > 1
        for mention in entity.mentions
    ]
    for origin, mention, number in spans:
        start = mention.start if mention.kind == "name" else mention.end - len(mention.text.split()[-1])
        owners[origin + start : origin + mention.end] = number
    return owners[[phrase.head.offset for phrase in phrases]]
