"""Scores and accounts as rows of text, and CSV files."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from nersmith.files import replacing

type Rows = list[list[str]]  # the header first
ALL = "(all)"
_PARTS = {
    "rules": "Rules alone",
    "model": "Model alone",
    "both": "Both",
    "outer": "Outermost spans",
    "inner": "Inner spans",
}


def percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.1f}"


def score_name(basis: str) -> str:
    """Agreement with rules, a teacher or the training data is not called F1."""
    from nersmith.model.meta import (
        Basis,
    )  # which takes a tenth of a second that `predict` is spared

    return "F1" if Basis(basis).is_accuracy else "Agreement"


def score_rows(scores: dict[str, Any], basis: str) -> Rows:
    by_label = scores["ents_per_type"] or {}
    overall = {name: scores[f"ents_{name}"] for name in "prf"}
    overall["gold"] = sum(values.get("gold", 0) for values in by_label.values())
    rows = [["Label", "Precision", "Recall", score_name(basis), "Entities"]] + [
        [label, *(percent(values[name]) for name in "prf"), f"{values.get('gold', 0):,}"]
        for label, values in [*by_label.items(), (ALL, overall)]
    ]
    if "intervals" in scores:
        bounds = [values["intervals"]["f"] for values in (*by_label.values(), scores)]
        for row, cell in zip(rows, ["95% interval", *map(_interval, bounds)], strict=True):
            row.insert(4, cell)
    return rows


def _interval(bounds: Iterable[float]) -> str:
    return " to ".join(map(percent, bounds))


def part_rows(parts: dict[str, dict[str, float]], basis: str) -> Rows:
    """For the parts of a pipeline, or for outer and inner spans."""
    return [["", "Precision", "Recall", score_name(basis)]] + [
        [_PARTS[part], *(percent(values[name]) for name in "prf")] for part, values in parts.items()
    ]


def rule_rows(rules: list[dict[str, Any]], basis: str) -> Rows:
    return [["Pattern", "Label", "Matches", "Precision", "Right, and missed by the model"]] + [
        [
            rule["regex"],
            rule["label"],
            f"{rule['matches']:,}",
            percent(rule["p"]),
            f"{rule['added']:,}",
        ]
        for rule in rules
    ]


def redaction_rows(redaction: dict[str, Any]) -> Rows:
    """Some thresholds, and the one that `redact` takes."""
    header = [
        "Threshold",
        "Identifiers wholly hidden",
        "95% interval",
        "Notes with no leak",
        "Other text hidden",
    ]
    return [header] + [
        [
            f"{point['threshold']:g}"
            + " (chosen)" * (point["threshold"] == redaction["threshold"]),
            f"{100 * point['hidden']:.2f}",
            _interval(point["interval"]),
            percent(point["clean_notes"]),
            f"{100 * point['other_text']:.2f}",
        ]
        for step, point in enumerate(redaction["curve"])
        if step % 4 == 0 or point["threshold"] == redaction["threshold"]
    ]


def curve_rows(curve: list[dict[str, Any]]) -> Rows:
    return [["Documents trained on", "F1", "95% interval"]] + [
        [f"{point['documents']:,}", percent(point["f"]), _interval(point["interval"])]
        for point in curve
    ]


def comparison_rows(comparison: dict[str, Any], basis: str) -> Rows:
    return [["Label", score_name(basis), "Other model's", "Difference", "95% interval"]] + [
        [
            label, percent(values["f"]), percent(values["other_f"]),
            f"{100 * values['difference']:+.1f}", _interval(values["interval"]),
        ]
        for label, values in [*comparison["per_type"].items(), (ALL, comparison)]
    ]  # fmt: skip


def write_csv(rows: Iterable[Iterable[object]], path: Path) -> None:
    """With a byte-order mark, without which Excel misreads UTF-8."""
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(
            [as_plain_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
        )


def as_plain_cell(text: str) -> str:
    """Keep a spreadsheet from taking the text for a formula."""
    text = text.encode(errors="replace").decode()
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def further_tables(metrics: dict[str, Any]) -> Iterator[tuple[str, Rows]]:
    """Those that only some evaluations have, with their titles."""
    for key, title, rows in (
        ("by_depth", "Nesting", part_rows),
        ("parts", "Rules and model", part_rows),
        ("rules", "Patterns", rule_rows),
        ("comparison", "Against the other model", comparison_rows),
    ):
        if metrics.get(key):
            yield title, rows(metrics[key], metrics["basis"])
