"""From the tag scores of a batch to its spans, with the evidence for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .confidence import evidence
from .decoder import best_spans
from .document_pass import harmonise, without_foreign_abbreviations
from .tags import BEGIN, END, FORBIDDEN, INSIDE, SINGLE, WordSpan, by_label
from .words import Batch

_LENGTH_PENALTY = 0.5  # for each inner word: the networks let entities run on too long


@dataclass(frozen=True)
class Decoded:
    spans: np.ndarray  # spans x (first row, the row after the last, label index)
    added: np.ndarray  # whether the document pass made each
    evidence: np.ndarray  # spans x what `confidence` reads


def decode(
    batch: Batch,
    scores: np.ndarray,
    *,
    document_pass: bool,
    bias: float,
    taken: Sequence[int] = (),
) -> Decoded:
    """The outermost spans. `scores` is words x tags; the words at `taken` are left alone."""
    scores = favoured(scores, bias)
    scores[batch.words.is_boundary, 1:] = FORBIDDEN
    scores[list(taken), 1:] = FORBIDDEN
    spans = own = best_spans(scores)
    if document_pass and own:
        spans = _made_to_agree(batch, own, taken)
    known = set(own)
    return _with_evidence(scores, spans, [span not in known for span in spans])


def decode_inner(scores: np.ndarray, outer: np.ndarray, *, bias: float) -> Decoded:
    """The spans of the second layer, each a part of one of the `outer` spans."""
    outer = outer[outer[:, 1] - outer[:, 0] > 1]
    depth = np.zeros(len(scores) + 1, dtype=np.int64)
    depth[outer[:, 0]] += 1
    depth[outer[:, 1]] -= 1
    scores = favoured(scores, bias)
    scores[depth.cumsum()[:-1] == 0, 1:] = FORBIDDEN
    parts = by_label(scores)
    parts[outer[:, 0], :, INSIDE] = parts[outer[:, 0], :, END] = FORBIDDEN
    whole = set(map(tuple, outer[:, :2].tolist()))
    spans = [span for span in best_spans(scores) if span[:2] not in whole]
    return _with_evidence(scores, spans, [False] * len(spans))


def favoured(scores: np.ndarray, bias: float) -> np.ndarray:
    """A copy in which each entity gains `bias`."""
    gains = np.zeros(scores.shape[1], dtype=np.float32)
    by_label(gains)[:, [BEGIN, SINGLE]] = bias
    by_label(gains)[:, INSIDE] = -_LENGTH_PENALTY
    return scores + gains


def _with_evidence(scores: np.ndarray, spans: list[WordSpan], added: list[bool]) -> Decoded:
    rows, flags = np.array(spans, dtype=np.int64).reshape(-1, 3), np.array(added, dtype=bool)
    return Decoded(rows, flags, evidence(scores, rows, flags))


def _made_to_agree(batch: Batch, spans: list[WordSpan], taken: Sequence[int]) -> list[WordSpan]:
    cuts = np.searchsorted([span[0] for span in spans], batch.edges).tolist()
    taken_cuts = np.searchsorted(taken, batch.edges).tolist()
    result = []
    for rows, (low, high), fixed in zip(
        batch.rows, pairwise(cuts), pairwise(taken_cuts), strict=True
    ):
        if low < high:
            first, words = rows.start, batch.words.strings[rows]
            own = [(start - first, end - first, label) for start, end, label in spans[low:high]]
            own = without_foreign_abbreviations(own, words)
            own = harmonise(own, words, [at - first for at in taken[slice(*fixed)]])
            result += [(start + first, end + first, label) for start, end, label in own]
    return result
