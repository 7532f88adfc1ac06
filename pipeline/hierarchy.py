"""HDBSCAN over embeddings (Liu 2020, section 3.6), and the tree of entities that it implies."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.cluster.hierarchy import single
from scipy.spatial.distance import cdist, pdist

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
        return _parents(self.merges, owners, salience)


def _parents(merges: np.ndarray, owners: Sequence[int], salience: Sequence[float]) -> list[int | None]:
    parents: list[int | None] = [None] * len(salience)
    leaders = list(owners)
    for left, right in merges[:, :2].astype(int).tolist():
        upper, lower = leaders[left], leaders[right]
        if (salience[lower], upper) > (salience[upper], lower):
            upper, lower = lower, upper
        if upper != lower and parents[lower] is None:
            parents[lower] = upper
        leaders.append(upper)
    return parents


def nearest_parents(vectors: np.ndarray) -> list[int | None]:
    """`Hierarchy.parents` for one vector an entity, the most salient first.

    With one sample HDBSCAN's tree is single linkage, so its clusters need not be found. Each entity beyond
    the tree hangs under the nearest one in it.
    """
    top, rest = vectors[:_IN_TREE], vectors[_IN_TREE:]
    if len(top) < 2:
        return [None] * len(top)
    parents = _parents(single(pdist(top)), range(len(top)), range(len(top), 0, -1))
    # Not a matrix product, whose BLAS threads would then spin on the other cores.
    return parents + cdist(rest, top).argmin(1).tolist() if len(rest) else parents


def build_hierarchy(vectors: np.ndarray) -> Hierarchy:
    """Clusters one vector a row. Time and memory grow with the square of the rows, so callers bound them."""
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
