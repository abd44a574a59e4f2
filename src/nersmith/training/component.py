"""The spaCy component, as far as training goes."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from thinc.api import Optimizer, get_current_ops

from nersmith.errors import NersmithError
from nersmith.evaluation.scores import score_examples
from nersmith.runtime.component import FILES, Exported, Recognizer, Scorer, load_encoder
from nersmith.runtime.confidence import DEFAULT_WEIGHTS
from nersmith.runtime.encoder import PIECES
from nersmith.training.bilstm.learner import BiLSTMLearner
from nersmith.training.bilstm.network import Architecture
from nersmith.training.bilstm.word_table import DEFAULT_TABLES
from nersmith.training.learner import Learner
from nersmith.training.optimizer import check_optimizer
from nersmith.training.refusals import as_config_error, refuse_unknown_settings
from nersmith.training.swapping import Swapper
from nersmith.training.targets import MIXED_BOXES, TagSets, Target, make_target
from nersmith.training.transformer.settings import TransformerSettings

WEIGHTS = "training.weights"  # safetensors; for a transformer, within msgpack
type Settings = Architecture | TransformerSettings


class TrainableRecognizer(Recognizer):
    file_names = (*FILES, WEIGHTS)

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        model: Settings,
        document_pass: bool,
        threshold: float,
        muted: Iterable[str],
    ) -> None:
        super().__init__(nlp, name, document_pass=document_pass, threshold=threshold, muted=muted)
        self.model = model
        self.scorer = score_examples
        self.rate_share = 1.0  # of the optimizer's learning rate; a schedule sets it
        self.is_idle = False  # a schedule spares spaCy's evaluation of step 0, which says nothing
        self._learner: Learner | None = None
        self._saved_weights: bytes | None = None  # as loaded; unpacked only if training resumes
        self._tag_sets, self._swapper = TagSets(), Swapper()
        self._targets: WeakKeyDictionary[Doc, Target] = WeakKeyDictionary()

    def __reduce__(self) -> tuple:
        state = {**vars(self), "_learner": None, "_targets": None}
        if self._learner is not None:
            state |= {"_encoder": self._exported(), "_saved_weights": self._learner.to_bytes()}
        return _unpickle, (state,)

    @property
    def is_trainable(self) -> bool:
        return True

    @property
    def encoder(self) -> Scorer:
        """What ships, unless a GPU is in use or a transformer has not been exported yet."""
        on_cpu = get_current_ops().device_type == "cpu"
        return (self._exported() if on_cpu else None) or self.learner

    def _exported(self) -> Exported | None:
        if self._learner is not None and self._learner.exports_quickly:
            self.export()
        return self._encoder

    def export(self) -> None:
        self._encoder = self._encoder or load_encoder(self.learner.export())

    @property
    def learner(self) -> Learner:
        if self._learner is None:
            if self._saved_weights is None:
                raise NersmithError(f"'{self.name}' is not initialised: call nlp.initialize().")
            saved = len(self._labels), self._saved_weights
            if isinstance(self.model, Architecture):
                splitters = self._encoder.files.get(PIECES, b"") if self._encoder else b""
                self._learner = BiLSTMLearner.from_bytes(self.model, *saved, splitters)
            else:
                self._learner = _transformer_learner().from_bytes(self.model, *saved)
            self._saved_weights = None
        return self._learner

    def _tag(self, docs: list[Doc]) -> None:
        if not self.is_idle:
            super()._tag(docs)

    def add_label(self, label: str) -> int:
        """Return 1 if the label is new. A trained recogniser keeps what it has learnt."""
        if not isinstance(label, str) or not label:
            raise ValueError(f"A label is a string that is not empty, not {label!r}.")
        if label in self._labels:
            return 0
        if self._learner is not None or self._saved_weights is not None:
            self.learner.grow_to(len(self._labels) + 1)
            self._encoder = None
        self._labels += (label,)
        self.vocab.strings.add(label)
        return 1

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        word_table: str | Sequence[str] | None = DEFAULT_TABLES,
        base: str | None = None,
        labels: Sequence[str] = (),
    ) -> None:
        """`base` is a trained recogniser's folder, whose weights and table are then taken."""
        with as_config_error():
            self._learner = self._encoder = self._saved_weights = None
            if base is not None:
                self.from_disk(base)
            for label in labels:
                self.add_label(label)
            targets = self._targets_of(get_examples())
            if not self._labels:
                raise NersmithError(
                    "There is nothing to learn: the training data has no entities, and no label "
                    "was added."
                )
            boxed = {target.words.boxes is not None for target in targets if len(target.weights)}
            if len(boxed) > 1:
                raise NersmithError(MIXED_BOXES)
            if base is None and isinstance(self.model, Architecture):
                self._learner = BiLSTMLearner.new(
                    self.model, len(self._labels), word_table, with_boxes=True in boxed
                )
            elif base is None:
                self._learner = _transformer_learner().new(
                    self.model, len(self._labels), with_boxes=True in boxed
                )
            self.learner.suit(targets)
            self.entity_bias, self.calibration = self.learner.entity_bias, np.array(DEFAULT_WEIGHTS)
            if nlp is not None:
                _check_settings(nlp)
                nlp.meta["nersmith"] = {"pretrained_sha256": self.learner.pretrained_sha256}

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        examples = list(examples)
        validate_examples(examples, "TrainableRecognizer.update")
        if not 0 <= drop < 1:
            raise NersmithError(f"Dropout must be from 0 to below 1, not {drop}.")
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        if targets := self._targets_of(examples):
            targets = [self._swapper.vary(target, self.model.entity_swap) for target in targets]
            allowed = self._tag_sets.matrix(self._labels)
            losses[self.name] += self.learner.backpropagate(
                targets, allowed, self.vocab.strings, drop
            )
        if sgd is not None:
            self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        self.learner.step(sgd, self.rate_share)
        self._encoder = None

    def _targets_of(self, examples: Iterable[Example]) -> list[Target]:
        """Targets are kept as long as their reference Docs, and new labels are added."""
        targets = []
        for example in examples:
            if example.reference not in self._targets:
                self._targets[example.reference] = make_target(example, self._tag_sets)
                self._swapper.remember(self._targets[example.reference])
            targets.append(self._targets[example.reference])
        for label in sorted(self._tag_sets.labels().difference(self._labels)):
            self.add_label(label)
        return targets

    def to_files(self) -> dict[str, bytes]:
        self._exported()
        files = super().to_files()
        weights = self._saved_weights if self._learner is None else self._learner.to_bytes()
        return files if weights is None else {**files, WEIGHTS: weights}

    def from_files(self, files: dict[str, bytes]) -> None:
        super().from_files(files)
        self._learner, self._saved_weights = None, files.get(WEIGHTS)
        self._tag_sets, self._swapper = TagSets(), Swapper()
        self._targets.clear()


def _transformer_learner() -> Any:
    """Imported only if needed, since that takes seconds."""
    from nersmith.training.transformer.learner import TransformerLearner

    return TransformerLearner


def _unpickle(state: dict[str, Any]) -> TrainableRecognizer:
    recognizer = TrainableRecognizer.__new__(TrainableRecognizer)
    vars(recognizer).update(state, _targets=WeakKeyDictionary())
    return recognizer


def _check_settings(nlp: Language) -> None:
    """Refuse spaCy's settings that would have no effect on this recogniser."""
    refuse_unknown_settings(nlp.config)
    check_optimizer(nlp.create_optimizer())
    if len(nlp.component_names) > 1:
        return
    settings = nlp.config.interpolate()["initialize"]
    for name in ("vectors", "init_tok2vec"):
        if settings[name] is not None:
            raise NersmithError(
                f"The recogniser does not use initialize.{name}; leave it null. "
                "Its pretrained knowledge comes from paths.word_table."
            )
