"""Matches the entities that the network itself finds in a batch to the gold's."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pipeline.models.joint.entities import group_mentions
from pipeline.models.joint.extraction import Extraction
from pipeline.scoring.alignment import align
from schemas.gold import GoldArticle, GoldEntity


class Judged(NamedTuple):
    """An article's found entities.

    Attributes:
        rows: Where they are among the batch's.
        matches: Each one's index in the gold, or -1.
        gold: The gold entity that each stands for. Of several pieces of one, only the largest does.
        is_known: Whether the labels of salience speak of it.
    """

    article: GoldArticle
    rows: slice
    matches: np.ndarray
    gold: list[GoldEntity | None]
    is_known: np.ndarray

    @property
    def salience(self) -> np.ndarray:
        return np.array([each.salience if each else 0 for each in self.gold], dtype=np.float32)

    @property
    def main(self) -> np.ndarray:
        return np.array([bool(each and each.main) for each in self.gold], dtype=bool)


def judge(articles: Sequence[GoldArticle], found: Extraction) -> Iterator[Judged]:
    groups = group_mentions(found, np.ones(len(found.clusters), dtype=bool))
    for article, rows in zip(articles, entity_slices(found), strict=True):
        own = groups[rows]
        matches = np.array(
            [-1 if each is None else each for each in align(own, article).entities], dtype=np.int64
        )
        largest = {
            int(matches[entity]): entity
            for entity in sorted(range(len(own)), key=lambda n: (len(own[n]), -n))
        }
        gold = [
            article.entities[m] if m >= 0 and largest[m] == n else None
            for n, m in enumerate(matches.tolist())
        ]
        is_known = (matches >= 0) | (found.clusters.types[rows] >= 0) | ("salience" in article.labels)
        yield Judged(article, rows, matches, gold, is_known)


def entity_slices(found: Extraction) -> list[slice]:
    bounds = np.searchsorted(found.clusters.articles, np.arange(len(found.words.documents) + 1))
    return [slice(*pair) for pair in pairwise(bounds.tolist())]
