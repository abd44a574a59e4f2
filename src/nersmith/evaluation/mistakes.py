"""Each difference between predictions and gold, by kind."""

from collections import Counter
from collections.abc import Iterator
from enum import StrEnum
from typing import Any, NamedTuple

from nersmith.data.documents import Entity
from nersmith.evaluation.comparison import Comparison
from nersmith.evaluation.scores import Counts
from nersmith.runtime.predictions import Prediction


class Kind(StrEnum):
    MISSED = "missed"
    SPURIOUS = "spurious"
    WRONG_LABEL = "wrong label"
    WRONG_BOUNDARY = "wrong boundary"


class Mistake(NamedTuple):
    document: int
    gold: Entity | None
    found: Prediction | None

    @property
    def kind(self) -> Kind:
        if self.gold is None or self.found is None:
            return Kind.MISSED if self.gold else Kind.SPURIOUS
        return Kind.WRONG_BOUNDARY if self.gold.label == self.found.label else Kind.WRONG_LABEL

    @property
    def spans(self) -> list[Entity | Prediction]:
        return [span for span in (self.gold, self.found) if span]

    @property
    def extent(self) -> tuple[int, int]:
        return min(span.start for span in self.spans), max(span.end for span in self.spans)


def find_mistakes(results: list[Comparison]) -> list[Mistake]:
    return [
        mistake
        for number, compared in enumerate(results)
        for mistake in sorted(_pair_up(number, compared), key=lambda mistake: mistake.extent)
    ]


def _pair_up(number: int, compared: Comparison) -> Iterator[Mistake]:
    """A wrong prediction takes the first gold span that it overlaps and nothing else has taken."""
    waiting = sorted(
        compared.gold.difference(found[:3] for found in compared.predictions), reverse=True
    )
    for found in compared.predictions:
        if not compared.is_right(found):
            while waiting and waiting[-1].end <= found.start:
                yield Mistake(number, waiting.pop(), None)
            overlaps = waiting and waiting[-1].start < found.end
            yield Mistake(number, waiting.pop() if overlaps else None, found)
    yield from (Mistake(number, entity, None) for entity in waiting)


def summarise(mistakes: list[Mistake], scores: dict[str, Any]) -> dict[str, Any]:
    """Counts by kind, the confusion table, and SemEval's partial match.

    Partial matching ignores labels, and gives half a point for an overlap.
    """
    kinds = Counter(mistake.kind for mistake in mistakes)
    pairs: Counter[tuple[str | None, str | None]] = Counter(
        {(label, label): counts["right"] for label, counts in scores["ents_per_type"].items()}
    )
    credit = scores["right"]
    for _, gold, found in mistakes:
        pairs[gold.label if gold else None, found.label if found else None] += 1
        if gold and found:
            credit += 1 if gold[:2] == found[:2] else 0.5
    labels = [*scores["ents_per_type"], None]
    return {
        "partial": Counts(credit, scores["predicted"], scores["gold"]).scores(),
        "mistakes": {kind.value: kinds[kind] for kind in Kind},
        "confusion": {
            "labels": labels,
            "gold_by_predicted": [[pairs[gold, found] for found in labels] for gold in labels],
        },
    }
