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

_SMOOTHING = 0.5  # the share of a channel's excess that moves into the weights; halves the error


class _Tagger(nn.Module):
    def __init__(self, encoder: Any, output: nn.Linear) -> None:
        super().__init__()
        self.encoder, self.output = encoder, output

    def forward(self, input_ids: Tensor, bbox: Tensor | None = None) -> Tensor:
        boxes = {} if bbox is None else {"bbox": bbox}
        return self.output(self.encoder(input_ids=input_ids, **boxes).last_hidden_state)


class _Smoothed(nn.Module):
    """The same function, with its few very large input channels scaled down to fit 8 bits."""

    def __init__(self, linear: nn.Linear, peaks: Tensor) -> None:
        super().__init__()
        scale = (peaks / peaks.median()).clamp(min=1) ** _SMOOTHING
        linear.weight.data *= scale
        self.linear, self.shrink = linear, nn.Buffer(1 / scale)

    def forward(self, values: Tensor) -> Tensor:
        return self.linear(values * self.shrink)


@torch.no_grad()
def _smooth(tagger: _Tagger, samples: list[dict[str, Tensor]]) -> None:
    peaks: dict[nn.Module, Tensor] = {}

    def note(linear: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        peak = inputs[0].abs().flatten(0, -2).amax(dim=0)
        peaks[linear] = peak.maximum(peaks.get(linear, peak))

    linears = {n: m for n, m in tagger.encoder.named_modules() if isinstance(m, nn.Linear)}
    hooks = [linear.register_forward_pre_hook(note) for linear in linears.values()]
    for inputs in samples:
        tagger(**inputs)
    for hook in hooks:
        hook.remove()
    for name, linear in linears.items():
        if linear in peaks:
            tagger.encoder.set_submodule(name, _Smoothed(linear, peaks[linear]))


def export_graph(
    encoder: Any, output: nn.Linear, samples: list[dict[str, Tensor]], *, quantise: bool
) -> bytes:
    """`samples` are inputs that show how large the activations get."""
    tagger = copy.deepcopy(_Tagger(encoder, output)).cpu().eval()
    tagger.encoder.set_attn_implementation("eager")
    if quantise:
        _smooth(tagger, samples)
    inputs = samples[0]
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
