"""Cross-validation: predictions for every document from a model that never saw it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from spacy.language import Language

from nersmith.data.documents import Document, fingerprint
from nersmith.data.split import draw, split
from nersmith.evaluation.comparison import predict
from nersmith.runtime.predictions import Prediction
from nersmith.runtime.recognizer import Recognizer
from nersmith.runtime.settings import Settings
from nersmith.runtime.streaming import Tagger
from nersmith.training.additions import Addition, assembled, for_training
from nersmith.training.component import TrainableRecognizer
from nersmith.training.device import on_cpu
from nersmith.training.recipe import Recipe
from nersmith.training.run import fit
from nersmith.training.targets import labels_in
from nersmith.training.tuning import MOST_GROUPS, HeldOut, held_out, tuned

FOLDS = 3
# Below either number a tenth is too little to tune on and too much to give up; unless the texts
# are so long that several trainings would take long.
FEW_TEXTS, FEW_ENTITIES, MOST_CHARACTERS = 100, 500, 400_000

type Track = Callable[[range, str], Iterable[int]]


def is_small(documents: Sequence[Document], recipe: Recipe) -> bool:
    """Whether to learn from all of them, and to tune and score by cross-validation."""
    entities = sum(len(item.entities) for item in documents)
    return (
        (len(documents) < FEW_TEXTS or entities < FEW_ENTITIES)
        and sum(len(item.text) for item in documents) < MOST_CHARACTERS
        and not any(item.weak for item in documents)
        and count_units([item for item in documents if item.entities]) > 1
        and recipe.is_quick
    )


def count_units(documents: Sequence[Document]) -> int:
    return len(set(_units(documents)))


@dataclass(frozen=True)
class CrossValidation:
    predictions: list[list[Prediction]]  # in the documents' order
    settings: Settings | None  # as the folds together chose them, if the recogniser is ours
    folds: int
    trained_on: int  # the mean number of documents


def cross_validate(
    documents: Sequence[Document],
    recipe: Recipe,
    *,
    folds: int,
    share: float = 1.0,
    additions: Sequence[Addition] = (),
    workplace: Path,
    track: Track,
) -> CrossValidation:
    """Each model trains on `share` of the other folds. Groups and copies of a text share a fold."""
    seed, units = recipe.load()["system"]["seed"], _units(documents)
    # Those with entities are dealt out first, so that every fold has some to learn from.
    annotated = {unit for unit, item in zip(units, documents, strict=True) if item.entities}
    draws = {unit: draw(seed, f"fold {unit}") for unit in units}
    order = sorted(draws, key=lambda unit: (unit not in annotated, draws[unit]))
    folds = min(folds, len(order))
    homes = {unit: position % folds for position, unit in enumerate(order)}
    used = set(sorted(draws, key=draws.__getitem__)[: round(share * len(draws))])
    if recipe.is_ours:  # so that all the networks have the same outputs
        shape = {"labels": sorted(labels_in(documents)), "nested": any(d.nested for d in documents)}
        recipe = recipe.changed({f"initialize.components.ner.{n}": v for n, v in shape.items()})

    models = []
    for fold in track(range(folds), "Cross-validating"):
        held = [item for item, unit in zip(documents, units, strict=True) if homes[unit] == fold]
        texts = {fingerprint(item.text) for item in held}
        rest = [
            item
            for item, unit in zip(documents, units, strict=True)
            if homes[unit] != fold and unit in used and fingerprint(item.text) not in texts
        ]
        models.append(_Fold(rest, held, recipe, additions, workplace))
    settings = None
    if recipe.is_ours:
        groups = [group for model in models for group in model.groups[: 1 + MOST_GROUPS // folds]]
        settings = tuned(models[0].recognizer.settings, groups, models[0].recognizer.overrides)
    found = [iter(model.predictions(settings)) for model in models]
    trained_on = round(sum(len(model.train) for model in models) / folds)
    return CrossValidation(
        [next(found[homes[unit]]) for unit in units], settings, folds, trained_on
    )


class _Fold:
    def __init__(
        self,
        train: list[Document],
        held: list[Document],
        recipe: Recipe,
        additions: Sequence[Addition],
        workplace: Path,
    ) -> None:
        self.train, self._held, self._additions = train, held, additions
        self._gpu_id = recipe.gpu_id
        self.groups: list[HeldOut] = []
        self._nlp: Language | None
        self.recognizer: Recognizer
        if not recipe.is_ours:  # spaCy's own recogniser stops by dev data
            parts = split(train, {"dev": None}, recipe.load()["system"]["seed"]).parts
            self._nlp = fit(parts["train"], parts["dev"], recipe, workplace=workplace)
            return
        nlp = fit(for_training(additions, train), (), recipe, workplace=workplace)
        with on_cpu(recipe.gpu_id):
            trained = nlp.get_pipe("ner")
            assert isinstance(trained, TrainableRecognizer)
            # The other folds will learn from these texts.
            trained.learner.remember(trained.split([item.page for item in held]))
            self.groups = list(held_out(trained, held))
        # The scores are all that is needed of the network, unless other stages join it.
        self._nlp, self.recognizer = (nlp, trained) if additions else (None, Recognizer())
        self.recognizer.settings, self.recognizer.overrides = trained.settings, trained.overrides

    def predictions(self, settings: Settings | None) -> list[list[Prediction]]:
        if settings:
            self.recognizer.settings = replace(settings, splitter=self.recognizer.settings.splitter)
        if self._nlp is None:
            return [
                found
                for group in self.groups
                for found in self.recognizer.annotate_words(
                    group.batch, group.scores, [[] for _ in group.documents]
                )
            ]
        with on_cpu(self._gpu_id):
            nlp = assembled(self._additions, self._nlp, self.train, ())
            return [found for _, found in predict(Tagger.of(nlp), self._held)]


def _units(documents: Sequence[Document]) -> list[str]:
    return [item.group or fingerprint(item.text) for item in documents]
