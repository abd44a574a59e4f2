"""The features of each training word, computed once."""

import numpy as np
from spacy.strings import StringStore

from nersmith.runtime.pieces import PieceTables
from nersmith.runtime.spelling import hash_features


class Lexicon:
    def __init__(self, tables: PieceTables, *, hashed_rows: int) -> None:
        """Without tables, every word has one pretrained vector, of zeros."""
        self.tables = tables
        self._hashed_rows = hashed_rows
        self._known: dict[int, int] = {}
        self._features = hash_features([], hashed_rows)
        self._pieces = np.zeros((0, max(1, len(tables)) * tables.rows.shape[1]), dtype=np.float32)

    def look_up(self, orths: list[int], strings: StringStore) -> tuple[np.ndarray, np.ndarray]:
        """The hashed rows of each word, and its pretrained vectors side by side."""
        if new := [orth for orth in orths if orth not in self._known]:
            texts = [strings[orth] for orth in new]
            first, last = len(self._known), len(self._known) + len(new)
            if last > len(self._pieces):
                self._features, self._pieces = (
                    np.pad(array, ((0, last), (0, 0))) for array in (self._features, self._pieces)
                )
            self._features[first:last] = hash_features(texts, self._hashed_rows)
            if self.tables:
                self._pieces[first:last] = np.hstack(list(self.tables.vectors(texts)))
            self._known.update(zip(new, range(first, last), strict=True))
        rows = np.fromiter(map(self._known.__getitem__, orths), np.int64, len(orths))
        return self._features.take(rows, axis=0), self._pieces.take(rows, axis=0)
