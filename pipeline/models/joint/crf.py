"""A linear-chain CRF. Tag 0 is outside; type `t` begins with `2t + 1` and goes on with `2t + 2`."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from pipeline.models.joint.arrays import expand_runs, on_host, padded_rows, take

IMPOSSIBLE = -1e4
# A lead in logits that learnt transitions don't overturn.
_SURELY_OUTSIDE = 7


class Crf(nn.Module):
    """Chains lie end to end, one row of tag scores a word, and are given by their lengths."""

    legal: Tensor

    def __init__(self, n_types: int) -> None:
        super().__init__()
        tags = torch.arange(2 * n_types + 1)
        before, after = tags[:, None], tags[None, :]
        continues = (after > 0) & (after % 2 == 0)
        self.register_buffer(
            "legal", ~continues | (before == after) | (before == after - 1), persistent=False
        )
        self.transitions = nn.Parameter(torch.zeros(len(tags), len(tags)))

    def loss(self, scores: Tensor, allowed: Tensor, lengths: np.ndarray) -> Tensor:
        """The negative log-likelihood of all paths through `allowed`, so that a label may be partial."""
        both = torch.cat([scores, scores.masked_fill(~allowed, IMPOSSIBLE)])
        transitions = self._transitions()
        first, *rest = self._by_step(both, np.tile(lengths, 2))
        totals = transitions[0] + first
        for step in rest:
            totals = (totals[:, :, None] + transitions).logsumexp(1) + step
        every_path, allowed_paths = totals[:, 0].chunk(2)
        return (every_path - allowed_paths).sum()

    def decode(self, scores: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Each word's tag on the best path. Only the runs between surely outside words are searched."""
        tags = np.zeros(len(scores), dtype=np.int64)
        by_tag = scores.T.copy()
        doubtful = np.flatnonzero(by_tag[0] < by_tag[1:].max(0, initial=IMPOSSIBLE) + _SURELY_OUTSIDE)
        if len(doubtful):
            # It stays the same for as long as the words are neighbours in one chain.
            runs = doubtful - np.arange(len(doubtful)) + np.searchsorted(lengths.cumsum(), doubtful, "right")
            tags[doubtful] = self._viterbi(by_tag[:, doubtful], np.unique(runs, return_counts=True)[1])
        return tags

    def _viterbi(self, by_tag: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """On the host, since the chains are many and each step is small."""
        transitions = on_host(self._transitions())
        # Longest first, so that the chains which are still going are always the first ones.
        order = np.argsort(-lengths, kind="stable")
        starts = (lengths.cumsum() - lengths)[order]
        going = np.searchsorted(-lengths[order], -np.arange(lengths.max(initial=0)))
        # A column for each word, step by step, so that every step works on whole rows.
        steps, chains = expand_runs(np.zeros_like(going), going)
        words = starts[chains] + steps
        best = np.split(by_tag.take(words, axis=1), going.cumsum()[:-1], axis=1)
        best[0] += transitions[0, :, None]
        for before, step in pairwise(best):
            step += (before[:, None, : step.shape[1]] + transitions[:, :, None]).max(0)
        following, path = np.zeros(len(lengths), dtype=np.int64), []
        for step in reversed(best):
            path.append((step + transitions[:, following[: step.shape[1]]]).argmax(0))
            following[: step.shape[1]] = path[-1]
        tags = np.empty_like(words)
        tags[words] = np.concatenate(path[::-1])
        return tags

    def _transitions(self) -> Tensor:
        return self.transitions.float().masked_fill(~self.legal, IMPOSSIBLE)

    def _by_step(self, scores: Tensor, lengths: np.ndarray) -> tuple[Tensor, ...]:
        """Every chain is padded with at least one word that must be outside, so no step needs a mask."""
        outside = scores.new_full((1, scores.shape[1]), IMPOSSIBLE).index_fill(
            1, scores.new_zeros(1).long(), 0
        )
        rows, real = padded_rows(lengths)
        rows = np.pad(np.where(real, rows, len(scores)), [(0, 0), (0, 1)], constant_values=len(scores))
        return take(torch.cat([scores, outside]).float(), rows.T.copy()).unbind()
