"""Scores and accounts as rows of text."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from nersmith.corpus.account import Account, Finding, Outcome
from nersmith.files import replacing

Rows = list[list[str]]  # the header first
_ALL = "(all)"


def score_rows(scores: dict[str, Any]) -> Rows:
    by_label = scores["ents_per_type"] or {}
    overall = {name: scores[f"ents_{name}"] for name in "prf"}
    overall["gold"] = sum(values.get("gold", 0) for values in by_label.values())
    return [["Label", "Precision", "Recall", "F1", "Entities"]] + [
        [label, *(f"{100 * values[name]:.1f}" for name in "prf"), f"{values.get('gold', 0):,}"]
        for label, values in [*by_label.items(), (_ALL, overall)]
    ]


def account_rows(account: Account) -> Rows:
    counts = [
        (label, [found[outcome] for outcome in Outcome])
        for label, found in sorted(account.counts.items())
    ]
    counts.append((_ALL, [account.total(outcome) for outcome in Outcome]))
    return [["Label", "Read", *(outcome.capitalize() for outcome in Outcome)]] + [
        [label, *(f"{count:,}" for count in (sum(row), *row))] for label, row in counts
    ]


def write_findings(findings: Iterable[Finding], path: Path) -> None:
    """With a byte-order mark, without which Excel misreads UTF-8."""
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(
            ["file", "where", "outcome", "label", "start", "end", "text", "cause", "action"]
        )
        for found in findings:
            where = f"{found.place.unit} {found.place.number}" if found.place.number else ""
            cells = (
                found.place.file, where, found.outcome, found.label, found.start, found.end,
                found.selected, found.cause, found.action,
            )  # fmt: skip
            writer.writerow(
                [as_plain_cell(cell) if isinstance(cell, str) else cell for cell in cells]
            )


def as_plain_cell(text: str) -> str:
    """Keep a spreadsheet from taking the text for a formula."""
    text = text.encode(errors="replace").decode()
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
