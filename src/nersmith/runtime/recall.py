"""What each threshold for hiding words gave on held-out annotations, and which one to use."""

import math
from dataclasses import dataclass
from typing import NamedTuple

THRESHOLDS = [float(f"{10 ** (-step / 12):.2g}") for step in range(4, 73)]  # 0.46 down to 1e-6
DEFAULT_RECALL = 0.99
_Z = 1.96
_STEPS_OF_CAUTION = 6  # a threshold about three times lower
MOST_OTHER_TEXT = 0.2  # that caution alone may hide


class Choice(NamedTuple):
    threshold: float
    recall: float  # as measured
    interval: tuple[float, float]
    other_text: float  # the share of the other letters and digits that is hidden too
    identifiers: int
    is_supported: bool  # whether the lower end of the interval reaches the recall asked for


@dataclass(frozen=True)
class RecallTable:
    """Each list has an entry for each of THRESHOLDS."""

    identifiers: int
    distinct: int  # one that a note repeats is hidden or missed as one, so it is one trial
    notes: int
    hidden: list[int]  # identifiers, wholly
    clean_notes: list[int]  # in which all are
    other_text: list[float]

    def at(self, step: int, recall: float = 0) -> Choice:
        measured = self.hidden[step] / max(1, self.identifiers)
        bounds = wilson(measured, self.distinct)
        rest = self.other_text[step], self.identifiers, bounds[0] >= recall
        return Choice(THRESHOLDS[step], measured, bounds, *rest)

    def choose(self, recall: float) -> Choice:
        """The highest threshold that supports the recall. If none does, it errs towards hiding."""
        choices = [self.at(step, recall) for step in range(len(THRESHOLDS))]
        if supported := next((one for one in choices if one.is_supported), None):
            return supported
        choices = choices[:1] + [one for one in choices[1:] if one.other_text <= MOST_OTHER_TEXT]
        wanted = min((1 + recall) / 2, choices[-1].recall)
        step = next(step for step, one in enumerate(choices) if one.recall >= wanted)
        return choices[min(step + _STEPS_OF_CAUTION, len(choices) - 1)]


def wilson(share: float, trials: float) -> tuple[float, float]:
    """The 95% interval of a share."""
    centre = share * trials + _Z**2 / 2
    spread = _Z * math.sqrt(share * (1 - share) * trials + _Z**2 / 4)
    return max(0, (centre - spread) / (trials + _Z**2)), min(
        1, (centre + spread) / (trials + _Z**2)
    )


def trials_needed(recall: float) -> int:
    """The distinct identifiers that can support a recall, even if a few of them are missed."""
    return math.ceil(4 * _Z**2 * recall / (1 - recall))
