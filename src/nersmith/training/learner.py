"""What the recogniser needs of a network in training, whichever encoder it has."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from spacy.strings import StringStore
from thinc.api import Optimizer
from thinc.util import get_torch_default_device
from torch import Tensor, nn

from nersmith.runtime.words import Words
from nersmith.training.loss import loss_and_gradient
from nersmith.training.targets import OUTSIDE, Target

_NEW_TAG_BIAS = -2.0  # most words are outside


class Learner(ABC):
    # Whether exporting is so cheap that every evaluation and checkpoint can use the export.
    exports_quickly: bool
    needs_boxes: bool
    pretrained_sha256: str | None = None
    entity_bias = 0.0  # to decode with, unless the dev data chooses another

    def __init__(self, threads: int) -> None:
        self.device = get_torch_default_device()
        self._thread_count = threads

    @abstractmethod
    def backpropagate(
        self, targets: list[Target], allowed: np.ndarray, strings: StringStore, dropout: float
    ) -> float:
        """Add the gradient of the loss. `allowed` is the matrix of the targets' tag sets."""

    @abstractmethod
    def step(self, settings: Optimizer, rate_share: float) -> None: ...

    @abstractmethod
    def grow_to(self, labels: int) -> None:
        """Add outputs for new labels, keeping those there are."""

    @abstractmethod
    def tag_scores(self, batch: Sequence[Words], strings: StringStore) -> np.ndarray:
        """As the exported encoder gives them, but by torch, and on the GPU if one is in use."""

    @abstractmethod
    def export(self) -> dict[str, bytes]: ...

    @abstractmethod
    def to_bytes(self) -> bytes: ...

    def suit(self, targets: list[Target]) -> None:  # noqa: B027
        """Adapt to the size and kind of the training corpus."""

    @contextmanager
    def threads(self) -> Iterator[None]:
        """The thread count changes the order of sums, so it is a setting. 0 leaves it to torch."""
        before = torch.get_num_threads()
        torch.set_num_threads(self._thread_count or before)
        try:
            yield
        finally:
            torch.set_num_threads(before)


def tag_loss(
    scores: Tensor,
    targets: list[Target],
    allowed: np.ndarray,
    *,
    margin: float = 0,
    consistency: float = 0,
) -> tuple[float, Tensor]:
    """The loss of scores that are laid out as by `in_rows`, and a value with its gradient.

    Within an entity, the right tag must lead by `margin`. With `consistency`, the rows are there
    twice, and each copy is also drawn towards the other's tag probabilities.
    """
    window = scores.shape[1]
    tag_sets = in_rows([target.tag_sets for target in targets], OUTSIDE, window)
    weights = in_rows([target.weights for target in targets], 1, window)
    copies = len(scores) // len(weights)
    tag_sets, weights = np.tile(tag_sets, (copies, 1)), np.tile(weights, (copies, 1))
    is_wrong = ~allowed[tag_sets]
    doubt = is_wrong * weights[:, :, None]
    handicap = margin * is_wrong[:, :, :1] * doubt
    loss, gradient = loss_and_gradient(scores.detach().cpu().numpy() + handicap, 1 - doubt)
    slope = torch.from_numpy(gradient).to(scores.device)
    if consistency:
        chances = scores.detach().softmax(dim=2)
        slope += consistency * (chances - chances.roll(len(scores) // 2, dims=0))
    return loss / copies, (scores * (slope / len(scores))).sum()


def in_rows(texts: list[np.ndarray], boundary: int, window: int) -> np.ndarray:
    """The texts end to end with `boundary` around each, filled up to whole rows."""
    size = 1 + sum(len(text) + 1 for text in texts)
    rest = texts[0].shape[1:]
    laid = np.full((-(-size // window) * window, *rest), boundary, dtype=texts[0].dtype)
    start = 1
    for text in texts:
        laid[start : start + len(text)] = text
        start += len(text) + 1
    return laid.reshape(-1, window, *rest)


def grown(output: nn.Linear, labels: int) -> nn.Linear:
    """An output layer with tags for `labels`, which begins as the given one."""
    larger = nn.Linear(output.in_features, 1 + 4 * labels, device=output.weight.device)
    with torch.no_grad():
        larger.bias.fill_(_NEW_TAG_BIAS)
        larger.weight[: output.out_features] = output.weight
        larger.bias[: output.out_features] = output.bias
    return larger
