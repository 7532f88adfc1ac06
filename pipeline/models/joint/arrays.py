"""Index arithmetic for batches that lie end to end in one array."""

from collections.abc import Iterable, Sequence, Sized

import numpy as np
import torch
from torch import Tensor


def origins(parts: Iterable[Sized]) -> np.ndarray:
    """Where each part starts once they are joined, and last their total length."""
    return np.cumsum([0, *map(len, parts)])


def join_shifted(parts: Sequence[np.ndarray], sizes: Iterable[int]) -> np.ndarray:
    """Joins arrays of indices, each of which counts within a part of the given size."""
    shifts = np.cumsum([0, *sizes])[:-1]
    return np.concatenate(parts) + shifts.repeat([len(part) for part in parts])


def expand_runs(firsts: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each place in each run of consecutive indices, the run's number and the index."""
    runs = np.arange(len(lengths)).repeat(lengths)
    return runs, np.arange(len(runs)) + (firsts + lengths - lengths.cumsum())[runs]


def places_in_groups(groups: np.ndarray) -> np.ndarray:
    """How many items of its group stand before each item. `groups` is sorted."""
    return np.arange(len(groups)) - np.searchsorted(groups, groups)


def ranks_in_groups(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Each item's place in its group, from 0 for the highest value. Ties go to the earlier item."""
    order = np.lexsort((-values, groups))
    ranks = np.empty_like(order)
    ranks[order] = places_in_groups(groups[order])
    return ranks


def group_max(groups: np.ndarray, values: np.ndarray, n_groups: int) -> np.ndarray:
    """Of values that are not negative. An empty group has 0."""
    highest = np.zeros(n_groups)
    np.maximum.at(highest, groups, values.astype(float))
    return highest


def within(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A hash that is equal for two items only if their groups and their values are."""
    return values + groups * 0x2545F4914F6CDD1D


def commonest(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each group that has items, the first item with its commonest value."""
    _, firsts, counts = np.unique(within(groups, values), return_index=True, return_counts=True)
    firsts = firsts[np.lexsort((firsts, -counts, groups[firsts]))]
    return firsts[places_in_groups(groups[firsts]) == 0]


def padded_rows(lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For runs of these lengths, each run's indices as a row of a rectangle, and which places are real."""
    columns = np.arange(lengths.max(initial=0))
    real = columns < lengths[:, None]
    return np.where(real, (np.cumsum(lengths) - lengths)[:, None] + columns, 0), real


def on_device(array: np.ndarray, like: Tensor) -> Tensor:
    return torch.from_numpy(array).to(like.device, non_blocking=True)


def on_host(tensor: Tensor) -> np.ndarray:
    return (tensor.float() if tensor.is_floating_point() else tensor).detach().cpu().numpy()


def take(table: Tensor, rows: np.ndarray) -> Tensor:
    """`table[rows]`. On a GPU its gradient is much quicker where padding repeats a row."""
    return table.index_select(0, on_device(rows.ravel(), table)).view(*rows.shape, -1)


def pool(vectors: Tensor, groups: Tensor, n_groups: int) -> Tensor:
    """The mean of each group's rows, and zeros for an empty group."""
    sums = torch.zeros(n_groups, vectors.shape[1], device=vectors.device).index_add_(
        0, groups, vectors.float()
    )
    counts = torch.zeros(n_groups, device=vectors.device).index_add(0, groups, sums.new_ones(len(groups)))
    return (sums / counts.clamp(min=1)[:, None]).to(vectors.dtype)


def log_bucket(distances: Tensor, n_buckets: int) -> Tensor:
    """0 to 4 stay as they are; then one bucket for each doubling."""
    distances = distances.clamp(min=0)
    return torch.minimum(distances, (distances + 0.5).log2().long().clamp(min=0) + 2).clamp(max=n_buckets - 1)


def unit(vectors: Tensor) -> Tensor:
    """Rows of length one. A row of zeros stays one: torch's default floor is zero in half precision."""
    return torch.nn.functional.normalize(vectors, eps=1e-4)
