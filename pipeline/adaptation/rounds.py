"""Self-training: each round learns from the surest main entities of the round before."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pipeline.adaptation.classifier import train_svm
from pipeline.adaptation.corpus import Corpus
from pipeline.adaptation.headlines import HeadlinePrecision, measure_precision
from pipeline.adaptation.seeds import HIGH_CUTOFF, surely_negative
from pipeline.scoring.measures import MicroAverage
from schemas.errors import NewsrankError


@dataclass(frozen=True)
class Round:
    """A row of each of the poster's tables, and the classifier behind it.

    Attributes:
        total: The entities of the seed articles, which are those with a positive sample.
        training: The classifier against the seeds, over all those entities.
        extracted: How many entities of the whole feed it takes for main.
    """

    number: int
    positive: int
    negative: int
    total: int
    articles: int
    training: MicroAverage
    extracted: int
    headline_precision: HeadlinePrecision | None
    weights: dict[str, float]


def self_train(corpus: Corpus, *, rounds: int) -> Iterator[Round]:
    """The first round and `rounds` more, or fewer if one leaves nothing to learn from."""
    samples, features = corpus.matrix()
    articles, confidences, in_headline = map(
        np.array, (corpus.articles, corpus.confidences, corpus.in_headline)
    )
    positive = confidences >= HIGH_CUTOFF
    n_seeds = positive.sum()
    for number in range(rounds + 1):
        in_seeds = np.isin(articles, articles[positive])
        negative = in_seeds & ~positive
        if not negative.any():
            if number:
                return
            raise NewsrankError(
                f"The {corpus.n_articles:,} articles give no seeds to learn from. Give more, with their full "
                "text: some must open with a name that they repeat, and have other names too."
            )
        if number == 0:
            negative[in_seeds] = surely_negative(confidences[in_seeds], positive[in_seeds])
        chosen = np.flatnonzero(positive | negative)
        weights = train_svm(samples[chosen], positive[chosen])
        scores = samples @ weights
        is_main = scores > 0
        training = MicroAverage()
        training.add_sets(set(np.flatnonzero(is_main & in_seeds)), set(np.flatnonzero(positive)))
        yield Round(
            number=number,
            positive=int(positive.sum()),
            negative=int(negative.sum()),
            total=int(in_seeds.sum()),
            articles=len(np.unique(articles[positive])),
            training=training,
            extracted=int(is_main.sum()),
            headline_precision=measure_precision(is_main, confidences, in_headline),
            weights=dict(zip(features, weights.tolist(), strict=True)),
        )
        # Given all of its own output, a linear classifier learns the same line again. So it gets only the
        # surest, and as many as there were seeds, which keeps the rounds from dwindling to nothing.
        positive = scores >= np.sort(scores)[-n_seeds]
