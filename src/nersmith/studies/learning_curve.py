"""A cross-validated score, and how it grows with the amount of data."""

from pathlib import Path
from typing import Any

from nersmith.data.documents import Document
from nersmith.errors import NersmithError
from nersmith.evaluation.comparison import Comparison, compare
from nersmith.evaluation.evaluate import summarised
from nersmith.evaluation.intervals import differences
from nersmith.model.meta import Basis
from nersmith.training.folds import Track, count_units, cross_validate
from nersmith.training.recipe import Recipe

_LEAST_PER_FOLD = 4
SHARES = (0.25, 0.5, 1.0)
_WORTHWHILE = 0.01


def out_of_fold(
    documents: list[Document],
    recipe: Recipe,
    folds: int,
    workplace: Path,
    track: Track,
    share: float = 1,
) -> tuple[list[Comparison], int]:
    """The results in the documents' order, and the mean number of documents trained on."""
    if (units := count_units(documents)) < _LEAST_PER_FOLD * folds:
        raise NersmithError(
            f"{units} distinct text(s) or group(s) are too few for {folds} folds, which need "
            f"{_LEAST_PER_FOLD * folds}. Add examples, or lower --folds."
        )
    run = cross_validate(
        documents, recipe, folds=folds, share=share, workplace=workplace, track=track
    )
    return list(map(compare, documents, run.predictions, strict=True)), run.trained_on


def learning_curve(
    documents: list[Document], recipe: Recipe, folds: int, workplace: Path, track: Track
) -> dict[str, Any]:
    runs = [out_of_fold(documents, recipe, folds, workplace, track, share) for share in SHARES]
    scores = [summarised(results, Basis.CROSS_VALIDATION).metrics for results, _ in runs]
    curve = [
        {"documents": size, "f": metrics["ents_f"], "interval": metrics["intervals"]["f"]}
        for (_, size), metrics in zip(runs, scores, strict=True)
    ]
    labels = sorted({label for metrics in scores for label in metrics["ents_per_type"]})
    gain = differences(runs[-1][0], runs[-2][0], labels)[-1]
    return scores[-1] | {"folds": folds, "learning_curve": curve, "advice": _advice(gain)}


def _advice(gain: dict[str, Any]) -> str:
    low, high = gain["interval"]
    if low > 0 and gain["difference"] >= _WORTHWHILE:
        verdict = "Annotate more: doubling it again should gain somewhat less than that."
    elif high < 2 * _WORTHWHILE:
        verdict = "More of the same will gain little. Look for mistakes with `nersmith audit`."
    else:
        verdict = "That is too uncertain to tell, as it usually is when there is too little data."
    return (
        f"The last doubling of the data changed F1 by {100 * gain['difference']:+.1f} "
        f"(95% interval {100 * low:+.1f} to {100 * high:+.1f}). {verdict}"
    )
