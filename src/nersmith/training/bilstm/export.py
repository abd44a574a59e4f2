"""From the torch network to the files that `runtime.bilstm` reads.

The graph has a few nodes, so it is written out directly. That takes milliseconds, which lets
every evaluation during training use the very code that ships.
"""

from io import BytesIO

import numpy as np
import torch
from onnx import TensorProto, helper

from nersmith.runtime.bilstm import TABLES
from nersmith.runtime.pieces import PieceTables
from nersmith.runtime.transformer import GRAPH, PIECES
from nersmith.training.bilstm.network import Network
from nersmith.training.onnx_files import serialised

_ONNX_GATE_ORDER = [0, 3, 1, 2]  # torch stores input, forget, cell, output


def export(network: Network, pieces: PieceTables) -> dict[str, bytes]:
    weights = {name: value.numpy() for name, value in network.stored().items()}
    files = {GRAPH: _graph(weights)}
    tables = {
        "hashed": torch.from_numpy(weights["hashed"]).half().numpy(),
        "is_learnt": weights["is_learnt"],
        "scale": weights["norm.weight"],
        "shift": weights["norm.bias"],
        "line_start": weights["line_start"],
    }
    if network.layout is not None:
        tables |= {
            "layout_in": weights["layout.0.weight"],
            "layout_out": weights["layout.2.weight"],
        }
    if network.frozen is not None:  # with the standardising folded in
        weight = weights["frozen.weight"] / weights["state_spread"]
        bias = weights["frozen.bias"] - weight @ weights["state_mean"]
        tables |= {"frozen_weight": weight, "frozen_bias": bias}
    if pieces:
        parts = torch.from_numpy(pieces.rows).tensor_split(pieces.starts[1:].tolist())
        projections = torch.from_numpy(weights["projection.weight"]).chunk(len(pieces), dim=1)
        projected = [
            rows @ projection.T for rows, projection in zip(parts, projections, strict=True)
        ]
        tables["pieces"], files[PIECES] = torch.cat(projected).half().numpy(), pieces.saved
    archive = BytesIO()
    np.savez(archive, allow_pickle=False, **tables)
    return {**files, TABLES: archive.getvalue()}


def _graph(weights: dict[str, np.ndarray]) -> bytes:
    def both_ways(name: str) -> np.ndarray:
        stacked = np.stack([weights[f"lstm.{name}_l0"], weights[f"lstm.{name}_l0_reverse"]])
        return stacked.reshape(2, 4, -1)[:, _ONNX_GATE_ORDER].reshape(stacked.shape)

    tags, state_width = weights["output.weight"].shape
    constants = {
        "W": both_ways("weight_ih"),
        "R": both_ways("weight_hh"),
        "B": np.concatenate([both_ways("bias_ih"), both_ways("bias_hh")], axis=1),
        "flat_shape": np.array([-1, state_width]),
        "output_weight": weights["output.weight"].T,
        "output_bias": weights["output.bias"],
    }
    node, value = helper.make_node, helper.make_tensor_value_info
    # In 32 bits, since rounding to 8 would make each text's result depend on the others of a call.
    lstm: dict = {"direction": "bidirectional", "hidden_size": state_width // 2}
    nodes = [
        node("LSTM", ["vectors", "W", "R", "B", "lengths"], ["states"], **lstm),
        node("Transpose", ["states"], ["by_word"], perm=[0, 2, 1, 3]),
        node("Reshape", ["by_word", "flat_shape"], ["flat"]),
        node("Gemm", ["flat", "output_weight", "output_bias"], ["scores"]),
    ]
    inputs = [
        value("vectors", TensorProto.FLOAT, ["steps", "texts", constants["W"].shape[2]]),
        value("lengths", TensorProto.INT32, ["texts"]),
    ]
    return serialised(nodes, inputs, value("scores", TensorProto.FLOAT, ["words", tags]), constants)
