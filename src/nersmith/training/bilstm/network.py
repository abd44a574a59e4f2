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
    hidden_width: int = 48
    hashed_rows: int = 32_768
    table_width: int = 128
    window: int = 64
    word_dropout: float = 0.05
    hashed_dropout: float = 0.35
    table_noise: float = 0.4
    entity_swap: float = 0.2
    consistency: float = 0.5
    margin: float = 1.0
    learn_scale: float = 6.0  # so that spaCy's default optimizer suits this network
    hashed_learn_scale: float = 48.0
    threads: int = 1

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if name.endswith(("dropout", "swap", "noise")):
                if not 0 <= value < 1:
                    raise NersmithError(f"{name} must be from 0 to below 1, not {value}.")
            elif name in ("consistency", "margin"):
                if value < 0:
                    raise NersmithError(f"{name} must be 0 or more, not {value}.")
            elif value <= 0:
                raise NersmithError(f"{name} must be above 0, not {value}.")


@dataclass(frozen=True)
class Batch:
    """Texts laid end to end and cut into rows of equal length, so that nothing is padded."""

    hashed: Tensor  # distinct words x width, the sums of their hashed rows
    pieces: Tensor  # distinct words x the width of all tables
    words: Tensor  # rows x window, indices of the distinct words
    line_starts: Tensor  # rows x window
    box_features: Tensor | None = None  # rows x window x features


class Network(nn.Module):
    hashed: Tensor  # learnt by `HashedTable`

    def __init__(
        self, architecture: Architecture, *, labels: int, tables: int, with_boxes: bool
    ) -> None:
        super().__init__()
        self.architecture = architecture
        self.noise_scale = 1.0
        self._noise = architecture.table_noise * tables**0.5  # two tables say much the same
        self.hashed_dropouts = 1.0  # how many times over `hashed_dropout` applies
        width, hidden_width = architecture.width, architecture.hidden_width
        self.register_buffer("hashed", torch.zeros(architecture.hashed_rows, width))
        self.projection = nn.Linear(max(1, tables) * architecture.table_width, width, bias=False)
        self.norm = nn.LayerNorm(width, eps=NORM_EPSILON)
        self.line_start = nn.Parameter(torch.zeros(width))
        self.layout = None
        if with_boxes:
            into, out_of = (nn.Linear(size, width, bias=False) for size in (FEATURES, width))
            self.layout = nn.Sequential(into, nn.ReLU(), out_of)
        self.lstm = nn.LSTM(width, hidden_width, bidirectional=True, batch_first=True)
        self.output = grown(nn.Linear(2 * hidden_width, 1), labels)

    def forward(self, batch: Batch, dropout: float, copies: int = 1) -> Tensor:
        """The scores of the batch's rows, `copies` times over with different noise."""
        settings = self.architecture
        # Without its hashed features a word looks unseen, so the word table has to carry it.
        rate = 1 - (1 - settings.hashed_dropout) ** self.hashed_dropouts
        hashed = _blank_some(batch.hashed.expand(copies, -1, -1), self.training * rate)
        pieces = batch.pieces.expand(copies, -1, -1)
        if self.training and self._noise:
            spread = self._noise * self.noise_scale * 12**0.5 / 255  # of uniform bytes
            pieces = _random_bytes(pieces).sub_(127.5).mul_(spread).add_(pieces)
        vectors = self.norm(hashed + self.projection(pieces))
        vectors = vectors.index_select(1, batch.words.ravel()).unflatten(1, batch.words.shape)
        vectors = _blank_some(vectors, self.training * settings.word_dropout)
        # This stays zero, and so harmless, if the training texts have no line breaks.
        vectors = vectors + batch.line_starts[:, :, None] * self.line_start
        if self.layout is not None:
            vectors = vectors + self.layout(batch.box_features)
        states, _ = self.lstm(_dropout(vectors.flatten(0, 1), dropout))
        return self.output(_dropout(states, dropout))


def _blank_some(vectors: Tensor, rate: float) -> Tensor:
    return vectors * torch.rand_like(vectors[..., :1]).ge_(rate)


def _dropout(values: Tensor, rate: float) -> Tensor:
    dropped = int(rate * 256)
    return values * _random_bytes(values).ge_(dropped).mul_(256 / (256 - dropped))


def _random_bytes(like: Tensor) -> Tensor:
    """From 0 to 255. Drawing them eight at a time is far faster than torch's dropout and noise."""
    drawn = like.new_empty(like.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
    return drawn.view(torch.uint8)[: like.numel()].view(like.shape).float()
