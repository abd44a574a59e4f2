"""The spaCy component, as far as training goes."""

from collections.abc import Callable, Iterable
from typing import Any
from weakref import WeakKeyDictionary

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from thinc.api import Optimizer

from nersmith.errors import NersmithError
from nersmith.evaluation.scores import score_examples
from nersmith.runtime.component import FILES, Recognizer
from nersmith.runtime.encoder import PIECES, Encoder
from nersmith.training.learner import Learner
from nersmith.training.network import Architecture
from nersmith.training.optimizer import check_optimizer
from nersmith.training.refusals import as_config_error, refuse_unknown_settings
from nersmith.training.targets import TagSets, Target, make_target
from nersmith.training.word_table import DEFAULT_TABLE, load_word_table

WEIGHTS = "training.safetensors"


class TrainableRecognizer(Recognizer):
    file_names = (*FILES, WEIGHTS)

    def __init__(
        self, nlp: Language, name: str, *, model: Architecture, document_pass: bool
    ) -> None:
        super().__init__(nlp, name, document_pass=document_pass)
        self.model = model
        self.scorer = score_examples
        self.rate_share = 1.0  # of the optimizer's learning rate; a schedule sets it
        self._learner: Learner | None = None
        self._saved_weights: bytes | None = None  # as loaded; unpacked only if training resumes
        self._tag_sets = TagSets()
        self._targets: WeakKeyDictionary[Doc, Target] = WeakKeyDictionary()

    def __reduce__(self) -> tuple:
        state = {**vars(self), "_learner": None, "_targets": None}
        if self._learner is not None:
            state |= {"_encoder": self.encoder, "_saved_weights": self._learner.to_bytes()}
        return _unpickle, (state,)

    @property
    def is_trainable(self) -> bool:
        return True

    @property
    def encoder(self) -> Encoder:
        if self._encoder is None and self._learner is not None:
            self._encoder = Encoder(self._learner.export())
        return super().encoder

    @property
    def learner(self) -> Learner:
        if self._learner is None:
            if self._saved_weights is None:
                raise NersmithError(f"'{self.name}' is not initialised: call nlp.initialize().")
            self._learner = Learner.from_bytes(
                self.model, len(self._labels), self._saved_weights, self.encoder.files.get(PIECES)
            )
            self._saved_weights = None
        return self._learner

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
        word_table: str | None = DEFAULT_TABLE,
    ) -> None:
        with as_config_error():
            self._learner = self._encoder = self._saved_weights = None
            self._targets_of(get_examples())
            if not self._labels:
                raise NersmithError(
                    "There is nothing to learn: the training data has no entities, and no label "
                    "was added."
                )
            table = None if word_table is None else load_word_table(word_table)
            self._learner = Learner.new(self.model, len(self._labels), table)
            if nlp is not None:
                _check_settings(nlp)
                nlp.meta["nersmith"] = {"word_table_sha256": table and table.sha256}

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
            targets.append(self._targets[example.reference])
        for label in sorted(self._tag_sets.labels().difference(self._labels)):
            self.add_label(label)
        return targets

    def to_files(self) -> dict[str, bytes]:
        files = super().to_files()
        weights = self._saved_weights if self._learner is None else self._learner.to_bytes()
        return files if weights is None else {**files, WEIGHTS: weights}

    def from_files(self, files: dict[str, bytes]) -> None:
        super().from_files(files)
        self._learner, self._saved_weights = None, files.get(WEIGHTS)
        self._tag_sets = TagSets()
        self._targets.clear()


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
