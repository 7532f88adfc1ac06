"""Runs a network that is not learning over many articles."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import torch

from pipeline.models.joint.extraction import Encode, Extraction, extract_entities
from pipeline.models.joint.network import JointNetwork
from pipeline.models.joint.words import has_words
from pipeline.stages import Stages
from pipeline.text.document import Document
from schemas.gold import GoldArticle

# Called with a phase's name and the fraction of it that is done.
Progress = Callable[[str, float], None]

_BATCH_CHARACTERS = 60_000


def document_of(article: GoldArticle) -> Document:
    return Document(article.title, article.text)


@dataclass(frozen=True)
class FrozenModel:
    network: JointNetwork
    encode: Encode
    progress: Progress

    @torch.no_grad()
    def read(
        self,
        articles: Sequence[GoldArticle],
        phase: str,
        document: Callable[[GoldArticle], Document] = document_of,
    ) -> Iterator[tuple[list[GoldArticle], Extraction]]:
        """Batch by batch. It leaves out articles with no word, and batches with no mention."""
        report = partial(self.progress, phase)
        batch: dict[Document, GoldArticle] = {}
        n_characters = 0
        for done, article in enumerate(articles, 1):
            if has_words(each := document(article)):
                batch[each] = article
                n_characters += len(each.text)
            if batch and (n_characters >= _BATCH_CHARACTERS or done == len(articles)):
                words = self.network.cutter.cut(list(batch))
                if found := extract_entities(self.network, self.encode, words, Stages()):
                    yield list(batch.values()), found
                report(done / len(articles))
                batch, n_characters = {}, 0


def freeze(network: JointNetwork, device: torch.device, progress: Progress) -> FrozenModel:
    """On a CPU the encoder runs in 8 bits, as it will in use."""
    if device.type == "cuda":
        return FrozenModel(network.to(device), network.encoder, progress)

    from pipeline.models.joint.int8 import Int8Encoder

    return FrozenModel(network, Int8Encoder(network.encoder), progress)
