"""The network as it is trained. `export` turns it into what `runtime.bilstm` runs."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from nersmith.errors import NersmithError
from nersmith.runtime.boxes import FEATURES
from nersmith.runtime.word_vectors import NORM_EPSILON
from nersmith.training.device import fast_precision
from nersmith.training.hub import DEFAULT


@dataclass(frozen=True, kw_only=True)
class Architecture:
    """The settings under [components.ner.model]; docs/training.md explains them."""

    width: int = 64
    hidden_width: int = 48
    hashed_rows: int = 262_144
    table_width: int = 128
    window: int = 64
    word_dropout: float = 0.05
    hashed_dropout: float = 0.2
    table_noise: float = 0.4
    entity_swap: float = 0.3
    recase: float = 0.2
    consistency: float = 0.5
    margin: float = 1.0
    learn_scale: float = 6.0  # so that spaCy's default optimizer suits this network
    hashed_learn_scale: float = 80.0
    threads: int = 1

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if name.endswith(("dropout", "swap", "noise", "recase")):
                if not 0 <= value < 1:
                    raise NersmithError(f"{name} must be from 0 to below 1, not {value}.")
            elif name in ("consistency", "margin"):
                if value < 0:
                    raise NersmithError(f"{name} must be 0 or more, not {value}.")
            elif isinstance(value, int | float) and value <= 0:
                raise NersmithError(f"{name} must be above 0, not {value}.")


@dataclass(frozen=True, kw_only=True)
class FrozenArchitecture(Architecture):
    """The same network, which also reads a frozen encoder's states."""

    encoder: str = DEFAULT
    layers: Sequence[int] = (4, 9)
    encoder_window: int = 512
    state_width: int = 128
    state_dropout: float = 0.4

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.layers or min(self.layers) < 1 or self.encoder_window < 32:
            raise NersmithError("layers count from 1, and encoder_window must be at least 32.")


@dataclass(frozen=True)
class Inputs:
    """Texts laid end to end and cut into rows of equal length, so that nothing is padded."""

    hashed: Tensor  # distinct words x width, the sums of their hashed rows
    pieces: Tensor  # distinct words x the width of all tables
    words: Tensor  # rows x window, indices of the distinct words
    line_starts: Tensor  # rows x window
    box_features: Tensor | None = None  # rows x window x features
    states: Tensor | None = None  # rows x window x the frozen encoder's width


