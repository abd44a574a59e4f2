"""The CRF's likelihood of partial labels, over the tag sequences that the decoder accepts."""

import numpy as np

from nersmith.runtime.crf import forward_backward, potentials_of

_TINY = 1e-200
_TEACHERS_SHARE = 0.5  # the rest goes to the entities that it decoded


def loss_and_gradient(
    scores: np.ndarray, agreement: np.ndarray, taught: np.ndarray | None = None
) -> tuple[float, np.ndarray]:
    """Minus the log of the probability that a tag sequence agrees with the annotation.

    All arguments are rows x words x tags. `agreement` is 1 for an allowed tag and 1 - weight
    for any other, so a weight of 1 forbids the others and a weight of 0 says nothing. Where
    `taught` has a teacher's probabilities, and not zeros, the gradient aims partly at those.
    """
    rows, potentials = len(scores), potentials_of(scores)
    log_totals, marginals = forward_backward(
        np.concatenate([potentials, potentials * np.maximum(agreement, np.float64(_TINY))])
    )
    loss = (log_totals[:rows] - log_totals[rows:]).sum()
    wanted = marginals[rows:]
    if taught is not None:
        shares = _TEACHERS_SHARE * taught.astype(np.float32)
        wanted = wanted * (1 - shares.sum(axis=2, keepdims=True)) + shares
    return float(loss), (marginals[:rows] - wanted).astype(np.float32)
