"""Exact-match precision, recall and F1 on character offsets."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from spacy.training import Example

from nersmith.data.docbin import to_document
from nersmith.evaluation.comparison import Comparison, compare, predictions_of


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


def score(results: list[Comparison]) -> dict[str, Any]:
    by_label: dict[str, Counts] = defaultdict(Counts)
    for compared in results:
        for entity in compared.gold:
            by_label[entity.label].gold += 1
        for found in compared.predictions:
            by_label[found.label].predicted += 1
            by_label[found.label].right += compared.is_right(found)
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
        "inexpressible": sum(compared.inexpressible for compared in results),
        "unscored": sum(compared.unscored for compared in results),
    }


def spacy_scores(scores: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in scores.items() if name.startswith("ents_")}


def score_examples(examples: Iterable[Example]) -> dict[str, Any]:
    pairs = ((to_document(item.reference), predictions_of(item.predicted)) for item in examples)
    return spacy_scores(score([compare(*pair) for pair in pairs]))