class Network(nn.Module):
    hashed: Tensor  # learnt by `HashedTable`
    state_mean: Tensor
    state_spread: Tensor

    def __init__(
        self, architecture: Architecture, *, tags: int, tables: int, with_boxes: bool, states: int
    ) -> None:
        super().__init__()
        self.architecture = architecture
        self.noise_scale = 1.0
        self._noise = architecture.table_noise * tables**0.5  # two tables say much the same
        self.hashed_dropouts = 1.0  # how many times over `hashed_dropout` applies
        self.encoder_dropouts = 1.0  # likewise `word_dropout` and `state_dropout`, with an encoder
        width, hidden_width = architecture.width, architecture.hidden_width
        self.register_buffer("hashed", torch.zeros(architecture.hashed_rows, width))
        self.projection = nn.Linear(max(1, tables) * architecture.table_width, width, bias=False)
        self.norm = nn.LayerNorm(width, eps=NORM_EPSILON)
        self.line_start = nn.Parameter(torch.zeros(width))
        self.layout = None
        if with_boxes:
            into, out_of = (nn.Linear(size, width, bias=False) for size in (FEATURES, width))
            self.layout = nn.Sequential(into, nn.ReLU(), out_of)
        self.frozen = None
        if isinstance(architecture, FrozenArchitecture):
            self.frozen = nn.Linear(states, architecture.state_width)
            self.register_buffer("state_mean", torch.zeros(states))
            self.register_buffer("state_spread", torch.ones(states))
            width += architecture.state_width
        self.lstm = nn.LSTM(width, hidden_width, bidirectional=True, batch_first=True)
        self.output = nn.Linear(2 * hidden_width, tags)

    def stored(self) -> dict[str, Tensor]:
        """The weights, on the CPU. Of the hashed rows, only those that were learnt.

        The table is large so that a feature which may not be learnt seldom meets one that was.
        """
        weights = {name: value.cpu() for name, value in self.state_dict().items()}
        is_learnt = weights["hashed"].any(dim=1)
        return weights | {"hashed": weights["hashed"][is_learnt], "is_learnt": is_learnt}

    def restore(self, weights: dict[str, Tensor]) -> None:
        if (is_learnt := weights.pop("is_learnt", None)) is not None:
            rows, weights["hashed"] = (
                weights["hashed"],
                torch.zeros(len(is_learnt), self.hashed.shape[1]),
            )
            weights["hashed"][is_learnt] = rows
        if (layout := weights.get("layout.0.weight")) is not None:  # formats 1 and 2 have fewer
            weights["layout.0.weight"] = nn.functional.pad(layout, (0, FEATURES - layout.shape[1]))
        self.load_state_dict(weights)

    def forward(self, batch: Inputs, dropout: float, copies: int = 1) -> Tensor:
        """The scores of the batch's rows, `copies` times over with different noise."""
        settings = self.architecture
        # Without its hashed features a word looks unseen, so the word table has to carry it.
        rate = self._rate(settings.hashed_dropout, self.hashed_dropouts)
        hashed = _blank_some(batch.hashed.expand(copies, -1, -1), rate)
        pieces = batch.pieces.expand(copies, -1, -1)
        if self.training and self._noise:
            spread = self._noise * self.noise_scale * 12**0.5 / 255  # of uniform bytes
            pieces = _random_bytes(pieces).sub_(127.5).mul_(spread).add_(pieces)
        vectors = self.norm(hashed + self.projection(pieces))
        vectors = vectors.index_select(1, batch.words.ravel()).unflatten(1, batch.words.shape)
        vectors = _blank_some(vectors, self._rate(settings.word_dropout, self.encoder_dropouts))
        # This stays zero, and so harmless, if the training texts have no line breaks.
        vectors = vectors + batch.line_starts[:, :, None] * self.line_start
        if self.layout is not None:
            vectors = vectors + self.layout(batch.box_features)
        if self.frozen is not None and batch.states is not None:
            assert isinstance(settings, FrozenArchitecture)
            projected = self._projected(
                batch.states, copies, self._rate(settings.state_dropout, self.encoder_dropouts)
            )
            # A boundary has no states, which shows in any few of its zeros.
            vectors = torch.cat(
                [vectors, projected * batch.states[:, :, :8].any(dim=2, keepdim=True)], dim=3
            )
        states, _ = self.lstm(_dropout(vectors.flatten(0, 1), dropout))
        return self.output(_dropout(states, dropout))

    def _rate(self, dropout: float, times: float) -> float:
        return self.training * (1 - (1 - dropout) ** times)

    def _projected(self, states: Tensor, copies: int, dropout: float) -> Tensor:
        """Half the work of a step, and four times as fast in 16 bits where the CPU has them."""
        assert self.frozen is not None
        is_quick = self.training and fast_precision(states.device) == torch.bfloat16
        kind = torch.bfloat16 if is_quick else torch.float32
        states = ((states - self.state_mean) / self.state_spread).to(kind)
        dropped = _dropout(states.expand(copies, -1, -1, -1), dropout)
        return (
            nn.functional.linear(dropped, self.frozen.weight.to(kind)) + self.frozen.bias
        ).tanh()


def _blank_some(vectors: Tensor, rate: float) -> Tensor:
    return vectors * torch.rand_like(vectors[..., :1]).ge_(rate)


def _dropout(values: Tensor, rate: float) -> Tensor:
    dropped = int(rate * 256)
    return values * _random_bytes(values).ge_(dropped).mul_(256 / (256 - dropped))


def _random_bytes(like: Tensor) -> Tensor:
    """From 0 to 255. Drawing them eight at a time is far faster than torch's dropout and noise."""
    drawn = like.new_empty(like.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
    return drawn.view(torch.uint8)[: like.numel()].view(like.shape).to(like.dtype)
