"""The encoder as an ONNX graph with 8-bit weights, and back.

Writing the graph takes a second where torch's exporter takes half a minute, and it lets training
read the very states that the wheel will compute.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from nersmith.training.frozen.layers import Bert, states
from nersmith.training.onnx_files import ONNXRUNTIME, serialised

_LARGEST_WEIGHT = 63  # half of the range, since some CPUs' sums of products overflow


def write_graph(bert: Bert, peaks: Mapping[str, np.ndarray]) -> bytes:
    """`peaks` says, for each product, how large each channel of its input gets."""
    graph = _Graph(bert, peaks)
    output = graph.add("Concat", *states(graph, bert.layers), axis=-1)
    width = len(bert.layers) * bert.weights["pieces"].shape[1]
    value = helper.make_tensor_value_info
    return serialised(
        graph.nodes,
        [value("input_ids", TensorProto.INT64, [1, "pieces"])],
        value(output, TensorProto.FLOAT, [1, "pieces", width]),
        graph.constants,
    )


def read_graph(data: bytes, layers: Sequence[int]) -> Bert:
    """With the weights as they were rounded."""
    graph = onnx.load_from_string(data).graph
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    weights = {name: array.copy() for name, array in stored.items() if array.dtype == np.float32}
    weights["pieces"] = stored["pieces"] * stored["pieces.scale"]
    for name in (name.removesuffix(".rounded") for name in stored if name.endswith(".rounded")):
        weight = (stored[f"{name}.rounded"] * stored[f"{name}.scale"]).T
        weights[f"{name}.weight"] = weight * stored.get(f"{name}.shrink", 1)
    settings = {a.name: helper.get_attribute_value(a) for n in graph.node for a in n.attribute}
    return Bert(weights, settings["num_heads"], settings["epsilon"], layers)


class _Graph:
    def __init__(self, bert: Bert, peaks: Mapping[str, np.ndarray]) -> None:
        self._bert, self._peaks = bert, peaks
        self.nodes: list[onnx.NodeProto] = []
        self.constants: dict[str, np.ndarray] = {}

    def add(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"value-{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def _constant(self, name: str, value: Any = None) -> str:
        self.constants[name] = self._bert.weights[name] if value is None else np.asarray(value)
        return name

    def embed(self) -> tuple[str, str]:
        rounded, scales = _rounded(self._bert.weights["pieces"], 127)
        rows = self.add("Gather", self._constant("pieces", rounded), "input_ids")
        factors = self.add("Gather", self._constant("pieces.scale", scales[:, None]), "input_ids")
        length = self.add("Shape", "input_ids", start=1)
        return (
            self.add("Mul", self.add("Cast", rows, to=TensorProto.FLOAT), factors),
            self.add("Slice", self._constant("places"), self._constant("zero", [0]), length),
        )

    def dense(self, name: str, values: str) -> str:
        """onnxruntime rounds a whole input on one scale, which a few large values would spoil."""
        weight, bias = self._bert.weights[f"{name}.weight"], self._constant(f"{name}.bias")
        if name.endswith("down"):  # here some pieces are large, so each gets a scale of its own
            size = self.add("ReduceMax", self.add("Abs", values), axes=[-1])
            product = self._product(name, self.add("Div", values, size), weight)
            return self.add("Add", self.add("Mul", product, size), bias)
        if not name.endswith("mix"):  # here some channels are, and the weights take a share
            peaks = self._peaks[name]
            excess = np.sqrt(np.maximum(peaks / np.median(peaks), 1))
            values = self.add("Mul", values, self._constant(f"{name}.shrink", 1 / excess))
            weight = weight * excess
        return self._product(name, values, weight, "", bias)

    def _product(self, name: str, values: str, weight: np.ndarray, *rest: str) -> str:
        rounded, scales = _rounded(weight, _LARGEST_WEIGHT)
        stored = (
            self._constant(f"{name}.rounded", rounded.T),
            self._constant(f"{name}.scale", scales),
        )
        return self.add("DynamicQuantizeMatMul", values, *stored, *rest, domain=ONNXRUNTIME)

    def attend(self, queries_keys_values: str) -> str:
        parts = [f"{queries_keys_values}-{part}" for part in ("queries", "keys", "values")]
        self.nodes.append(helper.make_node("Split", [queries_keys_values], parts, axis=-1))
        return self.add(
            "MultiHeadAttention", *parts, domain=ONNXRUNTIME, num_heads=self._bert.heads
        )

    def gelu(self, values: str) -> str:
        return self.add("Gelu", values, domain=ONNXRUNTIME)

    def norm_of_sum(self, name: str, one: str, other: str) -> str:
        terms = self._constant(f"{name}.weight"), self._constant(f"{name}.bias")
        kind, epsilon = "SkipLayerNormalization", self._bert.epsilon
        return self.add(kind, one, other, *terms, domain=ONNXRUNTIME, epsilon=epsilon)


def _rounded(rows: np.ndarray, largest: int) -> tuple[np.ndarray, np.ndarray]:
    scales = np.maximum(np.maximum(rows.max(axis=1), -rows.min(axis=1)), 1e-9) / largest
    scaled = rows / scales[:, None]
    return np.rint(scaled, out=scaled).astype(np.int8), scales
