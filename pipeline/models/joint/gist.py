"""What a headline and lead say happened, as the small vector that a result has for `meaning`."""

from base64 import b64encode
from functools import cached_property

import numpy as np
from torch import Tensor

from pipeline.models.joint.arrays import on_device, on_host, take
from pipeline.models.joint.extraction import Encode
from pipeline.models.joint.spellings import Case
from pipeline.models.joint.words import WordCutter, Words
from pipeline.text.document import Document

_WIDTH = 384
_WORDS_READ = 112
_FADING = np.exp(-np.maximum(0, np.arange(_WORDS_READ) - 10) / 35).astype(np.float32)
_SHORTEST_WORD = 4
# In standard deviations: the best cuts of a normal distribution into four levels.
_CUTS = np.array([-0.98, 0, 0.98])
_TWO_BITS_EACH = np.array([64, 16, 4, 1], np.uint8)

# An encoder's states all lean one way. News of many kinds shows which way, whatever the model.
_ANY_NEWS = (
    "The company reported higher annual profit and raised its forecast, sending shares up in early trade.",
    "A court ordered the firm to pay damages after prosecutors accused two former directors of fraud.",
    "Rescuers searched for survivors after a storm flooded several towns and closed the main airport.",
    "The minister resigned before the election, saying that parliament would never pass the budget.",
    "Workers voted to strike over plans to close a factory and move hundreds of jobs abroad.",
    "The group agreed to buy a smaller rival with money from banks, subject to approval by regulators.",
    "The champions came from behind to win the final, and their coach praised a young striker.",
    "The maker unveiled a cheaper model that customers will be able to order from next spring.",
    "Leaders held talks on a ceasefire while troops attacked villages near the border overnight.",
    "Doctors said that patients who took the medicine recovered sooner, according to a large study.",
    "The singer apologised for remarks that drew criticism, and postponed the rest of her tour.",
    "Prices rose faster than expected last month, leaving families with less to spend on food and rent.",
)


class Gist:
    """The mean state of the first words. Names are left out, as the same cast is in many events."""

    def __init__(self, cutter: WordCutter, encode: Encode) -> None:
        self._cutter, self._encode = cutter, encode

    def __call__(self, words: Words, states: Tensor) -> list[str | None]:
        """For each document, two bits for each dimension, in Base64."""
        if states.shape[1] != _WIDTH:
            return [None] * len(words.documents)
        means, has_words = _means(words, states)
        vectors = means - self._centre
        levels = np.searchsorted(_CUTS, vectors / (vectors.std(axis=1, keepdims=True) + 1e-9)).astype(
            np.uint8
        )
        packed = levels.reshape(len(levels), -1, 4) @ _TWO_BITS_EACH
        return [
            b64encode(row).decode() if is_said else None
            for row, is_said in zip(packed, has_words, strict=True)
        ]

    @cached_property
    def _centre(self) -> np.ndarray:
        words = self._cutter.cut([Document("", text) for text in _ANY_NEWS])
        return _means(words, self._encode(words))[0].mean(axis=0)


def _means(words: Words, states: Tensor) -> tuple[np.ndarray, np.ndarray]:
    rows = words.bounds[:-1, None] + np.arange(_WORDS_READ)
    is_own = rows < words.bounds[1:, None]
    rows = rows * is_own
    is_plain = (words.spellings["case"][rows] == Case.LOWER) & (
        words.spellings["length"][rows] >= _SHORTEST_WORD
    )
    weights = _FADING * (is_own & is_plain)
    totals = weights.sum(axis=1, keepdims=True)
    shares = on_device(weights / (totals + np.float32(1e-9)), states)
    return on_host(shares[:, None] @ take(states, rows).float())[:, 0], totals[:, 0] > 0
