"""Build on an earlier model without its forgetting.

A new recogniser learns the labels of the new data, starting from the earlier weights if it shares
a label with them. The earlier components stay as they are, for all the other labels.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

from spacy.language import Language

from nersmith.data.documents import Document, PartialLabel
from nersmith.errors import NersmithError
from nersmith.model.folder import META_KEY, labels_of, load_pipeline, recognizers
from nersmith.runtime.component import Recognizer
from nersmith.runtime.decoder import tag_names
from nersmith.runtime.ruler import TermRuler
from nersmith.training.component import TrainableRecognizer
from nersmith.training.run import CONFIGS, Recipe

_NOT_A_WHEEL = (
    "{} is a model wheel, which holds only what tagging needs and cannot be trained further. "
    "Name the model-best folder that it was packaged from."
)


class Base:
    def __init__(self, model: str | Path) -> None:
        if str(model).endswith(".whl"):
            raise NersmithError(_NOT_A_WHEEL.format(model))
        self._model, self._nlp = str(model), load_pipeline(model)
        self._ours = {
            n: part for n, part in self._nlp.pipeline if isinstance(part, TrainableRecognizer)
        }
        if not all(isinstance(p, TrainableRecognizer) for p in recognizers(self._nlp).values()):
            raise NersmithError(_NOT_A_WHEEL.format(model))
        self._annotated: set[str] = set()

    def adapt(self, recipe: Recipe) -> Recipe:
        """The earlier model's language, tokenizer and kind of encoder."""
        if recipe.config == "stock":
            raise NersmithError(
                "--base adds our own recogniser to a model. Leave out --config stock."
            )
        if recipe.overrides.get("nlp.lang", self._nlp.lang) != self._nlp.lang:
            raise NersmithError(f"The base's language is {self._nlp.lang}. Leave out --lang.")
        trained_with = self._nlp.meta.get(META_KEY, {}).get("config") if self._ours else None
        kinds = {file: kind for kind, file in CONFIGS.items() if kind != "stock"}
        sections = {
            "nlp.tokenizer": self._nlp.config["nlp"]["tokenizer"],
            "initialize.before_init": {
                "@callbacks": "spacy.copy_from_base_model.v1",
                "tokenizer": self._model.replace("$", "$$"),
            },
        }
        recipe = replace(
            recipe, config=recipe.config or kinds.get(str(trained_with)), sections=sections
        )
        return recipe.changed({"nlp.lang": self._nlp.lang})

    def prepare(self, recipe: Recipe, parts: dict[str, list[Document]]) -> Recipe:
        """Start from the recogniser that shares most labels; its others are unannotated here."""
        self._annotated = {entity.label for item in parts["train"] for entity in item.entities}
        known = labels_of(self._nlp)
        for label in self._annotated - known:
            for other in (other for other in known if other.casefold() == label.casefold()):
                if any(other in part.labels for part in self._ours.values()):
                    raise NersmithError(
                        f"The base spells {label} as {other}. Add --rename {label}={other}."
                    )
        shared = {
            name: len(self._annotated.intersection(part.labels))
            for name, part in self._ours.items()
        }
        if not any(shared.values()):
            return recipe
        name = max(shared, key=shared.__getitem__)
        if others := tuple(sorted(set(self._ours[name].all_labels) - self._annotated)):
            for document in parts["train"]:
                if not document.weak:
                    document.partial_labels.insert(
                        0, PartialLabel(0, len(document.text), 1.0, tuple(tag_names(others)))
                    )
        sections: dict[str, Any] = {
            "components.ner.model": self._nlp.config.interpolate()["components"][name]["model"],
            "initialize.components.ner": {"base": str(Path(self._model, name)).replace("$", "$$")},
            "components.ner.muted": list(others),
        }
        rate = recipe.load()["training"]["optimizer"]["learn_rate"]
        recipe = recipe.changed({"training.optimizer.learn_rate": rate / 2})
        return replace(recipe, sections={**recipe.sections, **sections})

    def join(self, trained: Language) -> Language:
        """The earlier pipeline, with the new recogniser in it."""
        nlp = self._nlp
        setters = [name for name in nlp.pipe_names if "doc.ents" in nlp.get_pipe_meta(name).assigns]
        earlier_labels = {label for name in setters for label in nlp.pipe_labels.get(name, ())}
        for name, recognizer in self._ours.items():
            muted = sorted(recognizer.muted | self._annotated.intersection(recognizer.all_labels))
            recognizer.muted, nlp.get_pipe_config(name)["muted"] = frozenset(muted), muted
            if not recognizer.labels:
                nlp.remove_pipe(name)
        # spaCy's recogniser respects entities set before it, and rulers come after all models.
        later = [
            name
            for name, part in nlp.pipeline
            if isinstance(part, TermRuler) or (name in setters and not isinstance(part, Recognizer))
        ]
        names = ("ner", *(f"ner_{number}" for number in range(2, len(nlp.component_names) + 3)))
        name = next(name for name in names if name not in nlp.component_names)
        nlp.add_pipe("ner", name, source=trained, before=later[0] if later else None)
        optional = sorted(earlier_labels - self._annotated)
        nlp.meta[META_KEY] = trained.meta[META_KEY] | {"optional_labels": optional, "updated": True}
        return nlp
