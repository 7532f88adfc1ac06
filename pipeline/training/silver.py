"""Silver labels: the mentions that a teacher finds in an article. It is a parser, or the starting model."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from pipeline.models.joint.extraction import Extraction
from pipeline.models.joint.mentions import NAME
from pipeline.text.document import Document


@dataclass(frozen=True)
class SilverMention:
    """A nominal or pronoun ends with its head. `types` holds each type that a name may have."""

    start: int
    end: int
    kind: int
    types: tuple[str, ...] = ()
    cluster: int | None = None


@dataclass
class Silver:
    """The teacher's reading of `document`, which may be only the opening of its article.

    A model learns nothing from its own names, so those only stand in where the gold has none.
    """

    document: Document
    names: list[SilverMention] = field(default_factory=list)
    headed: list[SilverMention] = field(default_factory=list)
    teaches_names: bool = True


def silver_of(found: Extraction, name_types: tuple[str, ...]) -> Iterator[Silver]:
    """The starting model's reading of each document of a batch."""
    words, mentions = found.words, found.mentions
    readings = [Silver(document, teaches_names=False) for document in words.documents]
    places = (words.articles[mentions.lasts], words.starts[mentions.firsts], words.ends[mentions.lasts])
    rows = np.column_stack([*places, mentions.kinds, mentions.types, found.clusters.owners]).tolist()
    for article, start, end, kind, type_number, cluster in rows:
        if kind == NAME:
            readings[article].names.append(
                SilverMention(start, end, kind, (name_types[type_number],), cluster)
            )
        else:
            readings[article].headed.append(SilverMention(start, end, kind, cluster=cluster))
    return iter(readings)
