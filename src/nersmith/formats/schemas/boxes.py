"""Word boxes, brought to the scale of 0 to 1000."""

import math
from collections.abc import Sequence
from typing import Any

from nersmith.data.records import Place, shorten

SCALE = 1000
_GIVE_PAGE_SIZE = "give the page's size in the same unit with --page-size WIDTH HEIGHT"


def read_box(corners: Sequence[Any], page_size: tuple[Any, Any] | None, place: Place) -> list[int]:
    if not isinstance(corners, list | tuple) or len(corners) != 4:
        raise place.error(f"the box {shorten(corners)} is not x0 y0 x1 y1. Give four numbers.")
    values = [_number(corner, place) for corner in corners]
    if page_size is None:
        if max(values) > SCALE:
            raise place.error(
                f"the coordinate {max(values):g} is above {SCALE}. If the boxes are in pixels, "
                f"{_GIVE_PAGE_SIZE}."
            )
        if max(values) <= 1 and any(value % 1 for value in values):
            raise place.error(
                f"the box seems to be in fractions of the page: {_GIVE_PAGE_SIZE} (1 1)."
            )
    else:
        width, height = (_number(side, place) for side in page_size)
        sides = (width, height, width, height)
        if not min(sides) or any(value > side for value, side in zip(values, sides, strict=True)):
            raise place.error(
                f"the box {shorten(list(corners))} lies outside the page of {width:g} by "
                f"{height:g}. Check the page size."
            )
        values = [SCALE * value / side for value, side in zip(values, sides, strict=True)]
    return [round(value) for value in values]


def _number(value: Any, place: Place) -> float:
    try:
        number = float(value.replace(",", ".") if _has_decimal_comma(value) else value)
    except TypeError, ValueError, OverflowError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise place.error(f"the coordinate {shorten(value)} is not a number from 0 up. Mend it.")
    return number


def _has_decimal_comma(value: Any) -> bool:
    """As in 60,5. With three digits after it, the comma might separate thousands."""
    return isinstance(value, str) and "," in value and len(value.rpartition(",")[2]) != 3
