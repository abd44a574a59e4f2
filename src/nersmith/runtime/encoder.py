"""The exported network: word vectors in numpy, cached, and the rest in onnxruntime."""

import os
import threading
from collections.abc import Iterator, Sequence
from io import BytesIO

import numpy as np
import onnxruntime
from spacy.strings import StringStore
from tokenizers import Tokenizer

from .layout import box_features
from .words import BOUNDARY, Words, hash_features, sum_pieces

GRAPH, TABLES, PIECES = "network.onnx", "tables.npz", "pieces.json"
NORM_EPSILON = 1e-5
CACHED_WORDS = 65_536
# A long text is run a stretch at a time, so that memory does not grow with it.
STRETCH, CONTEXT = 2_000, 50


def start_session(graph: bytes, *, threads: int) -> onnxruntime.InferenceSession:
    """With 0 `threads`, as many as OMP_NUM_THREADS says, or else all cores."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or int(os.environ.get("OMP_NUM_THREADS", 0))
    options.inter_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class Encoder:
    def __init__(self, files: dict[str, bytes]) -> None:
        self.files = files
        with np.load(BytesIO(files[TABLES]), allow_pickle=False) as tables:
            self._tables = {name: table.astype(np.float32) for name, table in tables.items()}
        self._splitter = Tokenizer.from_str(files[PIECES].decode()) if PIECES in files else None
        self._session = start_session(files[GRAPH], threads=1)
        self.needs_boxes = "layout_in" in self._tables
        self._rows: dict[int, int] = {}
        self._vectors = np.empty((CACHED_WORDS, self._tables["hashed"].shape[1]), dtype=np.float32)
        self._cache_lock = threading.Lock()

    def __reduce__(self) -> tuple:
        return type(self), (self.files,)  # a session cannot be pickled

    def tag_scores(self, batch: Sequence[Words], strings: StringStore) -> np.ndarray:
        """A row for each word of the texts laid end to end, with a boundary word around each."""
        if len(batch) > 1:  # the vectors of new words are cheaper all at once
            orths = np.concatenate([words.orths for words in batch])[: CACHED_WORDS // 2]
            with self._cache_lock:
                self._remember(orths.tolist(), strings)
        stretches = [scores for words in batch for scores in self._run(words, strings)]
        return np.concatenate([stretches[-1][-1:], *stretches])

    def _run(self, words: Words, strings: StringStore) -> Iterator[np.ndarray]:
        """One text a call, so that no rounding depends on its neighbours."""
        orths = [BOUNDARY, *words.orths.tolist(), BOUNDARY]
        line_starts = words.line_starts.nonzero()[0]
        if self.needs_boxes:
            features = box_features(words.boxes)
            features = np.pad(features, ((1, 1), (0, 0)))
        for start in range(1, len(orths), STRETCH):
            first, last = max(0, start - CONTEXT), start + STRETCH + CONTEXT
            vectors = self._look_up(orths[first:last], strings)
            if len(line_starts):
                within = line_starts[slice(*line_starts.searchsorted((first - 1, last - 1)))]
                vectors[within + 1 - first] += self._tables["line_start"]
            if self.needs_boxes:
                hidden = np.maximum(features[first:last] @ self._tables["layout_in"].T, 0)
                vectors += hidden @ self._tables["layout_out"].T
            scores = self._session.run(["scores"], {"vectors": vectors[:, None]})[0]
            yield scores[start - first : start - first + STRETCH]

    def _look_up(self, orths: list[int], strings: StringStore) -> np.ndarray:
        with self._cache_lock:
            try:
                rows = [self._rows[orth] for orth in orths]
            except KeyError:
                self._remember(orths, strings)
                rows = [self._rows[orth] for orth in orths]
            return self._vectors.take(rows, axis=0)

    def _remember(self, orths: list[int], strings: StringStore) -> None:
        distinct = set(orths)
        if len(self._rows) + len(distinct) > CACHED_WORDS:
            self._rows.clear()
        new = list(distinct.difference(self._rows))
        if not new:
            return
        texts = [strings[orth] for orth in new]
        hashed = self._tables["hashed"]
        vectors = hashed[hash_features(texts, len(hashed))].sum(axis=1)
        if self._splitter is not None:
            vectors += sum_pieces(texts, self._splitter, self._tables["pieces"])
        vectors -= vectors.mean(axis=1, keepdims=True)
        vectors /= np.sqrt(np.square(vectors).mean(axis=1, keepdims=True) + NORM_EPSILON)
        first, last = len(self._rows), len(self._rows) + len(new)
        self._vectors[first:last] = vectors * self._tables["scale"] + self._tables["shift"]
        self._rows.update(zip(new, range(first, last), strict=True))
