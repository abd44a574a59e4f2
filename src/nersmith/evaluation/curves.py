"""What the scores of entities are worth: calibration, and precision against recall."""

from typing import Any

import numpy as np

from nersmith.evaluation.comparison import Comparison

BINS = 10


def confidence_curves(results: list[Comparison], gold: int) -> dict[str, Any]:
    """Empty for a pipeline without scores. An entity without one passes every threshold."""
    pairs = [
        (found.score, compared.is_right(found))
        for compared in results
        for found in compared.predictions
    ]
    scores, right = np.array(pairs, dtype=float).reshape(-1, 2).T
    if np.isnan(scores).all():
        return {}
    curve = []
    for threshold in (np.array([*range(0, 100, 5), 98, 99]) / 100).tolist():
        if len(kept := right[~(scores < threshold)]):
            curve.append({"threshold": threshold, "p": kept.mean(), "r": kept.sum() / max(1, gold)})
    scores, right = scores[~np.isnan(scores)], right[~np.isnan(scores)]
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
    return {"calibration": {"expected_error": error, "bins": table}, "precision_recall": curve}
