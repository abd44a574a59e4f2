"""The frozen encoder in training: on the GPU if one is in use, and run once over each text."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

import numpy as np
import torch

from nersmith.runtime.frozen import FROZEN_GRAPH, FrozenEncoder
from nersmith.runtime.transformer import Window
from nersmith.runtime.words import Words
from nersmith.training.device import uses_gpu
from nersmith.training.frozen.layers import TorchBert

# By encoder and text, for all the models of one command. It is never written to disk.
_known: dict[tuple[int, bytes], np.ndarray] = {}


@contextmanager
def one_encoding() -> Iterator[None]:
    """Within this, each text is encoded once. Afterwards its states are forgotten."""
    try:
        yield
    finally:
        _known.clear()


class RememberingEncoder(FrozenEncoder):
    def __init__(
        self, files: dict[str, bytes], layers: Sequence[int], device: torch.device
    ) -> None:
        super().__init__(files)
        self._layers, self._device = layers, device

    def all_states(self, words: Words) -> np.ndarray:
        """Words x width, kept for `states`. A boundary's row is zero."""
        if (key := self._key(words)) not in _known:
            rows = np.zeros((len(words), self.width), dtype=np.float16)
            for at, states in super().states(words):
                rows[at] = states
            _known[key] = rows
        return _known[key]

    def states(self, words: Words) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        if (rows := _known.get(self._key(words))) is None:
            yield from super().states(words)
        else:
            at = (~words.is_boundary).nonzero()[0]
            yield at, rows[at].astype(np.float32)

    def _key(self, words: Words) -> tuple[int, bytes]:
        spelt = "\0".join(words.strings).encode() + words.spaces.tobytes() + bytes([uses_gpu()])
        return hash(self.files[FROZEN_GRAPH]), hashlib.blake2b(spelt).digest()

    def _run(self, window: Window) -> np.ndarray:
        if not uses_gpu():  # as when a model is tuned and scored, which is as it will ship
            return super()._run(window)
        return self._on_device(window.inputs["input_ids"])

    @cached_property
    def _on_device(self) -> TorchBert:
        from nersmith.training.frozen.graph import read_graph  # spares tagging the import of onnx

        return TorchBert(read_graph(self.files[FROZEN_GRAPH], self._layers), self._device)
