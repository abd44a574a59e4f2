"""From a fine-tuned transformer to one ONNX graph, in 8 bits."""

import copy
import logging
import tempfile
import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn

from nersmith.errors import NersmithError


class _Tagger(nn.Module):
    def __init__(self, encoder: Any, output: nn.Linear) -> None:
        super().__init__()
        self.encoder, self.output = encoder, output

    def forward(self, input_ids: Tensor, bbox: Tensor | None = None) -> Tensor:
        boxes = {} if bbox is None else {"bbox": bbox}
        return self.output(self.encoder(input_ids=input_ids, **boxes).last_hidden_state)


def export_graph(encoder: Any, output: nn.Linear, *, boxes: bool, quantise: bool) -> bytes:
    tagger = copy.deepcopy(_Tagger(encoder, output)).cpu().eval()
    tagger.encoder.set_attn_implementation("eager")
    inputs = {"input_ids": torch.full((1, 9), 5)}
    if boxes:
        inputs["bbox"] = torch.zeros((1, 9, 4), dtype=torch.int64)
    logging.disable(logging.WARNING)  # both tools log advice that is meant for their own users
    try:
        with warnings.catch_warnings(action="ignore"), tempfile.TemporaryDirectory() as scratch:
            shapes = {name: {1: "pieces"} for name in inputs}
            program: Any = torch.onnx.export(
                tagger, kwargs=inputs, dynamic_shapes=shapes, verbose=False
            )
            model = program.model_proto
            _forget_origins(model.graph)
            if not quantise:
                return model.SerializeToString()
            quantize_dynamic(
                model,
                target := Path(scratch, "8-bit.onnx"),
                per_channel=True,
                reduce_range=True,
                op_types_to_quantize=["MatMul", "Gather"],
                nodes_to_exclude=_sensitive(model.graph),
            )
            return target.read_bytes()
    except torch.onnx.OnnxExporterError as error:
        raise NersmithError(
            f"torch cannot export a {type(encoder).__name__} to ONNX. Choose another encoder."
        ) from error
    finally:
        logging.disable(logging.NOTSET)


def _forget_origins(graph: onnx.GraphProto) -> None:
    """The exporter notes the Python source of each node, with the paths of this machine."""
    del graph.value_info[:]
    for item in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        item.ClearField("metadata_props")
        item.ClearField("doc_string")


def _sensitive(graph: onnx.GraphProto) -> list[str]:
    """The output layer, which is small and takes a few very large inputs."""
    return [node.name for node in graph.node if node.op_type == "MatMul"][-1:]
