"""The exported network: word vectors in numpy, cached, and the rest in onnxruntime."""

import os
import threading
from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import NamedTuple

import numpy as np
import onnxruntime
from spacy.strings import StringStore

from .layout import box_features
from .pieces import PieceTables
from .spelling import hash_features
from .words import BOUNDARY, Words, in_groups

GRAPH, TABLES, PIECES = "network.onnx", "tables.npz", "pieces.json"
NORM_EPSILON = 1e-5
CACHED_WORDS = 65_536
# A long text is run a stretch at a time, so that memory does not grow with it.
STRETCH, CONTEXT = 2_000, 50
_EDGE = np.array([BOUNDARY], dtype=np.uint64)


def start_session(graph: bytes, *, threads: int) -> onnxruntime.InferenceSession:
    """With 0 `threads`, as many as OMP_NUM_THREADS says, or else all cores."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or int(os.environ.get("OMP_NUM_THREADS", 0))
    options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it would plan anew for each length of text
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class _Stretch(NamedTuple):
    orths: np.ndarray  # with the context on either side
    kept: slice
    line_starts: np.ndarray
    box_features: np.ndarray | None


class Encoder:
    def __init__(self, files: dict[str, bytes]) -> None:
        self.files = files
        with np.load(BytesIO(files[TABLES]), allow_pickle=False) as tables:
            self._tables = {name: table.astype(np.float32) for name, table in tables.items()}
        self._pieces = (
            PieceTables(files[PIECES], self._tables["pieces"]) if PIECES in files else None
        )
        self._session = start_session(files[GRAPH], threads=1)
        self._tags = self._session.get_outputs()[0].shape[-1]
        self.needs_boxes = "layout_in" in self._tables
        self._rows: dict[int, int] = {}
        self._vectors = np.empty((CACHED_WORDS, self._tables["hashed"].shape[1]), dtype=np.float32)
        self._cache_lock = threading.Lock()

    def __reduce__(self) -> tuple:
        return type(self), (self.files,)  # a session cannot be pickled

    def tag_scores(self, batch: Sequence[Words], strings: StringStore) -> np.ndarray:
        """A row for each word of the texts laid end to end, with a boundary word around each."""
        scores = np.empty(
            (1 + sum(len(words.orths) + 1 for words in batch), self._tags), np.float32
        )
        done = 1
        cut = (stretch for words in batch for stretch in self._cut(words))
        for stretches in in_groups(cut, lambda stretch: len(stretch.orths)):
            vectors = self._look_up(np.concatenate([part.orths for part in stretches]), strings)
            first = 0
            for stretch in stretches:
                # Copied at once: onnxruntime slows down if its results are kept.
                rows = self._run(stretch, vectors[first : first + len(stretch.orths)])
                scores[done : done + len(rows)] = rows
                first, done = first + len(stretch.orths), done + len(rows)
        scores[0] = scores[-1]
        return scores

    def _cut(self, words: Words) -> Iterator[_Stretch]:
        orths = np.concatenate([_EDGE, words.orths, _EDGE])
        line_starts = words.line_starts.nonzero()[0] + 1
        boxes = np.pad(box_features(words.boxes), ((1, 1), (0, 0))) if self.needs_boxes else None
        for start in range(1, len(orths), STRETCH):
            first, last = max(0, start - CONTEXT), start + STRETCH + CONTEXT
            yield _Stretch(
                orths[first:last],
                slice(start - first, start - first + STRETCH),
                line_starts[slice(*line_starts.searchsorted((first, last)))] - first
                if len(line_starts)
                else line_starts,
                None if boxes is None else boxes[first:last],
            )

    def _run(self, stretch: _Stretch, vectors: np.ndarray) -> np.ndarray:
        """One a call: in 8 bits, a result would depend on the others of its batch."""
        if len(stretch.line_starts):
            vectors[stretch.line_starts] += self._tables["line_start"]
        if stretch.box_features is not None:
            hidden = np.maximum(stretch.box_features @ self._tables["layout_in"].T, 0)
            vectors += hidden @ self._tables["layout_out"].T
        return self._session.run(["scores"], {"vectors": vectors[:, None]})[0][stretch.kept]

    def _look_up(self, orths: np.ndarray, strings: StringStore) -> np.ndarray:
        distinct, indices = np.unique(orths, return_inverse=True)
        listed = distinct.tolist()
        with self._cache_lock:
            if len(self._rows) + len(listed) > CACHED_WORDS:
                self._rows.clear()
            if new := [orth for orth in listed if orth not in self._rows]:
                self._remember(new, strings)
            rows = np.fromiter(map(self._rows.__getitem__, listed), np.int64, len(listed))
            return self._vectors.take(rows[indices], axis=0)

    def _remember(self, new: list[int], strings: StringStore) -> None:
        texts = [strings[orth] for orth in new]
        hashed = self._tables["hashed"]
        vectors = hashed.take(hash_features(texts, len(hashed)).T, axis=0).sum(axis=0)
        if self._pieces:
            vectors += self._pieces.vectors(texts).sum(axis=0)
        vectors -= vectors.mean(axis=1, keepdims=True)
        vectors /= np.sqrt(np.square(vectors).mean(axis=1, keepdims=True) + NORM_EPSILON)
        first, last = len(self._rows), len(self._rows) + len(new)
        self._vectors[first:last] = vectors * self._tables["scale"] + self._tables["shift"]
        self._rows.update(zip(new, range(first, last), strict=True))
