"""Weighs the evidence: which story an article is of, and how new it is to that story."""

import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple, Self

import numpy as np

from streamer.indexing.stories.likeness import EVIDENCE, FEWEST_WORDS_FITTED, StoryCandidates

# For articles a whole span apart. It also keeps a topic that runs for weeks from becoming one story.
_STALENESS_PENALTY = 2.0
# 0 and 1 are for a copy and for a story's first article.
_LEAST_NOVELTY, _MOST_NOVELTY = 0.01, 0.99
_OWN_NAMES = [EVIDENCE.index(name) for name in ("new_cast", "new_names")]
_SHARED_NAMES = [EVIDENCE.index(name) for name in ("best_shared_cast", "best_shared_names", "best_entities")]
_SHARED_FACTS = [EVIDENCE.index(f"best_shared_{part}") for part in ("names", "numbers", "plain")]
_MEANING, _ALIKE_IN_MEANING = EVIDENCE.index("best_meaning"), 0.25
_HAS_MEANING, _LENGTH = EVIDENCE.index("has_meaning"), EVIDENCE.index("length")
_SHARED_SAYING = [EVIDENCE.index(f"best_shared_{part}") for part in ("numbers", "plain")]
_LEAST_SAID_ALIKE = 0.1  # More than "said" and "would" give two bare headlines.


class Verdict(NamedTuple):
    story: str
    novelty: float


class Network(NamedTuple):
    """Log odds from the evidence, through layers of weights and biases with a ReLU between them."""

    layers: list[tuple[np.ndarray, np.ndarray]]

    @classmethod
    def from_json(cls, layers: list[dict]) -> Self:
        return cls([(np.array(layer["weights"]), np.array(layer["biases"])) for layer in layers])

    def __call__(self, evidence: np.ndarray) -> np.ndarray:
        *hidden, (weights, biases) = self.layers
        for hidden_weights, hidden_biases in hidden:
            evidence = np.maximum(evidence @ hidden_weights + hidden_biases, 0)
        return (evidence @ weights + biases)[..., 0]


class Judge(NamedTuple):
    same_story: Network
    development: Network

    def __call__(self, candidates: StoryCandidates, span: float) -> Verdict | None:
        scores = self.same_story(candidates.evidence) - _STALENESS_PENALTY / span * candidates.minutes_apart
        likely = sorted((scores >= 0).nonzero()[0], key=scores.__getitem__, reverse=True)
        best = next((row for row in likely if _may_be_one_event(candidates.evidence[row])), None)
        if best is None:
            return None
        novelty = (1 + np.tanh(self.development(candidates.evidence[best]) / 2)) / 2
        return Verdict(
            candidates.stories[best], round(min(max(float(novelty), _LEAST_NOVELTY), _MOST_NOVELTY), 2)
        )


def _may_be_one_event(evidence: np.ndarray) -> bool:
    # Reports that name different actors are of different events, whatever sums and phrases they share.
    if evidence[_OWN_NAMES].any() and not evidence[_SHARED_NAMES].any():
        return False
    # One name outweighs the rest of a very short text. With no meaning to go by, what it says must agree too.
    if not evidence[_HAS_MEANING] and round(np.exp(evidence[_LENGTH])) <= FEWEST_WORDS_FITTED:
        return evidence[_SHARED_SAYING].max() >= _LEAST_SAID_ALIKE
    # The cast alone makes no story, though in a bare headline it is most of the words.
    return bool(evidence[_SHARED_FACTS].any() or evidence[_MEANING] >= _ALIKE_IN_MEANING)


@cache
def shipped_judge() -> Judge:
    """With the weights that `recipe/fit_stories.py` wrote."""
    fitted = json.loads((files(__package__) / "weights.json").read_bytes())
    if tuple(fitted["evidence"]) != EVIDENCE:
        raise ValueError("weights.json was fitted to other evidence")
    return Judge(*(Network.from_json(fitted[name]) for name in Judge._fields))
