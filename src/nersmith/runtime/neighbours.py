"""What stands beside, above and below each word of a page, whatever the reading order."""

import numpy as np

_REACH = 400  # in words of the reading order, so that the work grows no faster than the page
NEIGHBOUR_FEATURES = 4 * 9


def neighbour_features(boxes: np.ndarray, texts: list[str]) -> np.ndarray:
    """For the nearest word in each direction: the gap, the alignment and the kind of text."""
    kinds = np.array(
        [
            (text.endswith(":"), text.isupper(), text.islower(), any(map(str.isdigit, text)))
            for text in texts
        ]
    )
    parts = []
    for start in range(0, len(boxes), _REACH):
        own = np.arange(start, min(start + _REACH, len(boxes)))
        near = np.arange(max(0, start - _REACH), min(start + 2 * _REACH, len(boxes)))
        parts.append(_of_some(boxes, kinds, own, near))
    return np.vstack(parts)


def _of_some(boxes: np.ndarray, kinds: np.ndarray, own: np.ndarray, near: np.ndarray) -> np.ndarray:
    lows, highs = boxes[:, :2].T, boxes[:, 2:].T  # each is axis x word
    middles, each = (lows + highs) / 2, np.arange(len(own))
    # Axis x own x near. An overlap below 0 is a gap.
    overlaps = np.minimum(highs[:, own, None], highs[:, None, near]) - np.maximum(
        lows[:, own, None], lows[:, None, near]
    )
    shifts = middles[:, None, near] - middles[:, own, None]
    on_line = np.abs(shifts[1]) < (highs - lows)[1, own, None] * 0.6
    columns = []
    for axis, in_view in enumerate((on_line, ~on_line & (overlaps[0] > -10))):
        for side in (-1, 1):
            gaps = np.where(in_view & (side * shifts[axis] > 0), -overlaps[axis], np.inf)
            nearest = gaps.argmin(axis=1)
            gap, other = gaps[each, nearest], near[nearest]
            exists = np.isfinite(gap)
            gap = np.where(exists, gap, 0)
            found = [
                exists,
                np.arcsinh(gap / 10) / 2,
                np.exp(-np.abs(gap) / 20),
                np.exp(-np.abs(lows[1 - axis, other] - lows[1 - axis, own]) / 5),
                other - own == side,
                *kinds[other].T,
            ]
            columns += [column * exists for column in found]
    return np.column_stack(columns)
