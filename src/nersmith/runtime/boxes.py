"""Words with boxes: a page made of them, and what the BiLSTM sees of their places."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from .neighbours import NEIGHBOUR_FEATURES, neighbour_features
from .predictions import Boxes, Page
from .words import Words

SCALE = 1000
FEATURES = 24 + NEIGHBOUR_FEATURES
NO_BOXES = (
    "This model was trained on words with boxes, and cannot tag text without them. Give it "
    "`page(nlp, words, boxes)`, or a file with x0, y0, x1 and y1 for each word."
)


def make_page(
    words: Sequence[str], boxes: Sequence[Sequence[float]], size: tuple[float, float]
) -> Page:
    """A box is x0, y0, x1, y1 from the top left of a page of `size`."""
    corners = np.array(boxes, dtype=float).reshape(len(boxes), 2, 2) * SCALE / np.array(size)
    if len(corners) != len(words):
        raise ValueError(f"There are {len(words)} words but {len(corners)} boxes.")
    if not ((corners >= 0) & (corners <= SCALE)).all():
        raise ValueError(f"A box lies outside the page of {size}. Pass size=(width, height).")
    upright = np.sort(corners.round().astype(int), axis=1).reshape(-1, 4).tolist()
    starts = np.cumsum([0, *(len(word) + 1 for word in words)]).tolist()
    rows = zip(starts, words, upright, strict=False)
    return Page(" ".join(words), [(start, start + len(word), *box) for start, word, box in rows])


def boxes_at(offsets: np.ndarray, listed: Boxes) -> np.ndarray:
    """For each character offset, the box of the word that it is in."""
    boxes = np.array(listed or [[0] * 6])
    return boxes[np.maximum(boxes[:, 0].searchsorted(offsets, "right") - 1, 0), 2:]


def box_features(words: Words) -> np.ndarray:
    """Each box's place and size, the gaps to the boxes before and after it, and its neighbours.

    Model formats 1 and 2 read only the columns before those of the neighbours.
    """
    if (boxes := words.boxes) is None or not len(boxes):
        return np.zeros((0, FEATURES), dtype=np.float32)
    is_first = np.concatenate([[True], (boxes[1:] != boxes[:-1]).any(axis=1)])
    x0, y0, x1, y1 = boxes[is_first].T.astype(np.float32)
    height = np.maximum(y1 - y0, 1)
    across, down, indent = x0[1:] - x1[:-1], y0[1:] - y0[:-1], x0[1:] - x0[:-1]
    steps = np.stack(
        [
            *(np.arcsinh(gap / 10) / 2 for gap in (across, down, indent)),
            np.log(height[1:] / height[:-1]),
            np.minimum(y1[1:], y1[:-1]) > np.maximum(y0[1:], y0[:-1]),  # on one line
            np.exp(-np.abs(across) / 20),
            np.exp(-np.abs(down) / 20),
        ],
        axis=1,
    )
    place = [(corner - SCALE / 2) / 300 for corner in (x0, y0, x1, y1)]
    size = [
        np.log(height / 12),
        np.log(np.maximum(x1 - x0, 1) / 50),
        np.abs(place[0] + place[2]) / 2,
    ]
    edge = np.zeros((1, steps.shape[1]))
    by_word = np.column_stack([*place, *size, np.vstack([edge, steps]), np.vstack([steps, edge])])
    flags = [is_first, np.append(is_first[1:], True), np.ones(len(boxes))]
    cuts = [*is_first.nonzero()[0].tolist(), len(boxes)]
    texts = ["".join(words.strings[start:end]) for start, end in pairwise(cuts)]
    around = neighbour_features(boxes[is_first].astype(np.float32), texts)
    owners = is_first.cumsum() - 1
    return np.column_stack([by_word[owners], *flags, around[owners]]).astype(np.float32)
