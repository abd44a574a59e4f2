"""The BiLSTM in training, with its word tables, its frozen encoder if any, and its optimizers."""

from collections.abc import Sequence

import numpy as np
import safetensors.torch
import torch
from thinc.api import Optimizer
from torch import nn

from nersmith.errors import NersmithError
from nersmith.runtime.bilstm import CONTEXT, STRETCH, BiLSTMEncoder
from nersmith.runtime.boxes import box_features
from nersmith.runtime.pieces import PieceTables
from nersmith.runtime.transformer import PIECES
from nersmith.runtime.words import BOUNDARY, Batch, Words
from nersmith.training.bilstm.hashed_table import HashedTable
from nersmith.training.bilstm.lexicon import Lexicon
from nersmith.training.bilstm.network import Architecture, FrozenArchitecture, Inputs, Network
from nersmith.training.bilstm.word_table import reduced_tables
from nersmith.training.frozen.encoder import RememberingEncoder
from nersmith.training.hub import encoder_for
from nersmith.training.learner import Learner, tag_loss
from nersmith.training.optimizer import Stepper
from nersmith.training.targets import Source, Target, in_rows

_TABLE = "table"
_USUAL_WORDS = 64_000  # for which `table_noise` is meant
_WORDS_TO_STANDARDISE = 20_000


