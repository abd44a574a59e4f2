"""A pretrained encoder that training leaves as it is: what it says of each word."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .sessions import start_session
from .spelling import without_digits
from .transformer import Window, Windower
from .words import Words

FROZEN_FILES = FROZEN_GRAPH, FROZEN_PIECES, FROZEN_WINDOWS = (
    "frozen.onnx",
    "frozen-pieces.json",
    "frozen-windows.json",
)


class FrozenEncoder:
    def __init__(self, files: dict[str, bytes]) -> None:
        self.files = {name: files[name] for name in FROZEN_FILES}
        self._windower = Windower(files[FROZEN_PIECES], files[FROZEN_WINDOWS])
        self._session = start_session(files[FROZEN_GRAPH], threads=0)
        self.width: int = self._session.get_outputs()[0].shape[-1]

    def states(self, words: Words) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For some of a text's words at a time: their indices, and the means of their pieces."""
        for window in self._windower(replace(words, strings=without_digits(words.strings))):
            sums = np.add.reduceat(self._run(window)[: window.end], window.firsts)
            means = sums / np.diff(window.firsts, append=window.end).astype(np.float32)[:, None]
            at = np.arange(window.words.start, window.words.stop)
            is_word = ~words[window.words].is_boundary
            yield at[is_word], means[is_word]

    def _run(self, window: Window) -> np.ndarray:
        """One window a call: in 8 bits, a result would depend on the others of its batch."""
        return self._session.run(None, {"input_ids": window.inputs["input_ids"][None]})[0][0]
