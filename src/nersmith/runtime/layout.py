"""Words with boxes: how they get onto a Doc, and what the fast network sees of them."""

from collections.abc import Sequence

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from .extras import set_extras

SCALE = 1000
FEATURES = 24
NO_BOXES = (
    "This model was trained on words with boxes, and cannot tag text without them. Give it "
    "`page(nlp, words, boxes)`, or a file with x0, y0, x1 and y1 for each word."
)


def page(
    nlp: Language,
    words: Sequence[str],
    boxes: Sequence[Sequence[float]],
    size: tuple[float, float] = (SCALE, SCALE),
) -> Doc:
    """A Doc to pass to `nlp`. A box is x0, y0, x1, y1 from the top left of a page of `size`."""
    corners = np.array(boxes, dtype=float).reshape(len(boxes), 2, 2) * SCALE / np.array(size)
    if len(corners) != len(words):
        raise ValueError(f"There are {len(words)} words but {len(corners)} boxes.")
    if not ((corners >= 0) & (corners <= SCALE)).all():
        raise ValueError(f"A box lies outside the page of {size}. Pass size=(width, height).")
    upright = np.sort(corners.round().astype(int), axis=1).reshape(-1, 4).tolist()
    doc = nlp.make_doc(" ".join(words))
    starts = np.cumsum([0, *(len(word) + 1 for word in words)]).tolist()
    rows = zip(starts, words, upright, strict=False)
    set_extras(doc, boxes=[(start, start + len(word), *box) for start, word, box in rows])
    return doc


def boxes_at(doc: Doc, positions: np.ndarray, listed: Sequence[Sequence[int]]) -> np.ndarray | None:
    """For each of these tokens, the box of the word that it is part of."""
    if not listed:
        return None
    boxes = np.array(listed)
    starts = doc.to_array("IDX")[positions].astype(np.int64)
    return boxes[np.maximum(boxes[:, 0].searchsorted(starts, "right") - 1, 0), 2:]


def box_features(boxes: np.ndarray | None) -> np.ndarray:
    """Each token's place and size, and the gaps to the words before and after its own."""
    if boxes is None or not len(boxes):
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
    return np.column_stack([by_word[is_first.cumsum() - 1], *flags]).astype(np.float32)
