"""The layers of BERT, which RoBERTa and XLM-R share, written once for torch and for ONNX."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional


@dataclass(frozen=True)
class Bert:
    """`weights` has "pieces", "places", and NAME.weight and NAME.bias for each name in `states`."""

    weights: Mapping[str, np.ndarray]
    heads: int
    epsilon: float
    layers: Sequence[int]  # whose outputs are wanted, from 1


class Operations[Value](Protocol):
    def embed(self) -> tuple[Value, Value]:
        """The vectors of the pieces, and of their places."""

    def dense(self, name: str, values: Value) -> Value: ...

    def attend(self, queries_keys_values: Value) -> Value: ...

    def gelu(self, values: Value) -> Value: ...

    def norm_of_sum(self, name: str, one: Value, other: Value) -> Value: ...


def states[Value](ops: Operations[Value], layers: Sequence[int]) -> list[Value]:
    values = ops.norm_of_sum("norm", *ops.embed())
    outputs = []
    for layer in range(max(layers)):
        attended = ops.attend(ops.dense(f"{layer}.attention", values))
        values = ops.norm_of_sum(f"{layer}.norm", ops.dense(f"{layer}.mix", attended), values)
        inner = ops.gelu(ops.dense(f"{layer}.up", values))
        values = ops.norm_of_sum(f"{layer}.last", ops.dense(f"{layer}.down", inner), values)
        outputs.append(values)
    return [outputs[layer - 1] for layer in layers]


class TorchBert:
    """For a GPU, and to see how large each product's inputs get."""

    def __init__(self, bert: Bert, device: torch.device) -> None:
        self._bert, self._device = bert, device
        self._weights = {name: torch.from_numpy(w).to(device) for name, w in bert.weights.items()}
        self.inputs: dict[str, Tensor] = {}  # of each product, in the latest call

    @torch.no_grad()
    def __call__(self, ids: np.ndarray) -> np.ndarray:
        """Pieces x the width of all wanted layers."""
        self._ids = torch.from_numpy(ids).to(self._device)
        return torch.cat(states(self, self._bert.layers), dim=1).cpu().numpy()

    def embed(self) -> tuple[Tensor, Tensor]:
        return self._weights["pieces"][self._ids], self._weights["places"][: len(self._ids)]

    def dense(self, name: str, values: Tensor) -> Tensor:
        self.inputs[name] = values
        return functional.linear(values, *self._terms(name))

    def attend(self, queries_keys_values: Tensor) -> Tensor:
        parts = queries_keys_values.unflatten(1, (3, self._bert.heads, -1)).permute(1, 2, 0, 3)
        return functional.scaled_dot_product_attention(*parts).transpose(0, 1).flatten(1)

    def gelu(self, values: Tensor) -> Tensor:
        return functional.gelu(values)

    def norm_of_sum(self, name: str, one: Tensor, other: Tensor) -> Tensor:
        return functional.layer_norm(
            one + other, one.shape[1:], *self._terms(name), self._bert.epsilon
        )

    def _terms(self, name: str) -> tuple[Tensor, Tensor]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
