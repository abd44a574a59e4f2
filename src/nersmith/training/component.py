"""The spaCy component, as far as training goes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from thinc.api import Optimizer

from nersmith.data.documents import Document, fingerprint
from nersmith.errors import NersmithError
from nersmith.evaluation.comparison import compare
from nersmith.evaluation.scores import score, spacy_scores
from nersmith.model.meta import Basis, Provenance
from nersmith.runtime.component import RecognizerComponent
from nersmith.runtime.docs import predictions_of
from nersmith.runtime.predictions import Prediction
from nersmith.runtime.recognizer import Encoder
from nersmith.runtime.settings import Settings
from nersmith.runtime.stages import CHARACTERS_AT_ONCE
from nersmith.runtime.words import in_groups
from nersmith.training.augmentation import Augmenter
from nersmith.training.bilstm.learner import BiLSTMLearner
from nersmith.training.bilstm.network import Architecture
from nersmith.training.device import uses_gpu
from nersmith.training.examples import is_carrier, unpacked
from nersmith.training.hub import DEFAULT, tables_for
from nersmith.training.learner import Learner
from nersmith.training.refusals import as_config_error, refuse_idle_settings
from nersmith.training.targets import Source, TagSets, Target, joined, labels_in, make_targets
from nersmith.training.transformer.settings import TransformerSettings
from nersmith.training.word_edges import learn_splitter

WEIGHTS = "training.weights"  # safetensors; for a transformer, within msgpack
_INNER_LEAD = 2.0  # inner spans are rare; this finds more of them, at no cost in F1
_MIXED_BOXES = "Some texts have word boxes and some have none. Give boxes for all, or for none."

type Model = Architecture | TransformerSettings


class TrainableRecognizer(RecognizerComponent):
    file_names = (*RecognizerComponent.file_names, WEIGHTS)

    def __init__(self, nlp: Language, name: str, *, model: Model, **overrides: Any) -> None:
        super().__init__(nlp, name, **overrides)
        self.model = model
        self.rate_share = 1.0  # of the optimizer's learning rate; a schedule sets it
        self.is_idle = False  # a schedule spares spaCy's evaluation of step 0, which says nothing
        self._learner: Learner | None = None
        self._saved_weights: bytes | None = None  # as loaded; unpacked only if training resumes
        self._word_tables: tuple[str, ...] | None = None  # set while it is being initialised
        self._forget_data()

    def _forget_data(self) -> None:
        self._tag_sets, self._augmenter = TagSets(), Augmenter()
        self._targets: WeakKeyDictionary[Doc, Target] = WeakKeyDictionary()
        self._texts: set[str] = set()  # fingerprints of those learnt from

    def __getstate__(self) -> dict[str, Any]:
        self._export_if_quick()
        weights = self._saved_weights if self._learner is None else self._learner.to_bytes()
        dropped = dict.fromkeys(("_learner", "_targets", "_augmenter"))
        return vars(self) | dropped | {"_saved_weights": weights}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._forget_data()

    @property
    def is_trainable(self) -> bool:
        return True

    @property
    def encoder(self) -> Encoder:
        """What ships, unless a GPU is in use or a transformer has not been exported yet."""
        if uses_gpu():
            return self.learner
        self._export_if_quick()
        return self._exported or self.learner

    def _export_if_quick(self) -> None:
        if self._learner is not None and self._learner.exports_quickly:
            self.export()

    def export(self) -> None:
        self._exported = self._exported or self.learner.export()

    def share_states(self) -> None:
        """Have a loaded accurate model use the states that training has computed already."""
        self._exported = self.learner.export()

    @property
    def learner(self) -> Learner:
        if self._learner is None:
            if self._saved_weights is None:
                raise NersmithError(f"'{self.name}' is not initialised: call nlp.initialize().")
            if isinstance(self.model, Architecture):
                files = self._exported.files if self._exported else {}
                self._learner = BiLSTMLearner.from_bytes(self.model, self._saved_weights, files)
            else:
                self._learner = _transformer_learner().from_bytes(self.model, self._saved_weights)
            self._saved_weights = None
        return self._learner

    def add_label(self, label: str) -> int:
        """Return 1 if the label is new. A trained recogniser keeps what it has learnt."""
        if not isinstance(label, str) or not label:
            raise ValueError(f"A label is a string that is not empty, not {label!r}.")
        is_new = label not in self.settings.labels
        self._grow([label] * is_new, nested=self.settings.nested)
        return int(is_new)

    def _grow(self, labels: Sequence[str], *, nested: bool) -> None:
        settings, old_layers = self.settings, 1 + self.settings.nested
        has_weights = self._learner is not None or self._saved_weights is not None
        if has_weights and (labels or nested != settings.nested):
            self.learner.grow(old_layers, 1 + nested, len(settings.labels) + len(labels))
            self._exported = None
        settings.labels, settings.nested = [*settings.labels, *labels], nested
        for label in labels:
            self.vocab.strings.add(label)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        word_table: str | Sequence[str] | None = DEFAULT,
        base: str | None = None,
        labels: Sequence[str] = (),
        nested: bool = False,
    ) -> None:
        """`base` is a trained recogniser's folder, whose weights and tables are then taken.

        The `labels`, and nesting, are learnt even if the examples do not show them.
        """
        with as_config_error():
            if nlp is not None:
                refuse_idle_settings(nlp)
            self._learner = self._exported = self._saved_weights = None
            self._forget_data()
            if base is not None:
                self.from_disk(base)
            kept = self.settings
            self.settings = Settings(
                labels=kept.labels,
                nested=base is not None and kept.nested,
                private_spelling=base is None or kept.private_spelling,
                **self.overrides,
            )
            new = [label for label in labels if label not in kept.labels]
            self._grow(new, nested=nested or self.settings.nested)
            self._word_tables = tables_for(word_table, self.nlp.lang or "xx")
            self._targets_of(get_examples())
            if self._word_tables is not None:  # the reader had its examples ready
                self.targets_for([unpacked(example)[0] for example in get_examples()])
            Provenance(pretrained_sha256=self.learner.pretrained_sha256).write_to(self.nlp.meta)

    def targets_for(self, documents: Sequence[Document]) -> list[Target]:
        """Split the texts into words, once. The first that come also shape a new network."""
        if self._word_tables is None and self._learner is None and self._saved_weights is None:
            # A tool that only looks at the data is asking.
            untrained = replace(self.settings, splitter=learn_splitter(documents))
            return make_targets(documents, untrained, self._tag_sets, self.nlp.Defaults.stop_words)
        is_first, is_new = (
            self._word_tables is not None,
            self._learner is None and not self._saved_weights,
        )
        if is_first or self.settings.splitter is None:
            self.settings.splitter = learn_splitter(documents)
        nested = self.settings.nested or (is_first and any(item.nested for item in documents))
        self._grow(sorted(labels_in(documents).difference(self.settings.labels)), nested=nested)
        if not self.settings.labels:
            raise NersmithError(
                "There is nothing to learn: the training data has no entities, "
                "and no label was added."
            )
        boxed = {bool(item.boxes) for item in documents if item.text.strip()}
        if is_new:
            self._learner = self._new_learner(with_boxes=True in boxed)
        if boxed - {self.learner.needs_boxes}:
            raise NersmithError(_MIXED_BOXES)
        targets = make_targets(
            documents, self.settings, self._tag_sets, self.nlp.Defaults.stop_words
        )
        self.learner.prepare(targets)
        for target in targets:
            self._augmenter.remember(target)
        self._texts.update(fingerprint(item.text) for item in documents)
        if is_first:
            self.learner.adapt_to(targets, source=Source.of(documents), is_new=is_new)
            self.settings.entity_bias = self.learner.entity_bias
            self.settings.inner_bias = self.learner.entity_bias + _INNER_LEAD
            self._word_tables = None
        return targets

    def _new_learner(self, *, with_boxes: bool) -> Learner:
        lang = self.nlp.lang or "xx"
        learner: Learner
        if isinstance(self.model, Architecture):
            tables = self._word_tables or ()
            learner = BiLSTMLearner.new(self.model, tables, lang, with_boxes=with_boxes)
        else:
            learner = _transformer_learner().new(self.model, lang, with_boxes=with_boxes)
        learner.grow(1, 1 + self.settings.nested, len(self.settings.labels))
        return learner

    def _targets_of(self, examples: Iterable[Example]) -> list[Target]:
        """That of any other Example is kept as long as its reference Doc."""
        examples = list(examples)
        new = {}
        for example in examples:
            if example.y not in self._targets:
                document, passage = unpacked(example)
                if passage is None:
                    new[example.y] = document
                else:
                    self._targets[example.y] = passage
        if new or not examples:
            self._targets.update(zip(new, self.targets_for(list(new.values())), strict=True))
        return [self._targets[example.y] for example in examples]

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
        learner, model = self.learner, self.model
        passages = [
            self._augmenter.vary(target, swap_rate=model.entity_swap, recase_rate=model.recase)
            for target in (self._targets_of(examples) if examples else ())
            if len(target)
        ]
        if passages:
            allowed = self._tag_sets.matrix(self.settings.labels)
            losses[self.name] += learner.backpropagate(*joined(passages), allowed, drop)
        if sgd is not None:
            self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        self.learner.step(sgd, self.rate_share)
        self._exported = None

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """By characters, so that neither Doc's tokens matter."""
        examples = list(examples)
        documents = [unpacked(example)[0] for example in examples]
        if not any(map(is_carrier, examples)):
            scores = _scores(documents, (predictions_of(one.predicted) for one in examples))
            # With nesting they are over all spans, which spaCy's tools show under these names.
            as_spans = {name.replace("ents_", "spans_sc_"): value for name, value in scores.items()}
            return scores | as_spans if self.settings.nested else scores
        if self.is_idle:
            return _scores([], [])
        found = []
        for group in in_groups(documents, lambda item: len(item.text), CHARACTERS_AT_ONCE):
            self.learner.remember(batch := self.split([item.page for item in group]))
            found += self.annotate_words(batch, self.encoder.tag_scores(batch), [[] for _ in group])
        return _scores(documents, found) | {"basis": Basis.of(documents, self._texts)}

    def to_files(self) -> dict[str, bytes]:
        self._export_if_quick()
        weights = self._saved_weights if self._learner is None else self._learner.to_bytes()
        return super().to_files() | ({} if weights is None else {WEIGHTS: weights})

    def from_files(self, files: dict[str, bytes]) -> None:
        super().from_files(files)
        self._learner, self._saved_weights = None, files.get(WEIGHTS)
        self._forget_data()


def _scores(documents: list[Document], found: Iterable[list[Prediction]]) -> dict[str, Any]:
    return spacy_scores(score(list(map(compare, documents, found, strict=True))))


def _transformer_learner() -> Any:
    """Imported only if needed, since that takes seconds."""
    from nersmith.training.transformer.learner import TransformerLearner

    return TransformerLearner
