"""The poster's measure: how many of the extracted entities their headlines name. Nothing learns from it."""

import re
from dataclasses import dataclass

import numpy as np

from pipeline.adaptation.candidates import ChunkGroup

NO_HEADLINE = -1

_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class HeadlinePrecision:
    """
    Attributes:
        extracted: The share of the extracted entities that their headline names.
        control: The same for as many entities, taken by the seeds' confidence with no classifier.
    """

    extracted: float
    control: float


def is_in_headline(candidate: ChunkGroup, headline: str) -> bool:
    """Whether the headline has all the words of one of its mentions, in sequence."""
    spelled = _spell(headline)
    return any(_spell(" ".join(words)) in spelled for words in {chunk.words for chunk in candidate.chunks})


def measure_precision(
    is_main: np.ndarray, confidences: np.ndarray, in_headline: np.ndarray
) -> HeadlinePrecision | None:
    """Over the articles that have a headline. `None` if nothing was extracted from them."""
    judged = in_headline != NO_HEADLINE
    is_main, confidences, in_headline = is_main[judged], confidences[judged], in_headline[judged]
    if not (count := is_main.sum()):
        return None
    cutoff = np.sort(confidences)[-count]
    above = confidences > cutoff
    # The entities that tie at the cut-off share the places that are left.
    hits = in_headline[above].sum() + (count - above.sum()) * in_headline[confidences == cutoff].mean()
    return HeadlinePrecision(float(in_headline[is_main].mean()), float(hits / count))


def _spell(text: str) -> str:
    return f" {' '.join(_WORD.findall(text.lower().replace('.', '')))} "
