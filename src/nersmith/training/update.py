"""Build on an earlier model without its forgetting.

A new recogniser learns the labels of the new data, starting from the earlier weights where they
are ours. The earlier components stay as they are, for all the other labels.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from spacy.language import Language

from nersmith.data.documents import Document
from nersmith.errors import NersmithError
from nersmith.evaluation.comparison import predict
from nersmith.model.folder import load_pipeline
from nersmith.model.meta import BaseChange, Provenance, record
from nersmith.model.seen import Seen
from nersmith.runtime.recognizer import Recognizer
from nersmith.runtime.streaming import Tagger
from nersmith.runtime.terms import TermMatcher
from nersmith.training.additions import Addition
from nersmith.training.component import TrainableRecognizer
from nersmith.training.recipe import CONFIGS, Recipe
from nersmith.training.rehearsal import kept_mentions, rehearsed
from nersmith.training.schedule import rounded_up
from nersmith.training.teaching import leaving_open

_LEAST_EFFORT = 0.1
_NOT_A_WHEEL = (
    "{} is a model wheel, which holds only what tagging needs and cannot be trained further. "
    "Name the model-best folder that it was packaged from."
)


class Base(Addition):
    def __init__(self, model: str | Path) -> None:
        if str(model).endswith(".whl"):
            raise NersmithError(_NOT_A_WHEEL.format(model))
        self._model, self._nlp = str(model), load_pipeline(model)
        self.tagger = Tagger.of(self._nlp)
        self._ours = self.tagger.recognizers
        if not all(isinstance(part, TrainableRecognizer) for part in self._ours.values()):
            raise NersmithError(_NOT_A_WHEEL.format(model))
        self.seen = Seen.read(self._nlp.path)
        self._annotated: set[str] = set()
        self._inherited: list[str] = []  # the labels of the network that the new one starts from

    def adapt(self, recipe: Recipe) -> Recipe:
        """The earlier model's language, tokenizer and kind of encoder."""
        if recipe.config == "stock":
            raise NersmithError(
                "--base adds our own recogniser to a model. Leave out --config stock."
            )
        if recipe.overrides.get("nlp.lang", self._nlp.lang) != self._nlp.lang:
            raise NersmithError(f"The base's language is {self._nlp.lang}. Leave out --lang.")
        trained_with = Provenance.of(self._nlp.meta).config if self._ours else None
        kinds = {file: kind for kind, file in CONFIGS.items() if kind != "stock"}
        recipe = replace(recipe, config=recipe.config or kinds.get(str(trained_with)))
        return recipe.changed({"nlp.lang": self._nlp.lang})

    def prepare(self, recipe: Recipe, train: Sequence[Document]) -> Recipe:
        """Start from the recogniser that shares most labels; its others are unannotated here."""
        self._annotated = {e.label for item in train for e in (*item.entities, *item.nested)}
        known = {label for part in self._ours.values() for label in part.labels}
        for label in self._annotated - self.tagger.labels:
            for other in (other for other in known if other.casefold() == label.casefold()):
                raise NersmithError(
                    f"The base spells {label} as {other}. Add --rename {label}={other}."
                )
        shared = {
            n: len(self._annotated.intersection(part.labels)) for n, part in self._ours.items()
        }
        if not any(shared.values()):
            return recipe
        name = max(shared, key=shared.__getitem__)
        self._inherited = self._ours[name].settings.labels
        folder = self._nlp.path / name if self._nlp.path else name
        sections: dict[str, Any] = {
            "components.ner.model": self._nlp.config.interpolate()["components"][name]["model"],
            "initialize.components.ner": {"base": str(folder).replace("$", "$$")},
            "components.ner.muted": sorted(set(self._inherited) - self._annotated),
        }
        training, effort = recipe.load()["training"], self._effort(train)
        changes = {
            "training.optimizer.learn_rate": training["optimizer"]["learn_rate"] * effort / 2
        }
        if isinstance(steps := training["max_steps"], dict) and "least" in steps:
            changes["training.max_steps.least"] = rounded_up(steps["least"] * effort)
        return replace(recipe.changed(changes), sections={**recipe.sections, **sections})

    def _effort(self, train: Sequence[Document]) -> float:
        """A few texts must not overwrite what many taught, unless they bring a new label.

        This scales both the learning rate and the least number of steps.
        """
        if not (self.seen and self.seen.entities and self._annotated <= set(self._inherited)):
            return 1.0
        share = len(Seen.of(train, ()).entities) / len(self.seen.entities)
        return min(1.0, max(_LEAST_EFFORT, (2 * share) ** 0.5))

    def for_training(self, documents: Sequence[Document]) -> Sequence[Document]:
        if documents[0].weak:
            return documents
        if not self._annotated <= self.tagger.labels:
            mentions = kept_mentions(self._nlp, self.seen)
            documents = [*documents, *rehearsed(documents, mentions, self._inherited)]
        return leaving_open(documents, set(self._inherited) - self._annotated)

    def add_to(self, nlp: Language, train: Sequence[Document], dev: Sequence[Document]) -> Language:
        """A copy of the earlier pipeline, with the new recogniser in it."""
        whole = load_pipeline(self._model)
        setters = [n for n in whole.pipe_names if "doc.ents" in whole.get_pipe_meta(n).assigns]
        earlier_labels = {label for name in setters for label in whole.pipe_labels.get(name, ())}
        for name, recognizer in Tagger.of(whole).recognizers.items():
            taken_over = self._annotated.intersection(recognizer.settings.labels)
            recognizer.change(muted=sorted({*recognizer.settings.muted, *taken_over}))
            if not recognizer.labels:
                whole.remove_pipe(name)
        # spaCy's recogniser respects entities set before it, and rulers come after all models.
        later = [
            name
            for name, part in whole.pipeline
            if isinstance(part, TermMatcher)
            or (name in setters and not isinstance(part, Recognizer))
        ]
        names = ("ner", *(f"ner_{number}" for number in range(2, len(whole.component_names) + 3)))
        name = next(name for name in names if name not in whole.component_names)
        whole.add_pipe("ner", name, source=nlp, before=later[0] if later else None)
        Provenance.of(nlp.meta).write_to(whole.meta)
        record(whole.meta, optional_labels=sorted(earlier_labels - self._annotated), updated=True)
        return whole

    def report(self, nlp: Language, train: Sequence[Document]) -> None:
        """How much of what the base found is now otherwise."""
        sample = train[:: 1 + len(train) // 1_000]
        before, after = (
            {
                (number, *one[:3])
                for number, (_, found) in enumerate(predict(tagger, sample))
                for one in found
            }
            for tagger in (self.tagger, Tagger.of(nlp))
        )
        changed = before - after
        annotated = sum(
            any(one.start < end and start < one.end for one in sample[number].entities)
            for number, start, end, _ in changed
        )
        change = BaseChange(
            texts=len(sample), entities=len(before), changed=len(changed), annotated=annotated
        )
        record(nlp.meta, base_change=change)
