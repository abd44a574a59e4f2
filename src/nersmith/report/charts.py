"""Small line charts, as inline SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from nersmith.report.templating import render

type Point = tuple[float, float]
_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 388, 12, 212


@dataclass(frozen=True)
class _Axis:
    ticks: list[float]
    near: float
    far: float

    def place(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.near + share * (self.far - self.near), 1)


def line_chart(
    points: Sequence[Point],
    x_name: str,
    y_name: str,
    *,
    notes: Sequence[str] = (),
    diagonal: bool = False,
) -> Markup:
    """`notes` are shown on hovering over the points. A `diagonal` chart runs from 0 to 100."""
    xs, ys = ([*values, *(0, 100) * diagonal] for values in zip(*points, strict=True))
    x, y = _Axis(_ticks(xs), _LEFT, _RIGHT), _Axis(_ticks(ys), _BOTTOM, _TOP)
    notes = notes or [f"{one:,.0f}: {other:,.1f}" for one, other in points]
    placed = [(x.place(one), y.place(other)) for one, other in points]
    context = {"x_name": x_name, "y_name": y_name, "notes": notes, "diagonal": diagonal}
    return Markup(render("chart.svg", x=x, y=y, points=placed, **context))


def _ticks(values: Sequence[float]) -> list[float]:
    low, high = min(values), max(values)
    rough = max(high - low, 1) / 5
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    first = math.floor(low / step)
    return [
        round(step * tick, 6) for tick in range(first, max(first + 1, math.ceil(high / step)) + 1)
    ]
