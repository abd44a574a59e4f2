"""Draw docs/figures.svg from what curve.py and recognizer.py measured on BC5CDR: chart.py."""

import json
from collections.abc import Iterator
from math import log
from pathlib import Path

from curve import FOLDER, SIZES
from measure import RUNS

LINES = {
    "accurate": ("nersmith, accurate", "#1e3a8a"),
    "fast": ("nersmith, fast", "#2563eb"),
    "crf": ("CRFsuite", "#9aa5b1"),
    "stock": ("Stock spaCy", "#b45309"),
}
BARS = {
    "tag": ("nersmith, tag", "fast"),
    "nlp.pipe": ("nersmith, nlp.pipe", "fast"),
    "crf": ("CRFsuite", "crf"),
    "ner": ("Stock spaCy", "stock"),
}
_LEFT, _WIDTH, _TOP, _HEIGHT, _BARS_LEFT = 40, 340, 40, 210, 440
_LOWEST, _HIGHEST = 20, 90


def text(x: float, y: float, words: object, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{words}</text>'


def x_of(size: int) -> float:
    return _LEFT + _WIDTH * log(size / SIZES[0]) / log(SIZES[-1] / SIZES[0])


def y_of(f1: float) -> float:
    return _TOP + _HEIGHT * (_HIGHEST - f1) / (_HIGHEST - _LOWEST)


def curves() -> Iterator[str]:
    yield text(_LEFT, 22, "F1, by the number of annotated abstracts", 'font-weight="bold"')
    for f1 in range(_LOWEST, _HIGHEST + 1, 10):
        yield f'<path d="M{_LEFT} {y_of(f1):.0f}h{_WIDTH}" stroke="#e5e7eb"/>'
        yield text(_LEFT - 8, y_of(f1) + 4, f1, 'text-anchor="end"')
    for size in SIZES:
        yield text(x_of(size), _TOP + _HEIGHT + 20, size, 'text-anchor="middle"')
    for row, (kind, (name, colour)) in enumerate(LINES.items()):
        points = [(x_of(n), y_of(float((FOLDER / f"{kind}-{n}.f1").read_text()))) for n in SIZES]
        listed = " ".join(f"{x:.0f},{y:.0f}" for x, y in points)
        yield f'<polyline points="{listed}" fill="none" stroke="{colour}" stroke-width="2"/>'
        yield from (f'<circle cx="{x:.0f}" cy="{y:.0f}" r="3" fill="{colour}"/>' for x, y in points)
        yield text(_LEFT + 225, 185 + 18 * row, name, f'fill="{colour}"')


def speeds() -> Iterator[str]:
    measured = json.loads((RUNS / "bc5cdr/results.json").read_text())["words a second in texts"]
    yield text(_BARS_LEFT, 22, "Words tagged a second", 'font-weight="bold"')
    for row, (key, (name, kind)) in enumerate(BARS.items()):
        top, width = 62 + 54 * row, 170 * measured[key] / max(measured.values())
        yield text(_BARS_LEFT, top - 6, name)
        box = f'x="{_BARS_LEFT}" y="{top}" width="{width:.1f}" height="19"'
        yield f'<rect {box} fill="{LINES[kind][1]}"/>'
        yield text(_BARS_LEFT + width + 6, top + 14, f"{round(measured[key], -3):,}")


def main() -> None:
    font = 'font-family="sans-serif" font-size="13"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 690 285" {font}>'
    parts = [
        head,
        '<rect width="690" height="285" fill="white"/>',
        *curves(),
        *speeds(),
        "</svg>\n",
    ]
    (Path(__file__).parents[1] / "docs/figures.svg").write_text("\n".join(parts))


if __name__ == "__main__":
    main()
