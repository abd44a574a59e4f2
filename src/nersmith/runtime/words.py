"""What the network sees of a Doc: its words, and features of each that need no context."""

from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np
from spacy.attrs import IS_SPACE, ORTH
from spacy.lang.lex_attrs import word_shape
from spacy.tokens import Doc
from tokenizers import Tokenizer

FEATURES_PER_WORD = 10
BOUNDARY = 0  # spaCy's id for the empty string: the word before and after every text


@dataclass(frozen=True, slots=True)
class Words:
    """The tokens that are not white space, so that spacing cannot break an entity."""

    orths: np.ndarray
    positions: np.ndarray  # each word's index in the Doc
    line_starts: np.ndarray  # whether a line break stands before each word

    @classmethod
    def of(cls, doc: Doc) -> "Words":
        orths, is_space = doc.to_array([ORTH, IS_SPACE]).T
        line_starts = np.zeros(len(orths) + 1, dtype=bool)
        for position in is_space.nonzero()[0].tolist():
            line_starts[position + 1] = not {"\n", "\r"}.isdisjoint(doc[position].text)
        positions = (is_space == 0).nonzero()[0]
        return cls(orths[positions], positions, line_starts[positions])


def hash_features(words: Sequence[str], rows: int) -> np.ndarray:
    """For each word, the table rows of its lower case, shape, prefixes and suffixes."""
    hashes: list[int] = []
    for word in words:
        lower = word.lower()
        features = (
            f"w{lower}\0s{word_shape(word)}\0"
            f"1{lower[:1]}\0b{lower[:2]}\0c{lower[:3]}\0d{lower[:4]}\0"
            f"B{lower[-2:]}\0C{lower[-3:]}\0D{lower[-4:]}\0E{lower[-5:]}"
        )
        hashes += map(crc32, features.encode().split(b"\0", FEATURES_PER_WORD - 1))
    return np.array(hashes, dtype=np.int64).reshape(-1, FEATURES_PER_WORD) % rows


def sum_pieces(words: Sequence[str], splitter: Tokenizer, table: np.ndarray) -> np.ndarray:
    """For each word, the sum of its pieces' rows over the root of their number."""
    encoding = splitter.encode(words, is_pretokenized=True, add_special_tokens=False)
    sums = np.zeros((len(words), table.shape[1]), dtype=np.float32)
    if encoding.ids:
        owners, starts, counts = np.unique(
            np.array(encoding.word_ids), return_index=True, return_counts=True
        )
        sums[owners] = np.add.reduceat(table[encoding.ids], starts) / np.sqrt(counts)[:, None]
    return sums
