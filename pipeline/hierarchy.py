"""HDBSCAN over embeddings (Liu 2020, section 3.6), and the tree of entities that it implies."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

# Equal embeddings would have an infinite density.
_LEAST_DISTANCE = 0.01
# The tree is quadratic, so `nearest_parents` builds it of this many entities.
_IN_TREE = 48


@dataclass(frozen=True)
class Hierarchy:
    """
    Attributes:
        labels: Each point's cluster, or -1 where it stands alone.
        lambdas: For each point, one over the distance at which it joins the tree (equation 3.33).
        merges: The single-linkage tree in SciPy's format, closest pair first.
    """

    labels: np.ndarray
    lambdas: np.ndarray
    merges: np.ndarray

    def groups(self) -> list[list[int]]:
        """The points of each cluster and each lone point, by first appearance."""
        groups: dict[int, list[int]] = {}
        for point, label in enumerate(self.labels.tolist()):
            groups.setdefault(label if label >= 0 else -1 - point, []).append(point)
        return list(groups.values())

    def parents(self, owners: Sequence[int], salience: Sequence[float]) -> list[int | None]:
        """For each entity, the first more salient one that its branch meets on the way to the root.

        `owners` gives each point's entity.
        """
        parents: list[int | None] = [None] * len(salience)
        leaders = list(owners)
        for left, right in self.merges[:, :2].astype(int).tolist():
            upper, lower = leaders[left], leaders[right]
            if (salience[lower], upper) > (salience[upper], lower):
                upper, lower = lower, upper
            if upper != lower and parents[lower] is None:
                parents[lower] = upper
            leaders.append(upper)
        return parents


def nearest_parents(vectors: np.ndarray, bounds: Sequence[int]) -> np.ndarray:
    """`Hierarchy.parents` for a batch, with one unit vector an entity: each one's parent's row, or -1.

    An article's rows run from one of `bounds` to the next, the most salient first. With one sample HDBSCAN's
    tree is single linkage, in which two entities meet at the longest step on the best path between them.
    Each entity beyond the tree hangs under the nearest one in it.
    """
    starts, counts = np.array(bounds[:-1]), np.diff(bounds)
    width = min(_IN_TREE, counts.max(initial=0))
    parents = np.full(len(vectors), -1)
    if width < 2:
        return parents
    likeness = np.full((len(starts), width, width), -np.inf, dtype=np.float32)
    for table, (first, after) in zip(likeness, pairwise(bounds), strict=True):
        edge = min(after, first + width)
        table[: edge - first, : edge - first] = _products(vectors[first:edge], vectors[first:edge])
        if after > edge:
            parents[edge:after] = first + _products(vectors[edge:after], vectors[first:edge]).argmax(1)
    for via in range(width):
        np.maximum(likeness, np.minimum(likeness[:, :, via, None], likeness[:, None, via]), out=likeness)
    places = np.arange(width)
    met_first = np.where(places < places[:, None], likeness, -np.inf).argmax(2)
    has_parent = (places > 0) & (places < counts[:, None])
    parents[(starts[:, None] + places)[has_parent]] = (starts[:, None] + met_first)[has_parent]
    return parents


def _products(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Not `@`, whose BLAS threads would then spin on the other cores."""
    return np.vecdot(rows[:, None], columns)


def build_hierarchy(vectors: np.ndarray) -> Hierarchy:
    """Clusters one vector a row. Time and memory grow with the square of the rows, so callers bound them."""
    from scipy.spatial.distance import cdist

    return cluster_by_distance(cdist(vectors, vectors), selection="leaf")


def cluster_by_distance(distances: np.ndarray, *, selection: Literal["leaf", "eom"]) -> Hierarchy:
    """`selection` takes the tree's smallest clusters, or those that last longest (excess of mass)."""
    from hdbscan import hdbscan  # It takes a second to import, and the joint model doesn't need it.

    n_points = len(distances)
    if n_points < 2:
        return Hierarchy(np.full(n_points, -1), np.ones(n_points), np.empty((0, 4)))
    distances = np.maximum(distances, _LEAST_DISTANCE)
    np.fill_diagonal(distances, 0)
    labels, _, _, _, merges, _ = hdbscan(
        distances, min_cluster_size=2, min_samples=1, metric="precomputed", cluster_selection_method=selection
    )
    heights = np.empty(2 * n_points - 1)
    heights[merges[:, :2].astype(int)] = merges[:, 2:3]
    return Hierarchy(labels, 1 / heights[:n_points], merges)
