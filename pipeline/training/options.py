"""How a model is trained."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class TrainingOptions:
    """
    Attributes:
        gold: Files of labelled articles.
        news: Files of raw articles, whose headlines and highlights are weak labels of salience.
        parses: A folder of a teacher's parses of any of those articles, which give silver labels.
        start: A joint model's folder, to go on from in place of `encoder`.
        epoch_words: The most words that one file adds to an epoch.
        global_features: Whether to learn Wang's global features, and so decode relations by beam search.
        relation_precision: The precision that relations must reach. By default they aim at the best F1.
        bfloat16: Faster on GPUs and on CPUs that have it, and much slower on other CPUs.
    """

    gold: tuple[Path, ...]
    news: tuple[Path, ...] = ()
    parses: Path | None = None
    start: Path | None = None
    name: str = "joint-custom"
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    epochs: int = 11
    epoch_words: int = 80_000
    batch_pieces: int = 1000
    learning_rate: float = 2.5e-4
    global_features: bool = True
    relation_precision: float | None = None
    seed: int = 0
    bfloat16: bool = False
