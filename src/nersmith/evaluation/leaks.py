"""How much of the annotated identifiers redaction hides at each threshold, and how much else."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from nersmith.data.documents import Document, Entity
from nersmith.runtime.characters import ALONE, LINE_BREAK, code_points, kinds_of
from nersmith.runtime.predictions import Prediction
from nersmith.runtime.recall import THRESHOLDS, RecallTable
from nersmith.runtime.redaction import Doubts, with_recurrences

_BINS = np.array([-1, *THRESHOLDS[::-1], 2], dtype=np.float32)


class Exposure(NamedTuple):
    """An identifier, and the highest threshold that hides all of it."""

    document: int
    entity: Entity
    level: float


def measure_leaks(
    scanned: Iterable[tuple[Document, list[Prediction], list[Doubts]]],
) -> tuple[RecallTable, list[Exposure]]:
    """Every annotated span counts as an identifier."""
    exposures: list[Exposure] = []
    worst_by_note, distinct = [], 0
    other = np.zeros(len(THRESHOLDS) + 1, dtype=np.int64)
    for number, (document, entities, doubts) in enumerate(scanned):
        text, kinds = document.text, kinds_of(code_points(document.text))
        levels = _levels(text, entities, doubts)
        levels[kinds <= LINE_BREAK] = 1  # white space shows nothing
        gold = sorted({*document.entities, *document.nested, *document.inexpressible})
        own = [
            Exposure(number, one, float(levels[one.start : one.end].min(initial=1))) for one in gold
        ]
        exposures += own
        worst_by_note.append(min((one.level for one in own), default=1))
        distinct += len({text[start:end] for start, end, _ in gold})
        is_other = _is_alphanumeric(text, kinds)
        for start, end, *_ in (*gold, *(one for one in document.partial_labels if one.weight < 1)):
            is_other[start:end] = False
        other += _counts(levels[is_other])
    table = RecallTable(
        identifiers=len(exposures),
        distinct=distinct,
        notes=len(worst_by_note),
        hidden=_counts([one.level for one in exposures]).cumsum()[:-1].tolist(),
        clean_notes=_counts(worst_by_note).cumsum()[:-1].tolist(),
        other_text=(other.cumsum()[:-1] / max(1, int(other.sum()))).round(5).tolist(),
    )
    return table, exposures


def leak_curve(table: RecallTable) -> Iterator[dict[str, Any]]:
    for step, clean in enumerate(table.clean_notes):
        point = table.at(step)
        yield {
            "threshold": point.threshold,
            "hidden": point.recall,
            "interval": point.interval,
            "clean_notes": clean / max(1, table.notes),
            "other_text": point.other_text,
        }


def _levels(text: str, entities: list[Prediction], doubts: list[Doubts]) -> np.ndarray:
    """For each character, the highest threshold that hides it."""
    levels = np.zeros(len(text), dtype=np.float32)
    for starts, ends, chances, _ in doubts:
        sizes = ends - starts
        characters = np.arange(sizes.sum()) + (starts - sizes.cumsum() + sizes).repeat(sizes)
        levels[characters] = np.maximum(levels[characters], chances.repeat(sizes))
    for start, end, _ in with_recurrences(text, entities):
        levels[start:end] = 1
    return levels


def _is_alphanumeric(text: str, kinds: np.ndarray) -> np.ndarray:
    if text.isascii():
        return kinds > ALONE
    return np.strings.isalnum(code_points(text).view("U1"))


def _counts(levels: Any) -> np.ndarray:
    """How many each of THRESHOLDS is the first to hide, and then how many none hides."""
    steps = len(THRESHOLDS) + 1 - _BINS.searchsorted(np.asarray(levels, np.float32), "right")
    return np.bincount(steps, minlength=len(THRESHOLDS) + 1)
