"""A cross-validated score, and how it grows with the amount of data."""

from typing import Any

from nersmith.data.documents import Document
from nersmith.evaluation.evaluate import summarised
from nersmith.evaluation.intervals import differences
from nersmith.studies.folds import Track, out_of_fold
from nersmith.training.run import Recipe

SHARES = (0.25, 0.5, 1.0)
_WORTHWHILE = 0.01


def cross_validate(
    documents: list[Document], recipe: Recipe, *, folds: int, track: Track
) -> dict[str, Any]:
    runs = [
        out_of_fold(documents, recipe, folds=folds, share=share, track=track) for share in SHARES
    ]
    scores = [summarised(results).metrics for results, _ in runs]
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
