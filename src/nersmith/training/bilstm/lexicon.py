"""The features of each training word, computed once."""

import numpy as np
from spacy.strings import StringStore
from tokenizers import Tokenizer

from nersmith.runtime.spelling import hash_features, sum_pieces


class Lexicon:
    def __init__(self, splitter: Tokenizer | None, table: np.ndarray, *, hashed_rows: int) -> None:
        """Without a `splitter`, `table` has no rows and every word's piece vector is zero."""
        self.splitter, self.table = splitter, table
        self._hashed_rows = hashed_rows
        self._known: dict[int, int] = {}
        self._features = hash_features([], hashed_rows)
        self._pieces = np.zeros((0, table.shape[1]), dtype=np.float32)

    def look_up(self, orths: list[int], strings: StringStore) -> tuple[np.ndarray, np.ndarray]:
        """The hashed rows and the piece vector of each word."""
        if new := [orth for orth in orths if orth not in self._known]:
            texts = [strings[orth] for orth in new]
            if self.splitter is None:
                vectors = np.zeros((len(new), self.table.shape[1]), dtype=np.float32)
            else:
                vectors = sum_pieces(texts, self.splitter, self.table)
            first, last = len(self._known), len(self._known) + len(new)
            if last > len(self._pieces):
                self._features, self._pieces = (
                    np.pad(array, ((0, last), (0, 0))) for array in (self._features, self._pieces)
                )
            self._features[first:last] = hash_features(texts, self._hashed_rows)
            self._pieces[first:last] = vectors
            self._known.update(zip(new, range(first, last), strict=True))
        rows = np.fromiter(map(self._known.__getitem__, orths), np.int64, len(orths))
        return self._features[rows], self._pieces[rows]
