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
        self._known: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def look_up(self, orths: list[int], strings: StringStore) -> tuple[np.ndarray, np.ndarray]:
        """The hashed rows and the piece vector of each word."""
        if new := [orth for orth in orths if orth not in self._known]:
            texts = [strings[orth] for orth in new]
            if self.splitter is None:
                vectors = np.zeros((len(new), self.table.shape[1]), dtype=np.float32)
            else:
                vectors = sum_pieces(texts, self.splitter, self.table)
            rows = hash_features(texts, self._hashed_rows)
            self._known.update(zip(new, zip(rows, vectors, strict=True), strict=True))
        features, pieces = zip(*(self._known[orth] for orth in orths), strict=True)
        return np.array(features), np.array(pieces)
