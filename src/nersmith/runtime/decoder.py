"""From tag scores to the best set of spans.

A tag sequence scores the sum of its tags' scores, and only well-formed BIOES sequences count.
"""

import numpy as np

from .tags import BEGIN, END, INSIDE, SINGLE, WordSpan, by_label

_BLOCK, _CUT_WITHIN = 20_000, 1_000

type _Path = tuple[WordSpan, _Path] | None


def best_spans(scores: np.ndarray) -> list[WordSpan]:
    """A very long text is decoded in blocks, cut at a word that is clearly outside."""
    entities: list[WordSpan] = []
    first = 0
    while first < len(scores):
        last = first + _BLOCK
        if last < len(scores):
            near = scores[last - _CUT_WITHIN : last]
            last += int((near[:, 0] - near[:, 1:].max(axis=1)).argmax()) - _CUT_WITHIN
        found = _viterbi(scores[first:last])
        entities += [(a + first, b + first, label) for a, b, label in found] if first else found
        first = last
    return entities


def _viterbi(scores: np.ndarray) -> list[WordSpan]:
    """Exact Viterbi decoding of `scores` (words x tags).

    An entity is only ever chosen if it beats tagging its words O. Running sums find the few
    words at which such an entity can begin or end, and only those are visited in Python.
    """
    gains = by_label(scores) - scores[:, :1, None]
    inside = gains[:, :, INSIDE].cumsum(axis=0, dtype=np.float64)
    # The entity from word i to word j gains values[i, BEGIN] + values[j, END].
    values = gains.astype(np.float64)
    opening, closing = values[:, :, BEGIN], values[:, :, END]
    opening -= inside
    closing[1:] += inside[:-1]
    useful = np.zeros(values.shape, dtype=bool)
    useful[:-1, :, BEGIN] = opening[:-1] + np.maximum.accumulate(closing[:0:-1])[::-1] > 0
    useful[1:, :, END] = closing[1:] + np.maximum.accumulate(opening[:-1]) > 0
    useful[:, :, SINGLE] = gains[:, :, SINGLE] > 0
    # Per label, a word's END must be visited before its BEGIN: hence the reversed last axis.
    useful, values = useful[:, :, ::-1], values[:, :, ::-1]
    words, labels, parts = useful.nonzero()
    return _best_path(
        words.tolist(), labels.tolist(), (3 - parts).tolist(), values[useful].tolist()
    )


def _best_path(
    words: list[int], labels: list[int], parts: list[int], values: list[float]
) -> list[WordSpan]:
    best = before = 0.0
    path: _Path = None
    path_before: _Path = None
    current = -1
    begun: dict[int, tuple[float, int, _Path]] = {}
    for word, label, part, value in zip(words, labels, parts, values, strict=True):
        if word != current:
            current, before, path_before = word, best, path
        if part == SINGLE:
            if before + value > best:
                best, path = before + value, ((word, word + 1, label), path_before)
        elif part == BEGIN:
            if label not in begun or before + value > begun[label][0]:
                begun[label] = (before + value, word, path_before)
        elif label in begun:
            score, start, earlier = begun[label]
            if score + value > best:
                best, path = score + value, ((start, word + 1, label), earlier)
    entities = []
    while path is not None:
        entity, path = path
        entities.append(entity)
    return entities[::-1]
