"""The features of each training word, and which of them the spelling table may learn.

A row that only one word had touched would let anyone with the weights spell that word out, and it
might be a patient's name. So a feature is learnt only once several different words, in several
different texts, have shown it.
"""

from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from nersmith.runtime.pieces import PieceTables
from nersmith.runtime.spelling import feature_hashes, without_digits

LEAST_WORDS = LEAST_TEXTS = 3


class Lexicon:
    def __init__(self, tables: PieceTables, *, hashed_rows: int) -> None:
        """Without tables, every word has one pretrained vector, of zeros."""
        self.tables = tables
        self._hashed_rows = hashed_rows
        self._known: dict[str, int] = {}
        self._hashes = feature_hashes([])  # by word, like the next two
        self._features = self._hashes.copy()  # as indices of `_learnable`
        self._pieces = np.zeros((0, max(1, len(tables)) * tables.rows.shape[1]), dtype=np.float32)
        self._numbers: dict[int, int] = {}  # of the features, by their hashes
        self._learnable = np.zeros(0, dtype=bool)
        self._texts_with: dict[str, set[int]] = {}  # a few for each word
        self._evidence: dict[int, tuple[set[str], set[int]]] = {}  # of features not yet learnable

    def count(self, texts: Iterable[Sequence[str]]) -> None:
        """Take note of the words of training texts. A text that comes again counts once."""
        changed: dict[str, set[int]] = {}
        for words in texts:
            text = hash(tuple(words))
            for word in dict.fromkeys(words):
                if len(seen := self._texts_with.setdefault(word, set())) < LEAST_TEXTS:
                    seen.add(text)
                    changed[word] = seen
        indices = self.indices(list(changed))
        spellings = map(str.lower, without_digits(list(changed)))
        learnable = self._learnable.tolist()
        for word, seen, features in zip(
            spellings, changed.values(), self._features[indices].tolist(), strict=True
        ):
            for feature in features:
                if not learnable[feature]:
                    words_with, texts_with = self._evidence.setdefault(feature, (set(), set()))
                    words_with.add(word)
                    texts_with.update(islice(seen, LEAST_TEXTS))
                    # One character alone spells nothing, and nor does a number made of zeros.
                    is_shared = (
                        len(words_with) >= LEAST_WORDS or len(word) < 2 or not word.strip("0.,")
                    )
                    if is_shared and len(texts_with) >= LEAST_TEXTS:
                        learnable[feature] = True
                        del self._evidence[feature]
        self._learnable[:] = learnable

    def indices(self, words: list[str]) -> np.ndarray:
        if new := [word for word in dict.fromkeys(words) if word not in self._known]:
            self._add(new)
        return np.fromiter(map(self._known.__getitem__, words), np.int64, len(words))

    def look_up(self, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each word's hashed rows, whether each may be learnt, and its pretrained vectors."""
        return (
            self._hashes.take(indices, axis=0) % self._hashed_rows,
            self._learnable[self._features.take(indices, axis=0)],
            self._pieces.take(indices, axis=0),
        )

    def _add(self, new: list[str]) -> None:
        first, last = len(self._known), len(self._known) + len(new)
        if last > len(self._pieces):
            self._hashes, self._features, self._pieces = (
                np.pad(array, ((0, last), (0, 0)))
                for array in (self._hashes, self._features, self._pieces)
            )
        spellings, numbers = without_digits(new), self._numbers
        self._hashes[first:last] = hashes = feature_hashes(spellings)
        self._features[first:last].flat = [
            numbers.setdefault(value, len(numbers)) for value in hashes.ravel().tolist()
        ]
        if len(numbers) > len(self._learnable):
            self._learnable = np.pad(self._learnable, (0, len(numbers)))
        if self.tables:
            self._pieces[first:last] = np.hstack(list(self.tables.vectors(spellings)))
        self._known.update(zip(new, range(first, last), strict=True))
