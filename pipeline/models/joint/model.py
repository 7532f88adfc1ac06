"""Runs the joint network on a CPU or a GPU."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from itertools import chain
from threading import Lock

import torch
from joblib import cpu_count

from pipeline.analysis import Analysis, Top
from pipeline.devices import halving_on_overflow
from pipeline.models.joint.assessment import assess_entities
from pipeline.models.joint.entities import list_entities
from pipeline.models.joint.extraction import Encode, Extraction, extract_entities
from pipeline.models.joint.gist import Gist
from pipeline.models.joint.network import JointNetwork
from pipeline.models.joint.relation_decoding import choose_edges, list_relations
from pipeline.models.joint.words import has_words
from pipeline.stages import Stages
from pipeline.text.document import Document
from schemas.article import Article

# About a quarter of the work holds Python's lock, so more threads than this only wait for it.
_MOST_CPU_THREADS = 4
# While one thread waits for the GPU, the other does the next batch's work on the host.
_GPU_THREADS = 2
_GPU_BATCH_CHARACTERS = 100_000
# Articles longer than this take turns, so that memory doesn't grow with the number of threads.
_LONG_CHARACTERS = 60_000


class JointModel:
    """
    Args:
        encode: Runs the encoder.
        threads: How many groups of articles are worked on at once.
        group_characters: How much text a group is filled to. At 0, each article is a group of its own.
        top: How many entities a result will list. Those that it surely won't are not built.
    """

    def __init__(
        self,
        network: JointNetwork,
        encode: Encode,
        stages: Stages,
        *,
        threads: int,
        group_characters: int,
        top: Top = "all",
    ) -> None:
        self.name = network.config.name
        self.network = network
        self._encode = encode
        self._gist = Gist(network.cutter, encode)
        self._stages = stages
        self._top = top
        self._group_characters = group_characters
        self._long_article_turn = Lock()
        self._pool = ThreadPoolExecutor(threads, "joint", initializer=torch.set_num_threads, initargs=(1,))

    def analyze(self, articles: Sequence[Article]) -> list[Analysis]:
        groups = self._group([Document(article.title, article.text) for article in articles])
        return list(chain.from_iterable(self._pool.map(self._analyze_group, groups)))

    def _group(self, documents: Sequence[Document]) -> Iterator[Sequence[Document]]:
        start = n_characters = 0
        for end, document in enumerate(documents, 1):
            n_characters += len(document.text)
            if n_characters >= self._group_characters or end == len(documents):
                yield documents[start:end]
                start, n_characters = end, 0

    def _analyze_group(self, documents: Sequence[Document]) -> list[Analysis]:
        is_long = any(len(document.text) > _LONG_CHARACTERS for document in documents)
        with self._long_article_turn if is_long else nullcontext():
            return halving_on_overflow(self._analyze, documents)

    @torch.inference_mode()
    def _analyze(self, documents: Sequence[Document]) -> list[Analysis]:
        worded = list(filter(has_words, documents))
        found = None
        if worded:
            with self._stages.timed("tokenize"):
                words = self.network.cutter.cut(worded)
            found = extract_entities(self.network, self._encode, words, self._stages)
        analyses = dict(zip(worded, self._rank(found), strict=True)) if found else {}
        for document, analysis in analyses.items():
            analysis.sentences = document.body_sentences
        return [analyses.get(document) or Analysis([]) for document in documents]

    def _rank(self, found: Extraction) -> list[Analysis]:
        config = self.network.config
        with self._stages.timed("salience"):
            assessment = assess_entities(self.network, found)
        with self._stages.timed("hierarchy"):
            entities, indices = list_entities(found, assessment, config, self._top)
        with self._stages.timed("relations"):
            relations = list_relations(found, choose_edges(self.network, found), indices, config)
        return list(map(Analysis, entities, relations, self._gist(found.words, found.states)))


def place_model(
    network: JointNetwork, device: torch.device, stages: Stages, *, threads: int | None, top: Top = "all"
) -> JointModel:
    """Half precision and large groups on a GPU. On a CPU, 8-bit integers and an article a thread."""
    if device.type == "cuda":
        network = network.to(device, torch.float16)
        return JointModel(
            network,
            network.encoder,
            stages,
            threads=_GPU_THREADS,
            group_characters=_GPU_BATCH_CHARACTERS,
            top=top,
        )

    from pipeline.models.joint.int8 import Int8Encoder

    threads = threads or min(_MOST_CPU_THREADS, cpu_count())
    return JointModel(
        network, Int8Encoder(network.encoder), stages, threads=threads, group_characters=0, top=top
    )
