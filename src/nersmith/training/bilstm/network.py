"""The network as it is trained. `export` turns it into what `runtime.encoder` runs."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from nersmith.errors import NersmithError
from nersmith.runtime.encoder import NORM_EPSILON
from nersmith.runtime.layout import FEATURES
from nersmith.training.learner import grown


@dataclass(frozen=True, kw_only=True)
class Architecture:
    """The settings under [components.ner.model]; docs/training.md explains them."""

    width: int = 64
    hidden_width: int = 64
    hashed_rows: int = 32_768
    table_width: int = 128
    window: int = 64
    word_dropout: float = 0.1
    hashed_dropout: float = 0.3
    table_noise: float = 0.4
    entity_swap: float = 0.2
    learn_scale: float = 6.0  # so that spaCy's default optimizer suits this network
    hashed_learn_scale: float = 48.0
    threads: int = 1

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if name.endswith(("dropout", "swap", "noise")):
                if not 0 <= value < 1:
                    raise NersmithError(f"{name} must be from 0 to below 1, not {value}.")
            elif value <= 0:
                raise NersmithError(f"{name} must be above 0, not {value}.")


@dataclass(frozen=True)
class Batch:
    """Texts laid end to end and cut into rows of equal length, so that nothing is padded."""

    features: Tensor  # distinct words x hashed features
    pieces: Tensor  # distinct words x table width
    words: Tensor  # rows x window, indices of the distinct words
    line_starts: Tensor  # rows x window
    box_features: Tensor | None = None  # rows x window x features


class Network(nn.Module):
    def __init__(self, architecture: Architecture, *, labels: int, with_boxes: bool) -> None:
        super().__init__()
        self.architecture = architecture
        self.noise_scale = 1.0
        self.hashed_dropouts = 1.0  # how many times over `hashed_dropout` applies
        width, hidden_width = architecture.width, architecture.hidden_width
        self.hashed = nn.Parameter(torch.zeros(architecture.hashed_rows, width))
        self.projection = nn.Linear(architecture.table_width, width, bias=False)
        self.norm = nn.LayerNorm(width, eps=NORM_EPSILON)
        self.line_start = nn.Parameter(torch.zeros(width))
        self.layout = None
        if with_boxes:
            into, out_of = (nn.Linear(size, width, bias=False) for size in (FEATURES, width))
            self.layout = nn.Sequential(into, nn.ReLU(), out_of)
        self.lstm = nn.LSTM(width, hidden_width, bidirectional=True, batch_first=True)
        self.output = grown(nn.Linear(2 * hidden_width, 1), labels)

    def forward(self, batch: Batch, dropout: float) -> Tensor:
        settings = self.architecture
        hashed = nn.functional.embedding_bag(batch.features, self.hashed, mode="sum", sparse=True)
        # Without its hashed features a word looks unseen, so the word table has to carry it.
        rate = 1 - (1 - settings.hashed_dropout) ** self.hashed_dropouts
        hashed = _blank_some(hashed, self.training * rate)
        pieces = batch.pieces
        if self.training and pieces.any():  # all are zero without a word table
            pieces = pieces + torch.randn_like(pieces) * (settings.table_noise * self.noise_scale)
        vectors = self.norm(hashed + self.projection(pieces))
        vectors = nn.functional.embedding(batch.words, vectors)
        vectors = _blank_some(vectors, self.training * settings.word_dropout)
        # This stays zero, and so harmless, if the training texts have no line breaks.
        vectors = vectors + batch.line_starts[:, :, None] * self.line_start
        if self.layout is not None:
            vectors = vectors + self.layout(batch.box_features)
        states, _ = self.lstm(_dropout(vectors, dropout))
        return self.output(_dropout(states, dropout))


def _blank_some(vectors: Tensor, rate: float) -> Tensor:
    return vectors * torch.rand_like(vectors[..., :1]).ge_(rate)


def _dropout(values: Tensor, rate: float) -> Tensor:
    """Faster on a CPU than torch's own, which draws Bernoulli numbers one by one."""
    return values * torch.rand_like(values).ge_(rate).div_(1 - rate)
