"""The BIOES tags, and where each stands in a row of scores.

A row has O, then B, I, E and S (begin, inside, end, single) for each label in turn. A model that
has learnt nesting has two such layers side by side: for outermost spans, and for those within.
"""

from collections.abc import Sequence

import numpy as np

PARTS = "BIES"
BEGIN, INSIDE, END, SINGLE = range(len(PARTS))
FORBIDDEN = -1e4

type WordSpan = tuple[int, int, int]  # first word, the word after the last, label index


def tag_names(labels: Sequence[str]) -> list[str]:
    return ["O", *(f"{part}-{label}" for label in labels for part in PARTS)]


def tags_of(label: str, size: int) -> list[str]:
    """For the words of one entity."""
    return [f"{part}-{label}" for part in ("S" if size == 1 else f"B{'I' * (size - 2)}E")]


def tag_index[Index: (int, np.ndarray)](label: Index, part: Index) -> Index:
    return 1 + len(PARTS) * label + part


def tag_count(labels: int) -> int:
    return tag_index(labels, 0)


def label_count(scores: np.ndarray) -> int:
    return scores.shape[-1] // len(PARTS)


def by_label(scores: np.ndarray) -> np.ndarray:
    """A view without O, whose last axis is now labels x parts."""
    return scores[..., 1:].reshape(*scores.shape[:-1], label_count(scores), len(PARTS), copy=False)
