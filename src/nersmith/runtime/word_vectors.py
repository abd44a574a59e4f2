"""Each word's vector, which needs no context and so is computed once."""

import threading
from collections.abc import Mapping, Sequence
from itertools import repeat

import numpy as np

from .pieces import PieceTables
from .spelling import hash_features, without_digits

NORM_EPSILON = 1e-5
_CACHED_WORDS, _CACHED_CHARACTERS = 65_536, 2_000_000


class WordVectors:
    def __init__(
        self, tables: Mapping[str, np.ndarray], splitters: bytes | None, *, hides_digits: bool
    ) -> None:
        self._tables, self._hides_digits = tables, hides_digits
        self._pieces = PieceTables(splitters, tables["pieces"]) if splitters else None
        # Only the spelling features that were learnt have a row. The others share one of zeros.
        is_learnt = tables.get("is_learnt", np.ones(len(tables["hashed"]))) > 0
        self._hashed = np.pad(tables["hashed"], ((1, 0), (0, 0)))
        self._hashed_rows = (is_learnt.cumsum() * is_learnt).astype(np.int32)
        self._rows: dict[str, int] = {}
        self._characters = 0
        self._vectors = np.empty((_CACHED_WORDS, tables["hashed"].shape[1]), dtype=np.float32)
        self._lock = threading.Lock()

    def __call__(self, words: Sequence[str]) -> np.ndarray:
        """Words x width, for at most `_CACHED_WORDS` words."""
        with self._lock:
            rows = np.fromiter(map(self._rows.get, words, repeat(-1)), np.int64, len(words))
            if len(missing := (rows < 0).nonzero()[0]):
                unknown = list(map(words.__getitem__, missing.tolist()))
                new = list(dict.fromkeys(unknown))
                is_full = len(self._rows) + len(new) > _CACHED_WORDS
                if is_full or self._characters > _CACHED_CHARACTERS:
                    self._rows, self._characters = {}, 0
                    missing, unknown = np.arange(len(words)), list(words)
                    new = list(dict.fromkeys(words))
                self._remember(new)
                rows[missing] = list(map(self._rows.__getitem__, unknown))
            return self._vectors.take(rows, axis=0)

    def _remember(self, new: list[str]) -> None:
        spellings = without_digits(new) if self._hides_digits else new
        rows = self._hashed_rows.take(hash_features(spellings, len(self._hashed_rows)).T)
        vectors = self._hashed.take(rows, axis=0).sum(axis=0)
        if self._pieces:
            vectors += self._pieces.vectors(spellings).sum(axis=0)
        vectors -= vectors.mean(axis=1, keepdims=True)
        vectors /= np.sqrt(np.square(vectors).mean(axis=1, keepdims=True) + NORM_EPSILON)
        first, last = len(self._rows), len(self._rows) + len(new)
        self._vectors[first:last] = vectors * self._tables["scale"] + self._tables["shift"]
        self._rows.update(zip(new, range(first, last), strict=True))
        self._characters += sum(map(len, new))
