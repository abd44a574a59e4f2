"""What the network sees of a Doc: its words, and features of each that need no context."""

from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np
from spacy.attrs import ENT_IOB, IS_SPACE, ORTH, SPACY
from spacy.lang.lex_attrs import word_shape
from spacy.tokens import Doc
from tokenizers import Tokenizer

from .extras import extras, score_of
from .layout import boxes_at

FEATURES_PER_WORD = 10
BOUNDARY = 0  # spaCy's id for the empty string: the word before and after every text
_ATTRIBUTES = [ORTH, IS_SPACE, ENT_IOB, SPACY]


@dataclass(slots=True)
class Words:
    """The tokens that are not white space, so that spacing cannot break an entity."""

    orths: np.ndarray
    positions: np.ndarray  # each word's index in the Doc
    line_starts: np.ndarray  # whether a line break stands before each word
    spaces: np.ndarray  # whether white space follows each word
    taken: Sequence[int] = ()  # the words that others have put in an entity, or blocked
    boxes: np.ndarray | None = None

    @classmethod
    def of(cls, doc: Doc) -> "Words":
        orths, is_space, tags, spaces = doc.to_array(_ATTRIBUTES).T
        line_starts = np.zeros(len(orths) + 1, dtype=bool)
        for position in is_space.nonzero()[0].tolist():
            line_starts[position + 1] = not {"\n", "\r"}.isdisjoint(doc[position].text)
            spaces[position - 1] = True
        positions = (is_space == 0).nonzero()[0]
        taken: Sequence[int] = ()
        if np.count_nonzero(tags):
            is_taken = tags % 2  # B or I
            for span in doc.ents:  # another of our recognisers may be less sure than this one
                is_taken[span.start : span.end] = score_of(span) is None
            taken = is_taken[positions].nonzero()[0].tolist()
        return cls(
            orths[positions],
            positions,
            line_starts[positions],
            spaces[positions],
            taken,
            boxes_at(doc, positions, extras(doc).get("boxes", ())),
        )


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
