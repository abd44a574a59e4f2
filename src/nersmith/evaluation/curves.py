"""What the scores of entities are worth: calibration, and precision against recall."""

from collections.abc import Callable
from typing import Any

import numpy as np

from nersmith.evaluation.comparison import Comparison
from nersmith.evaluation.scores import score

BINS = 10
THRESHOLDS = [percent / 100 for percent in (*range(0, 100, 5), 98, 99)]


def precision_recall(results_at: Callable[[float], list[Comparison]]) -> list[dict[str, float]]:
    """`results_at` gives what the pipeline does with a threshold."""
    points = ((threshold, score(results_at(threshold))) for threshold in THRESHOLDS)
    return [
        {"threshold": threshold, "p": scores["ents_p"], "r": scores["ents_r"]}
        for threshold, scores in points
        if scores["predicted"]
    ]


def calibration(results: list[Comparison]) -> dict[str, Any]:
    """Empty for a pipeline without scores."""
    pairs = [
        (found.score, compared.is_right(found))
        for compared in results
        for found in compared.predictions
        if found.score is not None
    ]
    if not pairs:
        return {}
    scores, right = np.array(pairs, dtype=float).T
    bins = np.minimum(scores * BINS, BINS - 1).astype(int)
    table = [
        {
            "score": scores[members].mean(),
            "right": right[members].mean(),
            "count": int(members.sum()),
        }
        for members in (bins == index for index in np.unique(bins))
    ]
    error = sum(abs(row["score"] - row["right"]) * row["count"] for row in table) / len(scores)
    return {"calibration": {"expected_error": error, "bins": table}}
