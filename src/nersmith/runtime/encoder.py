"""The exported network: word vectors in numpy, cached, and the rest in onnxruntime."""

import threading
from collections.abc import Sequence
from io import BytesIO

import numpy as np
import onnxruntime
from spacy.strings import StringStore
from tokenizers import Tokenizer

from .words import BOUNDARY, Words, hash_features, sum_pieces

GRAPH, TABLES, PIECES = "network.onnx", "tables.npz", "pieces.json"
NORM_EPSILON = 1e-5
CACHED_WORDS = 65_536
# A long text is run a stretch at a time, so that memory does not grow with it.
STRETCH, CONTEXT = 2_000, 50


class Encoder:
    def __init__(self, files: dict[str, bytes]) -> None:
        self.files = files
        with np.load(BytesIO(files[TABLES]), allow_pickle=False) as tables:
            self._tables = {name: table.astype(np.float32) for name, table in tables.items()}
        self._splitter = Tokenizer.from_str(files[PIECES].decode()) if PIECES in files else None
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            files[GRAPH], options, providers=["CPUExecutionProvider"]
        )
        self._rows: dict[int, int] = {}
        self._vectors = np.empty((CACHED_WORDS, self._tables["hashed"].shape[1]), dtype=np.float32)
        self._cache_lock = threading.Lock()

    def __reduce__(self) -> tuple:
        return type(self), (self.files,)  # a session cannot be pickled

    def prepare(self, batch: Sequence[Words], strings: StringStore) -> None:
        """Compute the vectors of a batch's new words at once, which is cheaper than by text."""
        orths = np.concatenate([words.orths for words in batch])[: CACHED_WORDS // 2]
        with self._cache_lock:
            self._remember(orths.tolist(), strings)

    def tag_scores(self, words: Words, strings: StringStore) -> np.ndarray:
        """Words x tags. One text a call: int8 results would depend on a batch's other texts."""
        orths = [BOUNDARY, *words.orths.tolist(), BOUNDARY]
        line_starts = words.line_starts.nonzero()[0] + 1
        stretches = []
        for start in range(0, len(orths), STRETCH):
            first, last = max(0, start - CONTEXT), start + STRETCH + CONTEXT
            vectors = self._look_up(orths[first:last], strings)
            if len(line_starts):
                within = line_starts[slice(*line_starts.searchsorted((first, last)))]
                vectors[within - first] += self._tables["line_start"]
            scores = self._session.run(None, {"vectors": vectors[:, None]})[0]
            stretches.append(scores[start - first :][:STRETCH])
        return np.concatenate(stretches)[1:-1]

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
