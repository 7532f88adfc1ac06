"""A linear support vector machine, trained by AdaGrad."""

import numpy as np
from scipy.sparse import csr_array

# With far fewer steps it fits its samples loosely, and the rounds drift towards whatever names are common.
_STEPS = 80
_RATE = 0.5
_L2_PENALTY = 0.001


def train_svm(samples: csr_array, labels: np.ndarray, *, steps: int = _STEPS) -> np.ndarray:
    """A weight for each column, by the hinge loss. A weight moves more slowly the more it has been pushed.

    Each step sees all the samples, so neither their order nor their number changes how far it gets.
    """
    signs = np.where(labels, 1, -1).astype(samples.dtype)
    weights = np.zeros(samples.shape[1], samples.dtype)
    squared_gradients = np.full_like(weights, 1e-12)
    for _ in range(steps):
        pulls = signs * (signs * (samples @ weights) < 1)
        gradient = _L2_PENALTY * weights - samples.T @ pulls / len(signs)
        squared_gradients += gradient**2
        weights -= _RATE * gradient / np.sqrt(squared_gradients)
    return weights
