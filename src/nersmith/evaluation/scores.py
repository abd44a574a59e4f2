"""Exact-match precision, recall and F1 on character offsets."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from nersmith.evaluation.comparison import Comparison
from nersmith.runtime.predictions import by_depth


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


def scores_by_depth(results: list[Comparison]) -> dict[str, dict[str, float]]:
    """For outermost and inner spans. A right one counts where the annotation has it."""
    counts = {"outer": Counts(), "inner": Counts()}
    for compared in results:
        inner_gold = {*compared.document.nested}
        counts["inner"].gold += len(inner_gold)
        counts["outer"].gold += len(compared.gold) - len(inner_gold)
        inner_found = {*by_depth(compared.predictions)[1]}
        for found in compared.predictions:
            is_right = compared.is_right(found)
            is_inner = found[:3] in inner_gold if is_right else found in inner_found
            counts["inner" if is_inner else "outer"].predicted += 1
            counts["inner" if is_inner else "outer"].right += is_right
    return {depth: one.scores() | vars(one) for depth, one in counts.items()}
