"""From the torch network to the files that `runtime.encoder` reads.

The graph has three nodes, so it is written out directly. That takes milliseconds, which lets
every evaluation during training use the very code that ships.
"""

from io import BytesIO

import numpy as np
import torch
from onnx import ModelProto, TensorProto, helper, numpy_helper

from nersmith.runtime.encoder import GRAPH, PIECES, TABLES
from nersmith.runtime.pieces import PieceTables
from nersmith.training.bilstm.network import Network

_OPSET, _IR_VERSION = 17, 8
_ONNXRUNTIME = "com.microsoft"
_ONNX_GATE_ORDER = [0, 3, 1, 2]  # torch stores input, forget, cell, output


def export(network: Network, pieces: PieceTables) -> dict[str, bytes]:
    weights = {name: value.cpu().numpy() for name, value in network.state_dict().items()}
    files = {GRAPH: _graph(weights).SerializeToString()}
    tables = {
        "hashed": torch.from_numpy(weights["hashed"]).half().numpy(),
        "scale": weights["norm.weight"],
        "shift": weights["norm.bias"],
        "line_start": weights["line_start"],
    }
    if network.layout is not None:
        tables |= {
            "layout_in": weights["layout.0.weight"],
            "layout_out": weights["layout.2.weight"],
        }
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


def _graph(weights: dict[str, np.ndarray]) -> ModelProto:
    def both_ways(name: str) -> np.ndarray:
        stacked = np.stack([weights[f"lstm.{name}_l0"], weights[f"lstm.{name}_l0_reverse"]])
        return stacked.reshape(2, 4, -1)[:, _ONNX_GATE_ORDER].reshape(stacked.shape)

    tags, state_width = weights["output.weight"].shape
    width = len(weights["line_start"])
    constants = {
        **_in_8_bits("W", both_ways("weight_ih")),
        **_in_8_bits("R", both_ways("weight_hh")),
        "B": np.concatenate([both_ways("bias_ih"), both_ways("bias_hh")], axis=1),
        "output_weight": weights["output.weight"],
        "output_bias": weights["output.bias"],
    }
    node, value = helper.make_node, helper.make_tensor_value_info
    nodes = [
        node(
            "DynamicQuantizeLSTM",
            ["vectors", "W", "R", "B", "", "", "", "", "W_scale", "W_zero", "R_scale", "R_zero"],
            ["states"],
            domain=_ONNXRUNTIME,
            direction="bidirectional",
            hidden_size=state_width // 2,
        ),
        node("Flatten", ["states"], ["flat"]),
        node("Gemm", ["flat", "output_weight", "output_bias"], ["scores"], transB=1),
    ]
    graph = helper.make_graph(
        nodes,
        "tag_scores",
        inputs=[
            value("vectors", TensorProto.FLOAT, ["words", 1, width]),
        ],
        outputs=[value("scores", TensorProto.FLOAT, ["words", tags])],
        initializer=[numpy_helper.from_array(array, name) for name, array in constants.items()],
    )
    opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid(_ONNXRUNTIME, 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)


def _in_8_bits(name: str, weights: np.ndarray) -> dict[str, np.ndarray]:
    """Twice as fast. Half the range is used, since some CPUs' sums of products overflow."""
    scale = np.abs(weights).max(axis=(1, 2)) / 63  # one for each row would be a tenth slower
    rounded = (weights / scale[:, None, None]).round().astype(np.int8).transpose(0, 2, 1)
    return {name: rounded, f"{name}_scale": scale, f"{name}_zero": np.zeros_like(scale, np.int8)}
