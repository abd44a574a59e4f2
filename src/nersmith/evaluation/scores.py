"""Exact-match precision, recall and F1 on character offsets."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from spacy.training import Example

from nersmith.docbin import to_document
from nersmith.evaluation.judging import Judged, judge, predictions_of


@dataclass
class Counts:
    right: float = 0
    predicted: int = 0
    gold: int = 0

    def scores(self) -> dict[str, float]:
        return {
            "p": self.right / max(1, self.predicted),
            "r": self.right / max(1, self.gold),
            "f": 2 * self.right / max(1, self.predicted + self.gold),
        }


def score(results: list[Judged]) -> dict[str, Any]:
    by_label: dict[str, Counts] = defaultdict(Counts)
    for judged in results:
        for entity in judged.gold:
            by_label[entity.label].gold += 1
        for found in judged.predictions:
            by_label[found.label].predicted += 1
            by_label[found.label].right += judged.is_right(found)
    total = Counts(
        right=sum(counts.right for counts in by_label.values()),
        predicted=sum(counts.predicted for counts in by_label.values()),
        gold=sum(counts.gold for counts in by_label.values()),
    )
    return {
        **{f"ents_{name}": value for name, value in total.scores().items()},
        "ents_per_type": {
            label: counts.scores() | vars(counts) for label, counts in sorted(by_label.items())
        },
        **vars(total),
        "documents": len(results),
        "inexpressible": sum(judged.inexpressible for judged in results),
        "unscored": sum(judged.unscored for judged in results),
    }


def spacy_scores(scores: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in scores.items() if name.startswith("ents_")}


def score_examples(examples: Iterable[Example]) -> dict[str, Any]:
    pairs = ((to_document(item.reference), predictions_of(item.predicted)) for item in examples)
    return spacy_scores(score([judge(*pair) for pair in pairs]))
