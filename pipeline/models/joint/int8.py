"""The encoder in 8-bit integers on ONNX Runtime, for CPUs."""

from functools import cache

import numpy as np
import onnxruntime
import torch
from onnx import NodeProto, TensorProto, helper, numpy_helper
from torch import Tensor, nn

from pipeline.models.joint.encoder import Encoder, EncoderLayer
from pipeline.models.joint.quantization import quantize_rows
from pipeline.models.joint.words import Words

_RUNTIME_OPERATORS = "com.microsoft"
_PROBE_WIDTH = 64


class Int8Encoder:
    """Runs each window alone. Then nothing is padding, and no scale depends on another article."""

    def __init__(self, encoder: Encoder) -> None:
        tables = (encoder.pieces, encoder.cases, encoder.gaps, encoder.positions)
        self._pieces, self._cases, self._gaps, self._positions = (t.weight.detach().numpy() for t in tables)
        graph = _Graph(encoder.config.hidden_width)
        self._session = _session(graph.serialize(graph.encode(encoder)), unsigned=signed_products_saturate())

    def __call__(self, words: Words) -> Tensor:
        states = np.empty((len(words), self._pieces.shape[1]), dtype=np.float32)
        ends = np.cumsum(words.window_lengths)
        wanted = np.split(words.first_pieces, np.searchsorted(words.first_pieces, ends[:-1]))
        filled = 0
        for start, end, firsts in zip(ends - words.window_lengths, ends, wanted, strict=True):
            ids, cases, gaps = words.pieces[:, start:end]
            inputs = self._pieces[ids] + self._cases[cases] + self._gaps[gaps] + self._positions[: len(ids)]
            [window] = self._session.run(None, {"inputs": inputs[None]})
            states[filled : filled + len(firsts)] = window[0, firsts - start]
            filled += len(firsts)
        return torch.from_numpy(states)


@cache
def signed_products_saturate() -> bool:
    """They do on an x86 without VNNI. Unsigned weights are then the cure, but elsewhere cost 60% more."""
    ones = torch.ones(_PROBE_WIDTH, _PROBE_WIDTH)
    graph = _Graph(_PROBE_WIDTH)
    session = _session(graph.serialize(graph.linear("inputs", ones, 0 * ones[0])), unsigned=False)
    [sums] = session.run(None, {"inputs": ones[None].numpy()})
    return not np.allclose(sums, _PROBE_WIDTH, rtol=0.01)


def _session(model: bytes, *, unsigned: bool) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()  # For a program that imported it before `pipeline`.
    options = onnxruntime.SessionOptions()
    # Articles run side by side, which uses the cores better than splitting one small product.
    options.intra_op_num_threads = 1
    options.add_session_config_entry("session.x64quantprecision", str(int(unsigned)))
    # The fused kernel is many times slower than the two that it replaces.
    return onnxruntime.InferenceSession(
        model, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )


class _Graph:
    """Written out with the runtime's fused operators, which is much quicker than exporting and optimising."""

    def __init__(self, width: int) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._width = width

    def serialize(self, output: str) -> bytes:
        inputs, outputs = (
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, "pieces", self._width])]
            for name in ("inputs", output)
        )
        graph = helper.make_graph(self._nodes, "encoder", inputs, outputs, self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME_OPERATORS, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()

    def encode(self, encoder: Encoder) -> str:
        states = self._norm("inputs", encoder.norm)
        for layer in encoder.layers:
            assert isinstance(layer, EncoderLayer)
            states = self._layer(layer, states)
        return states

    def _layer(self, layer: EncoderLayer, states: str) -> str:
        weights, biases = layer.query_key_value.weight.chunk(3), layer.query_key_value.bias.chunk(3)
        projections = [self.linear(states, *each) for each in zip(weights, biases, strict=True)]
        attended = self._node("MultiHeadAttention", *projections, num_heads=layer.n_heads)
        states = self._add_and_norm(states, attended, layer.attention_output, layer.attention_norm)
        expanded = self._node("Gelu", self.linear(states, layer.expand.weight, layer.expand.bias))
        return self._add_and_norm(states, expanded, layer.contract, layer.output_norm)

    def _add_and_norm(self, states: str, inputs: str, linear: nn.Linear, norm: nn.LayerNorm) -> str:
        update = self.linear(inputs, linear.weight, linear.bias)
        return self._norm(self._node("Add", update, states, domain=""), norm)

    def linear(self, inputs: str, weight: Tensor, bias: Tensor) -> str:
        integers, scales = quantize_rows(weight)
        constants = self._constant(integers.T), self._constant(scales), "", self._constant(bias)
        return self._node("DynamicQuantizeMatMul", inputs, *constants)

    def _norm(self, inputs: str, norm: nn.LayerNorm) -> str:
        affine = self._constant(norm.weight), self._constant(norm.bias)
        return self._node("LayerNormalization", inputs, *affine, domain="", epsilon=norm.eps)

    def _constant(self, tensor: Tensor) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(tensor.detach().numpy(), name))
        return name

    def _node(
        self, operator: str, *inputs: str, domain: str = _RUNTIME_OPERATORS, **attributes: float
    ) -> str:
        name = f"{operator}{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], name, None, domain, None, **attributes))
        return name
