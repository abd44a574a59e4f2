"""A word's vectors in the pretrained tables of word pieces."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
from tokenizers import Tokenizer

_PROBE = "aBc"
_CASES: dict[str, Callable[[str], str]] = {_PROBE: str, _PROBE.lower(): str.lower}


class PieceSplitter:
    """One table's tokenizer.

    Most words are plain letters, which need no more than a prefix and perhaps lower case. Those go
    straight to its model, since the whole tokenizer takes four times as long.
    """

    def __init__(self, saved: bytes) -> None:
        self._tokenizer = tokenizer = Tokenizer.from_buffer(saved)
        self.size = tokenizer.get_vocab_size()
        probe = tokenizer.normalizer.normalize_str(_PROBE) if tokenizer.normalizer else _PROBE
        if tokenizer.pre_tokenizer:
            probe = " ".join(part for part, _ in tokenizer.pre_tokenizer.pre_tokenize_str(probe))
        self._prefix, letters = probe[: -len(_PROBE)], probe[-len(_PROBE) :]
        self._case = _CASES.get(letters)
        added = tokenizer.get_added_tokens_decoder().values()
        if " " in probe or any(token.content.isalpha() for token in added):
            self._case = None

    def __call__(self, words: Sequence[str]) -> list[list[int]]:
        split, prefix, case = self._tokenizer.model.tokenize, self._prefix, self._case
        return [
            [piece.id for piece in split(prefix + case(word))]
            if case and word.isascii() and word.isalpha()
            else self._tokenizer.encode([word], is_pretokenized=True, add_special_tokens=False).ids
            for word in words
        ]


_load_splitter = lru_cache(maxsize=2)(PieceSplitter)  # training exports the same ones many times


class PieceTables:
    def __init__(self, saved: bytes, rows: np.ndarray) -> None:
        """`saved` has a line for each table's tokenizer, and `rows` the tables end to end."""
        self.saved, self.rows = saved, rows
        self._splitters = list(map(_load_splitter, saved.splitlines()))
        self.starts = np.cumsum([0, *(splitter.size for splitter in self._splitters)])[:-1]

    def __len__(self) -> int:
        return len(self._splitters)

    def vectors(self, words: Sequence[str]) -> np.ndarray:
        """Tables x words x width: the sum of a word's pieces over the root of their number."""
        pieces = [ids for splitter in self._splitters for ids in splitter(words)]
        counts = np.fromiter(map(len, pieces), np.int64, len(pieces))
        ids = np.fromiter(chain.from_iterable(pieces), np.int64)
        ids += self.starts.repeat(len(words)).repeat(counts)
        # Longest first, so that those which have an nth piece are always the first rows.
        order = np.argsort(-counts, kind="stable")
        firsts = (counts.cumsum() - counts)[order]
        sums = np.zeros((len(pieces), self.rows.shape[1]), dtype=np.float32)
        for piece, longer in enumerate((len(pieces) - np.bincount(counts).cumsum())[:-1].tolist()):
            sums[:longer] += self.rows.take(ids[firsts[:longer] + piece], axis=0)
        sums = sums.take(order.argsort(), axis=0)
        sums /= np.sqrt(np.maximum(counts, 1), dtype=np.float32)[:, None]
        return sums.reshape(len(self), len(words), self.rows.shape[1])
