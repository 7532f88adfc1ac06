"""Holds back a part of the labelled articles, on which thresholds are chosen."""

from collections.abc import Sequence
from typing import NamedTuple

from schemas.gold import GoldArticle

_SHARE = 0.08
# A smaller file would hold back too few to choose by, so its thresholds are chosen on what it trained on.
_LEAST_ARTICLES = 200


class HeldBack(NamedTuple):
    """The articles that choose each kind of threshold."""

    salience: Sequence[GoldArticle]
    events: Sequence[GoldArticle]
    relations: Sequence[GoldArticle]


def hold_back(files: Sequence[Sequence[GoldArticle]]) -> tuple[list[Sequence[GoldArticle]], HeldBack]:
    """The files to train on, and the end of the first file with each kind of label.

    It is the end and no sample, so that the passages of one paper stay on one side.
    """
    kept = list(files)

    def take(*labels: str) -> Sequence[GoldArticle]:
        for label in labels:
            for number, articles in enumerate(files):
                if any(label in article.labels for article in articles):
                    if len(articles) >= _LEAST_ARTICLES:
                        cut = round(len(articles) * (1 - _SHARE))
                        kept[number], articles = articles[:cut], articles[cut:]
                    return [article for article in articles if label in article.labels]
        return []

    # A set that judges every entity calls a dozen of them main, so it comes last.
    return kept, HeldBack(take("roles", "named_salience", "salience"), take("events"), take("relations"))
