"""A BERT encoder over packed windows: only attention sees padding."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from pipeline.models.joint.arrays import on_device, padded_rows
from pipeline.models.joint.config import EncoderConfig
from pipeline.models.joint.dropout import Dropout
from pipeline.models.joint.spellings import Case
from pipeline.models.joint.words import Gap, Words

# Kernels are compiled for each shape, so shapes are rounded up to few.
_ROW_MULTIPLE = 64

# From each piece's query, key and value by head, to what it attends to.
Attend = Callable[[Tensor], Tensor]


def _attend_padded(projected: Tensor, *, rows: Tensor, real: Tensor, places: Tensor) -> Tensor:
    """`rows` lays the pieces out by window, `real` masks its padding, and `places` leads back."""
    by_window = projected.index_select(0, rows.flatten()).unflatten(0, rows.shape)
    query, key, value = by_window.permute(2, 0, 3, 1, 4)
    attended = functional.scaled_dot_product_attention(query, key, value, real[:, None, None])
    return attended.transpose(1, 2).reshape(rows.numel(), -1).index_select(0, places)


def _attend_by_window(projected: Tensor, *, lengths: list[int]) -> Tensor:
    """For training on a CPU, where padding and the fused kernel's backward pass each double the cost."""
    parts = []
    for window in projected.split(lengths):
        query, key, value = window.permute(1, 2, 0, 3).contiguous()
        weights = (query * query.shape[-1] ** -0.5 @ key.mT).softmax(-1)
        parts.append((weights @ value).transpose(0, 1))
    return torch.cat(parts).flatten(1)


class EncoderLayer(nn.Module):
    def __init__(self, config: EncoderConfig) -> None:
        super().__init__()
        width = config.hidden_width
        self.n_heads = config.n_heads
        self.query_key_value = nn.Linear(width, 3 * width)
        self.attention_output = nn.Linear(width, width)
        self.attention_norm = nn.LayerNorm(width, config.layer_norm_eps)
        self.expand = nn.Linear(width, config.intermediate_width)
        self.contract = nn.Linear(config.intermediate_width, width)
        self.output_norm = nn.LayerNorm(width, config.layer_norm_eps)
        self.dropout = Dropout(0.1)

    def forward(self, states: Tensor, attend: Attend) -> Tensor:
        attended = attend(self.query_key_value(states).unflatten(1, (3, self.n_heads, -1)))
        states = self.attention_norm(states + self.dropout(self.attention_output(attended)))
        return self.output_norm(states + self.dropout(self.contract(functional.gelu(self.expand(states)))))


class Encoder(nn.Module):
    def __init__(self, config: EncoderConfig) -> None:
        super().__init__()
        self.config = config
        self.pieces = nn.Embedding.from_pretrained(torch.zeros(config.n_pieces, config.hidden_width))
        self.positions = nn.Embedding(config.window_pieces, config.hidden_width)
        self.cases = nn.Embedding(len(Case), config.hidden_width)
        self.gaps = nn.Embedding(len(Gap), config.hidden_width)
        self.norm = nn.LayerNorm(config.hidden_width, config.layer_norm_eps)
        self.dropout = Dropout(0.1)
        self.layers = nn.ModuleList(EncoderLayer(config) for _ in range(config.n_layers))

    def forward(self, words: Words) -> Tensor:
        """A state for each word of the batch: that of its first piece."""
        rows, real = padded_rows(words.window_lengths)
        places = np.flatnonzero(real)
        columns = np.vstack([words.pieces, places % real.shape[1], places])
        columns = np.pad(columns, [(0, 0), (0, -len(places) % _ROW_MULTIPLE)])

        like = self.norm.weight
        if like.is_cuda:
            # cuDNN's attention plans each new shape afresh, which takes longer than the whole encoder.
            torch.backends.cuda.enable_cudnn_sdp(False)
        ids, cases, gaps, positions, back = on_device(columns, like)
        if self.training and not like.is_cuda:
            # The rows that round the shape up are a window of their own, which nothing reads.
            attend = partial(
                _attend_by_window, lengths=[*words.window_lengths.tolist(), len(ids) - len(places)]
            )
        else:
            attend = partial(
                _attend_padded, rows=on_device(rows, like), real=on_device(real, like), places=back
            )
        states = self.pieces(ids) + self.positions(positions) + self.cases(cases) + self.gaps(gaps)
        states = self.dropout(self.norm(states))
        for layer in self.layers:
            states = layer(states, attend)
        return states.index_select(0, on_device(words.first_pieces, like))
