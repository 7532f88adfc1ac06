"""A feed's entities as one sparse matrix, so that every round works without the parser."""

from array import array
from collections.abc import Sequence
from itertools import compress

import numpy as np
from scipy.sparse import csr_array

from pipeline.adaptation.candidates import ChunkGroup
from pipeline.adaptation.headlines import NO_HEADLINE, is_in_headline

_RAREST_SHARE = 0.001


class Corpus:
    """Each array has an item for each entity. `in_headline` is for scoring: 1, 0 or `NO_HEADLINE`."""

    def __init__(self) -> None:
        self.n_articles = 0
        self.articles, self.confidences, self.in_headline = array("q"), array("d"), array("b")
        self._features: dict[str, int] = {}
        self._row_ends, self._columns, self._values = array("q", [0]), array("q"), array("f")

    def add(self, candidates: Sequence[ChunkGroup], headline: str) -> None:
        for candidate in candidates:
            self.articles.append(self.n_articles)
            self.confidences.append(candidate.confidence)
            self.in_headline.append(is_in_headline(candidate, headline) if headline else NO_HEADLINE)
            for feature, value in candidate.features().items():
                self._columns.append(self._features.setdefault(feature, len(self._features)))
                self._values.append(value)
            self._row_ends.append(len(self._columns))
        self.n_articles += 1

    def matrix(self) -> tuple[csr_array, list[str]]:
        """With each column's feature. The rare ones are left out, since they only name single entities."""
        values, columns, row_ends = map(np.array, (self._values, self._columns, self._row_ends))
        matrix = csr_array((values, columns, row_ends), shape=(len(self.articles), len(self._features)))
        is_common = np.bincount(columns) >= max(2, _RAREST_SHARE * len(self.articles))
        return matrix[:, np.flatnonzero(is_common)], list(compress(self._features, is_common))
