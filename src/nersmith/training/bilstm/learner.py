"""The fast network in training, with its word table and optimizers."""

from collections.abc import Sequence

import numpy as np
import safetensors.torch
import torch
from spacy.strings import StringStore
from thinc.api import Optimizer

from nersmith.errors import NersmithError
from nersmith.runtime.layout import box_features
from nersmith.runtime.pieces import PieceTables
from nersmith.runtime.words import BOUNDARY, Words
from nersmith.training.bilstm.hashed_table import HashedTable
from nersmith.training.bilstm.lexicon import Lexicon
from nersmith.training.bilstm.network import Architecture, Batch, Network
from nersmith.training.bilstm.word_table import load_word_tables, reduce
from nersmith.training.learner import Learner, grown, in_rows, tag_loss
from nersmith.training.optimizer import Stepper
from nersmith.training.targets import Target

_TABLE = "table"
_USUAL_WORDS = 64_000  # for which `table_noise` is meant
_DOUBTED_SHARE = 0.1  # of the words, above which the labels are taken to come from a term list


class BiLSTMLearner(Learner):
    exports_quickly = True

    def __init__(
        self, architecture: Architecture, labels: int, tables: PieceTables, *, with_boxes: bool
    ) -> None:
        super().__init__(architecture.threads)
        self.needs_boxes = with_boxes
        self.network = Network(
            architecture, labels=labels, tables=len(tables), with_boxes=with_boxes
        ).to(self.device)
        self.lexicon = Lexicon(tables, hashed_rows=architecture.hashed_rows)
        self._stepper: Stepper | None = None
        self._hashed = HashedTable(self.network.hashed)

    @classmethod
    def new(
        cls,
        architecture: Architecture,
        labels: int,
        sources: str | Sequence[str] | None,
        *,
        with_boxes: bool,
    ) -> BiLSTMLearner:
        tables, digest = reduce(load_word_tables(sources), architecture.table_width)
        learner = cls(architecture, labels, tables, with_boxes=with_boxes)
        learner.pretrained_sha256 = digest
        return learner

    @classmethod
    def from_bytes(
        cls, architecture: Architecture, labels: int, weights: bytes, splitters: bytes
    ) -> BiLSTMLearner:
        tensors = safetensors.torch.load(weights)
        tables = PieceTables(splitters, tensors.pop(_TABLE).float().numpy())
        learner = cls(architecture, labels, tables, with_boxes="layout.0.weight" in tensors)
        try:
            learner.network.load_state_dict(tensors)
        except RuntimeError as error:
            raise NersmithError(
                "The saved weights do not fit [components.ner.model]. Keep the widths and rows "
                "that the model was trained with."
            ) from error
        return learner

    def to_bytes(self) -> bytes:
        table = torch.from_numpy(self.lexicon.tables.rows).half()
        weights = {name: value.cpu() for name, value in self.network.state_dict().items()}
        return safetensors.torch.save({**weights, _TABLE: table})

    def export(self) -> dict[str, bytes]:
        from nersmith.training.bilstm.export import export  # spares tagging the import of onnx

        with self.threads():
            return export(self.network, self.lexicon.tables)

    def suit(self, targets: list[Target]) -> None:
        """A small corpus needs more noise, and so does a term list, or it is learnt by heart.

        The margin favours entities. That is undone, except for a term list, which misses many.
        """
        words = max(1, sum(len(target.weights) for target in targets))
        doubted = sum(np.count_nonzero(target.weights % 1) for target in targets)
        if doubted > _DOUBTED_SHARE * words:
            self.network.noise_scale, self.network.hashed_dropouts = 2.0, 2.5
        else:
            self.network.noise_scale = min(2.0, (_USUAL_WORDS / words) ** (1 / 3))
            self.entity_bias = -self.network.architecture.margin

    def grow_to(self, labels: int) -> None:
        self.network.output, self._stepper = grown(self.network.output, labels), None

    def backpropagate(
        self, targets: list[Target], allowed: np.ndarray, strings: StringStore, dropout: float
    ) -> float:
        features = [target.box_features for target in targets if self.needs_boxes]
        settings = self.network.architecture
        self.network.training = self.network.lstm.training = True
        with self.threads():
            batch = self._batch([t.words for t in targets], features, strings, settings.window)
            scores = self.network(batch, dropout, 2 if settings.consistency else 1)
            loss, objective = tag_loss(
                scores, targets, allowed, margin=settings.margin, consistency=settings.consistency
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
    def tag_scores(self, batch: Sequence[Words], strings: StringStore) -> np.ndarray:
        self.network.eval()
        scores = []
        for words in batch:
            features = [box_features(words.boxes)] * self.needs_boxes
            row = self._batch([words], features, strings, len(words.orths) + 2)
            scores.append(self.network(row, 0)[0, 1:].cpu().numpy())
        return np.concatenate([scores[-1][-1:], *scores])

    def _batch(
        self, texts: list[Words], features: list[np.ndarray], strings: StringStore, window: int
    ) -> Batch:
        orths = in_rows([words.orths for words in texts], BOUNDARY, window)
        distinct, indices = np.unique(orths, return_inverse=True)
        hashed, pieces = self.lexicon.look_up(distinct.tolist(), strings)
        arrays = [pieces, indices, in_rows([words.line_starts for words in texts], False, window)]
        if features:
            arrays.append(in_rows(features, 0, window))
        return Batch(
            self._hashed.sums(hashed),
            *(torch.from_numpy(array).to(self.device) for array in arrays),
        )
