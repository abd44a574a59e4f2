"""Predictions for every document from a model that never saw it."""

from collections.abc import Callable, Iterable

from nersmith.data.documents import Document, fingerprint
from nersmith.data.split import draw, split
from nersmith.errors import NersmithError
from nersmith.evaluation.comparison import Comparison, compare_all
from nersmith.training.run import Recipe, train_for_a_trial

_LEAST_PER_FOLD = 4
type Track = Callable[[range, str], Iterable[int]]


def out_of_fold(
    documents: list[Document], recipe: Recipe, *, folds: int, share: float = 1.0, track: Track
) -> tuple[list[Comparison], int]:
    """The results in the documents' order, and the mean number of documents trained on.

    Each model trains on `share` of the other folds. Groups and copies of a text share a fold.
    """
    seed = recipe.load()["system"]["seed"]
    prints = [fingerprint(document.text) for document in documents]
    units = [document.group or text for document, text in zip(documents, prints, strict=True)]
    order = sorted(set(units), key=lambda unit: draw(seed, f"fold {unit}"))
    if len(order) < _LEAST_PER_FOLD * folds:
        raise NersmithError(
            f"{len(order)} distinct text(s) or group(s) are too few for {folds} folds, which need "
            f"{_LEAST_PER_FOLD * folds}. Add examples, or lower --folds."
        )
    rank = {unit: position for position, unit in enumerate(order)}
    results: dict[int, Comparison] = {}
    trained_on = 0
    for fold in track(range(folds), f"Training on {share:.0%} of the other folds"):
        held = [index for index, unit in enumerate(units) if rank[unit] % folds == fold]
        texts = {prints[index] for index in held}
        rest = [
            document
            for document, unit, text in zip(documents, units, prints, strict=True)
            if text not in texts and rank[unit] % folds != fold and rank[unit] < share * len(order)
        ]
        trained_on += len(rest)
        nlp = train_for_a_trial(split(rest, {"dev": None}, seed).parts, recipe)
        results.update(
            zip(held, compare_all(nlp, (documents[index] for index in held)), strict=True)
        )
    return [results[index] for index in range(len(documents))], round(trained_on / folds)
