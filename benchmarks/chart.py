"""Draw docs/figures.svg from what recognizer.py measured on BC5CDR: chart.py."""

import json
from pathlib import Path
from statistics import fmean

from measure import RUNS

NAMES = {"seed": "nersmith", "ner": "Stock spaCy", "crf": "CRFsuite"}
PANELS = {
    "f1": ("F1", "{:.1f}"),
    "speed": ("Words tagged a second", "{:,.0f}"),
}


def main() -> None:
    results = json.loads((RUNS / "bc5cdr/results.json").read_text())
    for name, speed in results["words a second in texts"].items():
        if name != "nlp.pipe":
            results["seed-0" if name == "tag" else name]["speed"] = speed
    parts = ['<rect width="600" height="132" fill="white"/>']
    parts += [
        f'<text x="10" y="{55 + 28 * row}">{name}</text>' for row, name in enumerate(NAMES.values())
    ]
    for panel, (key, (title, form)) in enumerate(PANELS.items()):
        left = 130 + 225 * panel
        values = [
            fmean(run[key] for name, run in results.items() if name.startswith(kind) and key in run)
            for kind in NAMES
        ]
        parts.append(f'<text x="{left}" y="24" font-weight="bold">{title}</text>')
        for row, value in enumerate(values):
            width, top, fill = (
                150 * value / max(values),
                41 + 28 * row,
                "#9aa5b1" if row else "#2563eb",
            )
            parts.append(
                f'<rect x="{left}" y="{top}" width="{width:.1f}" height="19" fill="{fill}"/>'
            )
            parts.append(
                f'<text x="{left + width + 6:.0f}" y="{top + 14}">{form.format(value)}</text>'
            )
    font = 'font-family="sans-serif" font-size="13"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 600 132" {font}>'
    (Path(__file__).parents[1] / "docs/figures.svg").write_text(
        "\n".join([head, *parts, "</svg>\n"])
    )


if __name__ == "__main__":
    main()
