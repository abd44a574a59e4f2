"""The hashed parts of a word's spelling."""

import re
from collections.abc import Sequence

import numpy as np

_PREFIXES, _SUFFIXES = np.arange(1, 5), np.arange(2, 6)
_INNER_STARTS, _INNER_SIZE = np.arange(1, 7), 4
_SHAPE_SIZE = 6
# A feature's kind. An inner run of letters is the same feature wherever it stands.
_KINDS = np.array([*range(10), *[10] * len(_INNER_STARTS)], dtype=np.uint64)
_BASE, _MIXER = 0x100000001B3, np.uint64(0x9E3779B97F4A7C15)
_INVERSE = pow(_BASE, -1, 2**64)
_DIGIT = re.compile(r"\d")


def without_digits(words: Sequence[str]) -> list[str]:
    """With every digit as 0, so that no network can learn a record number."""
    return [word if word.isalpha() else _DIGIT.sub("0", word) for word in words]


def hash_features(words: Sequence[str], rows: int) -> np.ndarray:
    """For each word, the rows of its features in a table of that many."""
    return feature_hashes(words) % rows


def feature_hashes(words: Sequence[str]) -> np.ndarray:
    """For each word, 32 bits for its shape, lower case, prefixes, suffixes and inner runs."""
    spellings = [*words, *map(str.lower, words)]
    sizes = np.fromiter(map(len, spellings), np.int64, len(spellings)).reshape(2, -1, 1)
    shape_start, start = (sizes.cumsum() - sizes.ravel()).reshape(sizes.shape)
    end = start + sizes[1]
    codes = np.frombuffer("".join(spellings).encode("utf-32-le"), np.uint32).astype(np.uint64)
    written = codes[: sizes[0].sum()]
    characters = written.astype(np.uint32).view("U1")
    for mark, test in enumerate((np.strings.isalpha, np.strings.isupper, np.strings.isdigit), 1):
        written[test(characters)] = mark
    inner = start + _INNER_STARTS
    inner_sizes = _INNER_SIZE * (inner + _INNER_SIZE < end)
    inner = np.minimum(inner, end)
    starts = [
        shape_start,
        start,
        start.repeat(4, axis=1),
        np.maximum(end - _SUFFIXES, start),
        inner,
    ]
    ends = [
        shape_start + np.minimum(sizes[0], _SHAPE_SIZE), end, np.minimum(start + _PREFIXES, end),
        end.repeat(4, axis=1), inner + inner_sizes,
    ]  # fmt: skip
    hashes = _hash_runs(codes, np.hstack(starts), np.hstack(ends)) * np.uint64(_BASE) + _KINDS
    hashes *= _MIXER
    hashes ^= hashes >> np.uint64(29)
    return ((hashes * _MIXER) >> np.uint64(32)).astype(np.int64)


def _hash_runs(codes: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """A polynomial hash of each run, modulo 2**64, from one running sum over all the codes."""
    powers = np.array([[_BASE], [_INVERSE]], np.uint64).repeat(len(codes) + 1, axis=1)
    up, down = powers.cumprod(axis=1)
    sums = np.zeros(len(codes) + 1, np.uint64)
    np.cumsum(codes * up[:-1], out=sums[1:])
    return (sums[ends] - sums[starts]) * down[starts]
