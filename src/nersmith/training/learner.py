"""What the recogniser needs of a network in training, whichever encoder it has."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from thinc import util
from thinc.api import Optimizer
from torch import Tensor, nn

from nersmith.runtime.recognizer import Exported
from nersmith.runtime.tags import FORBIDDEN, tag_count
from nersmith.runtime.words import Batch
from nersmith.training.loss import loss_and_gradient
from nersmith.training.optimizer import Stepper
from nersmith.training.targets import Source, Target, in_rows

_NEW_TAG_BIAS = -2.0  # most words are outside


class Learner(ABC):
    # Whether exporting is so cheap that every evaluation and checkpoint can use the export.
    exports_quickly: bool
    needs_boxes: bool
    output: nn.Linear  # from a word's state to its tag scores
    pretrained_sha256: str | None = None
    entity_bias = 0.0  # to decode with, unless held-out data chooses another

    def __init__(self, threads: int) -> None:
        self.device = util.get_torch_default_device()
        self._thread_count = threads
        self._stepper: Stepper | None = None

    @abstractmethod
    def backpropagate(
        self, target: Target, edges: list[int], allowed: np.ndarray, dropout: float
    ) -> float:
        """Add the gradient of the loss of passages that are laid out as a `Batch` with `edges`.

        `allowed` is the matrix of the tag sets.
        """

    @abstractmethod
    def step(self, settings: Optimizer, rate_share: float) -> None: ...

    @abstractmethod
    def tag_scores(self, batch: Batch) -> np.ndarray:
        """As the exported encoder gives them, but by torch, and on the GPU if one is in use."""

    @abstractmethod
    def export(self) -> Exported: ...

    @abstractmethod
    def to_bytes(self) -> bytes: ...

    def prepare(self, targets: Sequence[Target]) -> None:  # noqa: B027
        """Compute what the network needs of whole training texts."""

    def remember(self, batch: Batch) -> None:  # noqa: B027
        """These texts will be tagged again, so keep what is costly and does not change."""

    def adapt_to(self, targets: Sequence[Target], *, source: Source, is_new: bool) -> None:  # noqa: B027
        """To the size of the training corpus, and to what labelled most of it."""

    @torch.no_grad()
    def grow(self, old_layers: int, layers: int, labels: int) -> None:
        """Make room for `labels` in each of `layers`. The tags so far keep their weights."""
        old = self.output
        self.output = nn.Linear(old.in_features, layers * tag_count(labels), device=self.device)
        self.output.bias.fill_(_NEW_TAG_BIAS)
        self.output.bias[:: tag_count(labels)] = 0
        for new, kept in ((self.output.weight, old.weight), (self.output.bias, old.bias)):
            kept = kept.unflatten(0, (old_layers, -1))
            new.unflatten(0, (layers, -1))[:old_layers, : kept.shape[1]] = kept
        self._stepper = None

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
    target: Target,
    allowed: np.ndarray,
    *,
    margin: float = 0,
    consistency: float = 0,
) -> tuple[float, Tensor]:
    """The loss of scores that are laid out as by `in_rows`, and a value with its gradient.

    Within an entity, the right tag must lead by `margin`. With `consistency` (R-Drop), the rows are
    there twice, and each copy is also drawn towards the other's tag probabilities.
    """
    rows, window = scores.shape[:2]
    layers = target.tag_sets.shape[1]
    copies = rows // -(-len(target) // window)

    def laid_out(array: np.ndarray, filler: float = 0) -> np.ndarray:
        """From words x layers x ..., to a row for each layer of each row of each copy."""
        by_layer = in_rows(array, window, filler).swapaxes(1, 2)
        return np.concatenate([by_layer.reshape(-1, *by_layer.shape[2:])] * copies)

    scores = scores.unflatten(2, (layers, -1)).transpose(1, 2).flatten(0, 1)
    is_wrong = ~allowed[laid_out(target.tag_sets)]
    doubt = is_wrong * laid_out(target.weights, 1)[:, :, None]
    handicap = margin * is_wrong[:, :, :1] * doubt
    handicap[laid_out(target.words.is_boundary[:, None].repeat(layers, 1), True), 1:] = FORBIDDEN
    taught = None if target.taught is None else laid_out(target.taught)
    loss, gradient = loss_and_gradient(scores.detach().cpu().numpy() + handicap, 1 - doubt, taught)
    slope = torch.from_numpy(gradient).to(scores.device)
    if consistency:
        chances = scores.detach().softmax(dim=2)
        slope += consistency * (chances - chances.roll(len(scores) // 2, dims=0))
    return loss / copies, (scores * (slope / rows)).sum()
