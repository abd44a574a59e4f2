"""Cross-validate a corpus: for its score, or to find mistakes in it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nersmith.data.documents import Document, context
from nersmith.files import protecting, replacing, write_json
from nersmith.formats.sources import ACCOUNT_SUFFIX
from nersmith.report import tables
from nersmith.report.charts import line_chart
from nersmith.report.drawing import palette
from nersmith.report.templating import write_page
from nersmith.steps.data import Data, Reader
from nersmith.steps.language import with_language
from nersmith.studies.learning_curve import learning_curve, out_of_fold
from nersmith.studies.suspects import KINDS, Suspect, find_suspects
from nersmith.training.frozen.encoder import one_encoding
from nersmith.training.recipe import Recipe

SHOWN_SUSPECTS = 1_000


@contextmanager
def _corpus(data: Data, output: Path, reader: Reader, *names: str) -> Iterator[list[Document]]:
    """`names` are the files that will be written."""
    with protecting([data], [output / name for name in names]), one_encoding():
        yield reader.annotated({"data": [data]}, output / f"spans{ACCOUNT_SUFFIX}")["data"]


def crossval(
    data: Data, output: Path, recipe: Recipe, reader: Reader, folds: int
) -> dict[str, Any]:
    with _corpus(data, output, reader, "report.html", "metrics.json") as documents:
        recipe = with_language(recipe, documents)
        metrics = learning_curve(documents, recipe, folds, output, reader.reporter.track)
    points = [(point["documents"], 100 * point["f"]) for point in metrics["learning_curve"]]
    write_page(
        "crossval.html",
        output / "report.html",
        metrics=metrics,
        quotes=False,
        scores=tables.score_rows(metrics, metrics["basis"]),
        curve=tables.curve_rows(metrics["learning_curve"]),
        chart=line_chart(points, "Documents", "F1"),
    )
    write_json(output / "metrics.json", metrics)
    return metrics


def audit(
    data: Data, output: Path, recipe: Recipe, reader: Reader, folds: int
) -> list[dict[str, Any]]:
    with _corpus(data, output, reader, "suspects.html", "suspects.jsonl") as documents:
        recipe = with_language(recipe, documents)
        results, _ = out_of_fold(documents, recipe, folds, output, reader.reporter.track)
    rows = [_row(suspect, documents[suspect.document]) for suspect in find_suspects(results)]
    write_page(
        "audit.html",
        output / "suspects.html",
        suspects=rows[:SHOWN_SUSPECTS],
        total=len(rows),
        kinds=KINDS,
        colours=palette((entity.label for item in documents for entity in item.entities), {}),
        quotes=True,
    )
    with replacing(output / "suspects.jsonl") as draft, draft.open("w", encoding="utf-8") as file:
        for row in rows:
            file.write(json.dumps(row | {"context": "".join(row["context"])}) + "\n")
    return rows


def _row(suspect: Suspect, document: Document) -> dict[str, Any]:
    spans = {"annotated": suspect.annotated, "suggested": suspect.suggested}
    start = min(span.start for span in spans.values() if span)
    end = max(span.end for span in spans.values() if span)
    assert document.place is not None
    place = document.place
    if suspect.annotated and (line := document.lines.get(suspect.annotated.start)):
        place = place.at(line)
    return {
        "document": document.position,
        "start": start,
        "end": end,
        "suspicion": round(suspect.suspicion, 4),
        "kind": suspect.kind,
        **{
            name: span and span._asdict() | {"text": document.text[span.start : span.end]}
            for name, span in spans.items()
        },
        "reason": suspect.reason,
        "context": context(document.text, start, end),
        "file": place.file,
        "line": place.number if place.unit == "line" and place.number else None,
        "where": str(place),
    }
