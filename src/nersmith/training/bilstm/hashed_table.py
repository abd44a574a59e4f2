"""Learn the rows of the spelling features, of which a batch touches few.

torch's sparse gradients copy a row for each feature of each word and then merge them, which is
slower than summing the words' gradients by row.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

_ADAGRAD_EPSILON = 1e-8


class HashedTable:
    def __init__(self, rows: Tensor) -> None:
        self._rows, self._squares = rows, torch.zeros_like(rows[:, 0])
        self._in_use: list[tuple[np.ndarray, Tensor]] = []

    def sums(self, features: np.ndarray) -> Tensor:
        """Of each word's rows. The next `step` follows their gradient."""
        sums = embedding_bag(self._tensor(features), self._rows, mode="sum")
        if torch.is_grad_enabled():
            self._in_use.append((features, sums.requires_grad_()))
        return sums

    def step(self, rate: float) -> None:
        """Adagrad."""
        used = [(features, sums.grad) for features, sums in self._in_use if sums.grad is not None]
        self._in_use = []
        if not used:
            return
        features = np.concatenate([features for features, _ in used])
        # numpy sorts small integers by radix.
        order = features.astype(np.min_scalar_type(len(self._rows))).argsort(None, kind="stable")
        in_order = features.ravel()[order]
        firsts = np.diff(in_order, prepend=-1).nonzero()[0]
        words, by_word = order // features.shape[1], torch.cat([gradient for _, gradient in used])
        gradient = embedding_bag(self._tensor(words), by_word, self._tensor(firsts), mode="sum")
        rows = self._tensor(in_order[firsts])
        self._squares.index_add_(0, rows, gradient.square().mean(dim=1))
        rates = -rate / (self._squares.index_select(0, rows).sqrt() + _ADAGRAD_EPSILON)
        moved = self._rows.index_select(0, rows).addcmul_(gradient, rates[:, None])
        self._rows.index_copy_(0, rows, moved)

    def _tensor(self, indices: np.ndarray) -> Tensor:
        return torch.from_numpy(indices).to(self._rows.device)