class BiLSTMLearner(Learner):
    exports_quickly = True

    def __init__(
        self,
        architecture: Architecture,
        tables: PieceTables,
        frozen_files: dict[str, bytes],
        *,
        tags: int,
        with_boxes: bool,
    ) -> None:
        super().__init__(architecture.threads)
        self.needs_boxes = with_boxes
        self._margin = architecture.margin
        self.frozen = None
        if isinstance(architecture, FrozenArchitecture):
            self.frozen = RememberingEncoder(frozen_files, architecture.layers, self.device)
        self.network = Network(
            architecture,
            tags=tags,
            tables=len(tables),
            with_boxes=with_boxes,
            states=self.frozen.width if self.frozen else 0,
        ).to(self.device)
        self.lexicon = Lexicon(tables, hashed_rows=architecture.hashed_rows)
        self._hashed = HashedTable(self.network.hashed)

    @property
    def output(self) -> nn.Linear:
        return self.network.output

    @output.setter
    def output(self, layer: nn.Linear) -> None:
        self.network.output = layer

    @classmethod
    def new(
        cls, architecture: Architecture, sources: tuple[str, ...], lang: str, *, with_boxes: bool
    ) -> BiLSTMLearner:
        tables, digest = reduced_tables(sources, architecture.table_width)
        files = {}
        if isinstance(architecture, FrozenArchitecture):
            from nersmith.training.frozen.pretrained import frozen_files  # which imports onnx

            source, layers = encoder_for(architecture.encoder, lang), tuple(architecture.layers)
            files = frozen_files(source, layers, architecture.encoder_window)
        learner = cls(architecture, tables, files, tags=1, with_boxes=with_boxes)
        learner.pretrained_sha256 = digest
        return learner

    @classmethod
    def from_bytes(
        cls, architecture: Architecture, weights: bytes, exported: dict[str, bytes]
    ) -> BiLSTMLearner:
        tensors = safetensors.torch.load(weights)
        tables = PieceTables(exported.get(PIECES, b""), tensors.pop(_TABLE).float().numpy())
        tags, with_boxes = len(tensors["output.bias"]), "layout.0.weight" in tensors
        try:
            learner = cls(architecture, tables, exported, tags=tags, with_boxes=with_boxes)
            learner.network.restore(tensors)
        except (RuntimeError, KeyError, IndexError) as error:
            raise NersmithError(
                "The saved weights do not fit [components.ner.model]. Keep the widths and rows "
                "that the model was trained with."
            ) from error
        return learner

    def to_bytes(self) -> bytes:
        table = torch.from_numpy(self.lexicon.tables.rows).half()
        return safetensors.torch.save({**self.network.stored(), _TABLE: table})

    def export(self) -> BiLSTMEncoder:
        from nersmith.training.bilstm.export import export  # spares tagging the import of onnx

        with self.threads():
            files = export(self.network, self.lexicon.tables)
        files |= self.frozen.files if self.frozen else {}
        return BiLSTMEncoder(files, self.frozen)

    def prepare(self, targets: Sequence[Target]) -> None:
        self.lexicon.count(target.words.strings for target in targets)
        for target in targets:
            if self.needs_boxes:
                target.box_features = box_features(target.words)
            if self.frozen:
                target.states = self.frozen.all_states(target.words)

    def remember(self, batch: Batch) -> None:
        for rows in batch.rows if self.frozen else ():
            assert self.frozen
            self.frozen.all_states(batch.words[rows])

    def adapt_to(self, targets: Sequence[Target], *, source: Source, is_new: bool) -> None:
        """A small corpus needs more noise, and so does a term list, or it is learnt by heart.

        The margin favours entities, which decoding undoes. A teacher's labels get none, since it
        would also insist on the teacher's mistakes.
        """
        network, words = self.network, max(1, sum(map(len, targets)))
        if source is Source.TERMS:
            network.noise_scale, network.hashed_dropouts = 2.0, 4.8
        else:
            network.noise_scale = min(2.0, (_USUAL_WORDS / words) ** (1 / 3))
            network.hashed_dropouts = max(1.0, network.noise_scale)
            network.encoder_dropouts = network.hashed_dropouts if self.frozen else 1.0
            self._margin *= source is Source.ANNOTATIONS
        self.entity_bias = -self._margin
        if self.frozen and is_new:
            step = 1 + words // _WORDS_TO_STANDARDISE
            sample = [target.states[::step] for target in targets if target.states is not None]
            states = torch.from_numpy(np.concatenate(sample)).float()
            network.state_mean.copy_(states.mean(dim=0))
            network.state_spread.copy_(states.std(dim=0, correction=0) + 1e-3)

    def backpropagate(
        self, target: Target, edges: list[int], allowed: np.ndarray, dropout: float
    ) -> float:
        settings = self.network.architecture
        self.network.training = self.network.lstm.training = True
        with self.threads():
            inputs = self._inputs(target.words, target.box_features, target.states, settings.window)
            scores = self.network(inputs, dropout, 2 if settings.consistency else 1)
            loss, objective = tag_loss(
                scores, target, allowed, margin=self._margin, consistency=settings.consistency
            )
            objective.backward()
        return loss

    def step(self, settings: Optimizer, rate_share: float) -> None:
        network = self.network
        if self._stepper is None:
            self._stepper = Stepper([(network.parameters(), network.architecture.learn_scale)])
        with self.threads():
            self._stepper.step(settings, rate_share)
            self._hashed.step(
                settings.learn_rate * rate_share * network.architecture.hashed_learn_scale
            )

    @torch.no_grad()
    def tag_scores(self, batch: Batch) -> np.ndarray:
        """A stretch at a time, as the export does. cuDNN refuses a very long sequence."""
        self.network.eval()
        scores = np.zeros((len(batch.words), self.output.out_features), dtype=np.float32)
        for rows in batch.rows:
            words = batch.words[rows]
            text, around = Batch.of([words]), ((1, 1), (0, 0))
            boxes = np.pad(box_features(words), around) if self.needs_boxes else None
            states = np.zeros((len(words) + 2, self.frozen.width if self.frozen else 0), np.float16)
            for at, found in self.frozen.states(words) if self.frozen else ():
                states[at + 1] = found
            for start, end, kept in text.stretches(STRETCH, CONTEXT):
                part = slice(start, end)
                given = (
                    None if boxes is None else boxes[part],
                    states[part] if self.frozen else None,
                )
                row = self.network(self._inputs(text.words[part], *given, end - start), 0)[0]
                scores[rows.start - 1 :][kept] = row.cpu().numpy()[kept.start - start :][
                    : kept.stop - kept.start
                ]
        return scores

    def _inputs(
        self, words: Words, boxes: np.ndarray | None, states: np.ndarray | None, window: int
    ) -> Inputs:
        filled = words.strings + [BOUNDARY] * (-len(words) % window)
        distinct, indices = np.unique(self.lexicon.indices(filled), return_inverse=True)
        hashed, learnable, pieces = self.lexicon.look_up(distinct)

        def tensor(array: np.ndarray) -> torch.Tensor:
            return torch.from_numpy(array).to(self.device)

        return Inputs(
            self._hashed.sums(hashed, learnable),
            tensor(pieces),
            tensor(indices.reshape(-1, window)),
            tensor(in_rows(words.line_starts, window)),
            None if boxes is None else tensor(in_rows(boxes, window)),
            None if states is None else tensor(in_rows(states, window)).float(),
        )
