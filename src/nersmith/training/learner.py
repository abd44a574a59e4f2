"""The state of a recogniser in training: its network, word table and optimizer."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import safetensors.torch
import torch
from spacy.strings import StringStore
from thinc.api import Optimizer
from thinc.util import get_torch_default_device
from tokenizers import Tokenizer

from nersmith.errors import NersmithError
from nersmith.runtime.words import BOUNDARY
from nersmith.training.export import export
from nersmith.training.lexicon import Lexicon
from nersmith.training.loss import loss_and_gradient
from nersmith.training.network import Architecture, Batch, Network
from nersmith.training.optimizer import Stepper
from nersmith.training.targets import OUTSIDE, Target
from nersmith.training.word_table import WordTable

_TABLE = "table"


class Learner:
    def __init__(self, network: Network, splitter: Tokenizer | None, table: np.ndarray) -> None:
        self.device = get_torch_default_device()
        self.network = network.to(self.device)
        self.lexicon = Lexicon(splitter, table, hashed_rows=len(network.hashed))
        self._stepper: Stepper | None = None

    @classmethod
    def new(cls, architecture: Architecture, labels: int, table: WordTable | None) -> "Learner":
        network = Network(architecture, labels=labels)
        if table is None:
            return cls(network, None, np.zeros((0, architecture.table_width), dtype=np.float32))
        # Rounded as it will be saved, so that a reloaded model goes on with the same numbers.
        reduced = table.reduced(architecture.table_width).astype(np.float16)
        return cls(network, table.splitter, reduced.astype(np.float32))

    @classmethod
    def from_bytes(
        cls, architecture: Architecture, labels: int, weights: bytes, splitter: bytes | None
    ) -> "Learner":
        tensors = safetensors.torch.load(weights)
        table = tensors.pop(_TABLE).float().numpy()
        network = Network(architecture, labels=labels)
        try:
            network.load_state_dict(tensors)
        except RuntimeError as error:
            raise NersmithError(
                "The saved weights do not fit [components.ner.model]. Keep the widths and rows "
                "that the model was trained with."
            ) from error
        return cls(network, Tokenizer.from_buffer(splitter) if splitter else None, table)

    def to_bytes(self) -> bytes:
        table = torch.from_numpy(self.lexicon.table).half()
        weights = {name: value.cpu() for name, value in self.network.state_dict().items()}
        return safetensors.torch.save({**weights, _TABLE: table})

    def export(self) -> dict[str, bytes]:
        with self._threads():
            return export(self.network, self.lexicon)

    def grow_to(self, labels: int) -> None:
        self.network.grow_to(labels)
        self._stepper = None

    def backpropagate(
        self, targets: list[Target], allowed: np.ndarray, strings: StringStore, dropout: float
    ) -> float:
        """Add the gradient of the loss. `allowed` is the matrix of the targets' tag sets."""
        window = self.network.architecture.window
        orths = _lay_out([target.words.orths for target in targets], BOUNDARY, window)
        line_starts = _lay_out([target.words.line_starts for target in targets], False, window)
        tag_sets = _lay_out([target.tag_sets for target in targets], OUTSIDE, window)
        weights = _lay_out([target.weights for target in targets], 1, window)
        distinct, words = np.unique(orths, return_inverse=True)
        arrays = (*self.lexicon.look_up(distinct.tolist(), strings), words, line_starts)
        batch = Batch(*(torch.from_numpy(array).to(self.device) for array in arrays))
        agreement = np.where(allowed[tag_sets], 1, 1 - weights[:, :, None])
        with self._threads():
            scores = self.network(batch, dropout)
            loss, gradient = loss_and_gradient(scores.detach().cpu().numpy(), agreement)
            scores.backward(torch.from_numpy(gradient / len(orths)).to(self.device))
        return loss

    def step(self, settings: Optimizer, rate_share: float) -> None:
        self._stepper = self._stepper or Stepper(self.network)
        with self._threads():
            self._stepper.step(settings, rate_share)

    @contextmanager
    def _threads(self) -> Iterator[None]:
        """The thread count changes the order of sums, so it is a setting, not the machine's."""
        before = torch.get_num_threads()
        torch.set_num_threads(self.network.architecture.threads)
        try:
            yield
        finally:
            torch.set_num_threads(before)


def _lay_out(texts: list[np.ndarray], boundary: int, window: int) -> np.ndarray:
    """The texts end to end with `boundary` around each, filled up to whole rows."""
    size = 1 + sum(len(text) + 1 for text in texts)
    laid = np.full(-(-size // window) * window, boundary, dtype=texts[0].dtype)
    start = 1
    for text in texts:
        laid[start : start + len(text)] = text
        start += len(text) + 1
    return laid.reshape(-1, window)
