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
        self._in_use: list[tuple[np.ndarray, np.ndarray, Tensor]] = []

    def sums(self, features: np.ndarray, learnable: np.ndarray) -> Tensor:
        """Of each word's rows. The next `step` follows their gradient, where `learnable`."""
        sums = embedding_bag(self._tensor(features), self._rows, mode="sum")
        if torch.is_grad_enabled():
            self._in_use.append((features, learnable, sums.requires_grad_()))
        return sums

    def step(self, rate: float) -> None:
        """Adagrad."""
        used, self._in_use = [one for one in self._in_use if one[2].grad is not None], []
        if not used:
            return
        learnable = np.concatenate([learnable for _, learnable, _ in used])
        features = np.concatenate([features for features, *_ in used])[learnable]
        # numpy sorts small integers by radix.
        order = features.astype(np.min_scalar_type(len(self._rows))).argsort(kind="stable")
        in_order, words = features[order], learnable.nonzero()[0][order]
        firsts = np.diff(in_order, prepend=-1).nonzero()[0]
        by_word = torch.cat([sums.grad for *_, sums in used if sums.grad is not None])
        gradient = embedding_bag(self._tensor(words), by_word, self._tensor(firsts), mode="sum")
        rows = self._tensor(in_order[firsts])
        self._squares.index_add_(0, rows, gradient.square().mean(dim=1))
        rates = -rate / (self._squares.index_select(0, rows).sqrt() + _ADAGRAD_EPSILON)
        moved = self._rows.index_select(0, rows).addcmul_(gradient, rates[:, None])
        self._rows.index_copy_(0, rows, moved)

    def _tensor(self, indices: np.ndarray) -> Tensor:
        return torch.from_numpy(indices).to(self._rows.device)
