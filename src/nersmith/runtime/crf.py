"""The probability of each tag at each word, over all well-formed tag sequences (a CRF)."""

from itertools import batched

import numpy as np

from .tags import BEGIN, END, FORBIDDEN, INSIDE, SINGLE, label_count
from .words import Batch

_STRETCH, _CONTEXT, _STRETCHES_AT_ONCE = 52, 6, 64


def tag_probabilities(batch: Batch, scores: np.ndarray) -> np.ndarray:
    """Words x tags. Short stretches run side by side, since distant tags matter little."""
    scores = scores.copy()
    scores[batch.words.is_boundary, 1:] = FORBIDDEN
    potentials = potentials_of(scores, np.float32)
    result = np.zeros(scores.shape, dtype=np.float32)
    result[0, 0] = 1
    for some in batched(batch.stretches(_STRETCH, _CONTEXT), _STRETCHES_AT_ONCE, strict=False):
        starts, ends = np.array([stretch[:2] for stretch in some]).T
        rows = starts[:, None] + np.arange(_STRETCH + 2 * _CONTEXT)
        rows[rows >= ends[:, None]] = 0  # a boundary
        # In the order in which the passes read them, which is much faster with many labels.
        by_word = np.ascontiguousarray(potentials[rows].transpose(1, 2, 0), dtype=np.float64)
        _, marginals = forward_backward(by_word.transpose(2, 0, 1))
        for found, (start, _, kept) in zip(marginals, some, strict=True):
            result[kept] = found[kept.start - start : kept.stop - start]
    return result


def potentials_of(scores: np.ndarray, dtype: type = np.float64) -> np.ndarray:
    return np.exp(np.maximum(scores - scores.max(axis=-1, keepdims=True), -80).astype(dtype))


def forward_backward(potentials: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The log of each row's total, and the marginals, in time linear in the number of labels.

    `potentials` is rows x words x tags, and a row may begin or end within an entity.
    Between two words the state is 0, no entity open, or 1 + the label of the open one.
    """
    rows, length, _ = potentials.shape
    by_word = potentials.transpose(1, 2, 0)
    parts = by_word[:, 1:].reshape(length, label_count(potentials), -1, rows)
    begin, inside, end, single = (parts[:, :, part] for part in (BEGIN, INSIDE, END, SINGLE))
    stay = np.concatenate([by_word[:, :1] + single.sum(axis=1, keepdims=True), inside], axis=1)

    # The backward pass is the forward pass over the reversed words with B and E exchanged.
    stay = np.concatenate([stay, stay[::-1]], axis=2)
    opens = np.concatenate([begin, end[::-1]], axis=2)
    closes = np.concatenate([end, begin[::-1]], axis=2)
    states = np.ones((length + 1, *stay.shape[1:]))
    scales = np.empty((length, 2 * rows))
    for word in range(length):
        before, after = states[word], states[word + 1]
        np.multiply(before, stay[word], out=after)
        after[0] += (before[1:] * closes[word]).sum(axis=0)
        after[1:] += before[0] * opens[word]
        after /= after.sum(axis=0, out=scales[word])

    left, right = states[:-1, :, :rows], states[-2::-1, :, rows:]
    closed = left[:, :1] * right[:, :1]
    context = np.empty(parts.shape)
    context[:, :, BEGIN] = left[:, :1] * right[:, 1:]
    context[:, :, INSIDE] = left[:, 1:] * right[:, 1:]
    context[:, :, END] = left[:, 1:] * right[:, :1]
    context[:, :, SINGLE] = closed
    marginals = by_word * np.concatenate([closed, context.reshape(length, -1, rows)], axis=1)
    marginals /= marginals.sum(axis=1, keepdims=True)
    return np.log(scales[:, :rows]).sum(axis=0), marginals.transpose(2, 0, 1)
