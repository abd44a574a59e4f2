"""The exported BiLSTM: its inputs in numpy, and the rest in onnxruntime."""

from collections.abc import Iterator
from io import BytesIO

import numpy as np

from .boxes import box_features
from .frozen import FROZEN_FILES, FrozenEncoder
from .sessions import start_session
from .transformer import GRAPH, PIECES
from .word_vectors import WordVectors
from .words import Batch, Stretch, in_groups

TABLES = "tables.npz"
# A long text is run a stretch at a time, so that memory does not grow with it.
STRETCH, CONTEXT = 2_000, 50
_WORDS_AT_ONCE = 40_000
_WORDS_A_CALL, _LEAST_FILLED = 1_500, 0.7


class BiLSTMEncoder:
    def __init__(self, files: dict[str, bytes], frozen: FrozenEncoder | None = None) -> None:
        """`frozen` is the encoder in `files`, if that is loaded already."""
        self.files = files
        with np.load(BytesIO(files[TABLES]), allow_pickle=False) as tables:
            self._tables = {name: table.astype(np.float32) for name, table in tables.items()}
        self._session = start_session(files[GRAPH], threads=1)
        self._tags = self._session.get_outputs()[0].shape[-1]
        # Formats 1 and 2 read digits as they are. Their graphs compute in 8 bits, where a result
        # would depend on the other texts of a call, and so they take one text.
        self._is_batched = len(self._session.get_inputs()) > 1
        self._word_vectors = WordVectors(
            self._tables, files.get(PIECES), hides_digits=self._is_batched
        )
        self.frozen = frozen or (FrozenEncoder(files) if FROZEN_FILES[0] in files else None)
        self.needs_boxes = "layout_in" in self._tables

    def __reduce__(self) -> tuple:
        return type(self), (self.files,)  # a session cannot be pickled

    def tag_scores(self, batch: Batch) -> np.ndarray:
        scores = np.zeros((len(batch.words), self._tags), np.float32)
        extras = self._beside_the_words(batch)
        cut = batch.stretches(STRETCH, CONTEXT)
        for group in in_groups(cut, lambda stretch: stretch.size, _WORDS_AT_ONCE):
            rows = slice(group[0].start, group[-1].end)
            vectors = self._word_vectors(batch.words.strings[rows])
            vectors[batch.words.line_starts[rows]] += self._tables["line_start"]
            if self.needs_boxes:
                vectors += extras[rows, : vectors.shape[1]]
            if self.frozen:
                vectors = np.hstack([vectors, extras[rows, self.needs_boxes * vectors.shape[1] :]])
            for call in self._calls(group):
                self._run(call, vectors, rows.start, scores)
        return scores

    def _beside_the_words(self, batch: Batch) -> np.ndarray:
        """What each word's box adds to its vector, then what the frozen encoder says of it."""
        tables, parts = self._tables, []
        if self.needs_boxes:
            parts.append(np.zeros((len(batch.words), len(tables["layout_out"])), np.float32))
            for rows in batch.rows:
                features = box_features(batch.words[rows])[:, : tables["layout_in"].shape[1]]
                hidden = features @ tables["layout_in"].T
                parts[-1][rows] = np.maximum(hidden, 0) @ tables["layout_out"].T
        if self.frozen:
            parts.append(np.zeros((len(batch.words), len(tables["frozen_bias"])), np.float32))
            for rows in batch.rows:
                for at, states in self.frozen.states(batch.words[rows]):
                    projected = states @ tables["frozen_weight"].T + tables["frozen_bias"]
                    parts[-1][rows.start + at] = np.tanh(projected)
        return np.hstack(parts) if parts else np.empty(0)

    def _calls(self, group: list[Stretch]) -> Iterator[list[Stretch]]:
        """Stretches of like length, which run side by side."""
        call: list[Stretch] = []
        for stretch in sorted(group, key=lambda stretch: stretch.start - stretch.end):
            if call and not (
                self._is_batched
                and len(call) * call[0].size < _WORDS_A_CALL
                and stretch.size > _LEAST_FILLED * call[0].size
            ):
                yield call
                call = []
            call.append(stretch)
        yield call

    def _run(
        self, call: list[Stretch], vectors: np.ndarray, first: int, scores: np.ndarray
    ) -> None:
        """Fill in `scores`. `vectors` begins at the row `first`."""
        starts, ends = np.array([stretch[:2] for stretch in call]).T
        rows = starts - first + np.arange(call[0].size)[:, None]
        inputs = {"vectors": vectors.take(rows, axis=0, mode="clip")}  # steps x stretches x width
        if self._is_batched:
            inputs["lengths"] = (ends - starts).astype(np.int32)
        found = self._session.run(["scores"], inputs)[0].reshape(*rows.shape, -1)
        for column, (start, _, kept) in enumerate(call):
            scores[kept] = found[kept.start - start : kept.stop - start, column]
