"""The first samples, chosen by two cut-offs of confidence."""

import numpy as np

# The poster gives neither.
HIGH_CUTOFF = 0.7
_ALPHA = 1.0


def surely_negative(confidences: np.ndarray, is_main: np.ndarray) -> np.ndarray:
    """Which entities of the seed articles are below the low cut-off. Some must be main, and some not."""
    # Where articles are short, many entities are main, and the formula falls below every confidence.
    cutoff = max(low_cutoff(confidences, is_main), float(np.median(confidences[~is_main])))
    return ~is_main & (confidences <= cutoff)


def low_cutoff(confidences: np.ndarray, is_main: np.ndarray) -> float:
    """The poster's figure 5."""
    mean, main_mean, share = confidences.mean(), confidences[is_main].mean(), is_main.mean()
    standing = (main_mean - mean) / confidences.std() - 1
    return float(_ALPHA * main_mean / mean * standing * share / (1 - share) * main_mean)
