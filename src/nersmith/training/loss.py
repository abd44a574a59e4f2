"""The likelihood of partly known tags, over the tag sequences that the decoder accepts."""

import numpy as np

from nersmith.runtime.decoder import BEGIN, END, INSIDE, SINGLE

_TINY = 1e-200


def loss_and_gradient(scores: np.ndarray, agreement: np.ndarray) -> tuple[float, np.ndarray]:
    """Minus the log of the probability that a tag sequence agrees with the annotation.

    Both arguments are rows x words x tags. `agreement` is 1 for an allowed tag and 1 - weight
    for any other, so a weight of 1 forbids the others and a weight of 0 says nothing. A row
    may begin or end in the middle of an entity.
    """
    rows = len(scores)
    shifted = np.maximum(scores - scores.max(axis=2, keepdims=True), -80).astype(np.float64)
    potentials = np.exp(shifted)
    log_totals, marginals = _marginals(
        np.concatenate([potentials, potentials * np.maximum(agreement, np.float64(_TINY))])
    )
    loss = (log_totals[:rows] - log_totals[rows:]).sum()
    return float(loss), (marginals[:rows] - marginals[rows:]).astype(np.float32)


def _marginals(potentials: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Forward-backward in time linear in the number of labels.

    Between two words the state is 0, no entity open, or 1 + the label of the open one.
    """
    rows, length, _ = potentials.shape
    by_word = potentials.transpose(1, 2, 0)
    parts = by_word[:, 1:].reshape(length, -1, 4, rows)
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
