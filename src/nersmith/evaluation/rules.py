"""What each regular expression of a pipeline matches, and what it adds to the model."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from nersmith.evaluation.comparison import Comparison, is_open
from nersmith.runtime.predictions import Prediction
from nersmith.runtime.terms import Match


def rule_records(
    patterns: Sequence[dict[str, Any]], matches: Sequence[list[Match]], model: Sequence[Comparison]
) -> list[dict[str, Any]]:
    """`matches` and `model`, the results without rules, are by document."""
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    for listed, compared in zip(matches, model, strict=True):
        known, is_unknown = {one[:3] for one in compared.predictions}, is_open(compared.document)
        for start, end, index, _ in (one for one in listed if "regex" in patterns[one.pattern]):
            found = Prediction(start, end, patterns[index]["label"])
            is_right = compared.is_right(found)
            counts[index].update(
                matches=1,
                scored=is_right or not is_unknown(found),
                right=is_right,
                added=is_right and found[:3] not in known,
            )
    return [
        {
            "label": pattern["label"],
            "regex": pattern["regex"],
            "matches": counts[index]["matches"],
            "p": counts[index]["right"] / counts[index]["scored"]
            if counts[index]["scored"]
            else None,
            "added": counts[index]["added"],
        }
        for index, pattern in enumerate(patterns)
        if "regex" in pattern
    ]
