"""report.html: one file that opens with no network."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

from markupsafe import Markup

from nersmith.data.documents import context
from nersmith.evaluation.evaluate import Evaluation
from nersmith.evaluation.mistakes import Mistake
from nersmith.report import remarks, tables
from nersmith.report.charts import line_chart
from nersmith.report.drawing import draw
from nersmith.report.templating import write_page

SHOWN_MISTAKES, SHOWN_DOCUMENTS = 1_000, 20


def write_report(
    evaluation: Evaluation, path: Path, *, colours: Mapping[str, str], quotes: bool
) -> None:
    metrics = evaluation.metrics
    documents = [
        (
            number,
            draw(item.text, [*item.entities, *item.nested], item.boxes, colours),
            draw(item.text, compared.predictions, item.boxes, colours),
        )
        for number, compared in enumerate(evaluation.results[: SHOWN_DOCUMENTS * quotes], 1)
        for item in [compared.document]
    ]
    write_page(
        "report.html",
        path,
        metrics=metrics,
        quotes=quotes,
        colours=colours,
        cautions=list(remarks.cautions(metrics)),
        remarks=list(remarks.remarks(metrics)),
        called=tables.score_name(metrics["basis"]),
        further=list(tables.further_tables(metrics)),
        charts=list(_charts(metrics)),
        mistakes=[_row(evaluation, mistake) for mistake in _spread(evaluation.mistakes) if quotes],
        documents=documents,
        redaction="redaction" in metrics and _redaction(evaluation, quotes),
    )


def _redaction(evaluation: Evaluation, quotes: bool) -> dict[str, Any]:
    figures = evaluation.metrics["redaction"]
    curve = [
        p
        for p in figures["curve"]
        if p["other_text"] < 0.1 or p["threshold"] >= figures["threshold"]
    ]
    points = [(100 * point["other_text"], 100 * point["hidden"]) for point in curve]
    notes = [
        f"threshold {p['threshold']:g}: {p['clean_notes']:.1%} of notes have no leak" for p in curve
    ]
    leaks = [
        (context(evaluation.results[number].document.text, *entity[:2]), entity.label, number + 1)
        for number, entity, _ in evaluation.leaks[: SHOWN_MISTAKES * quotes]
    ]
    chart = line_chart(points, "Other text hidden (%)", "Identifiers hidden (%)", notes=notes)
    return {
        "rows": tables.redaction_rows(figures),
        "chart": chart,
        "leaks": leaks,
        "total": len(evaluation.leaks),
    }


def _spread(mistakes: list[Mistake]) -> list[Mistake]:
    """Taken from each label and kind in turn, so that no filter comes up empty for lack of room."""
    groups = defaultdict(list)
    for mistake in mistakes:
        groups[mistake.kind, mistake.spans[0].label].append(mistake)
    in_turn = filter(None, chain.from_iterable(zip_longest(*groups.values())))
    return sorted(islice(in_turn, SHOWN_MISTAKES), key=lambda item: (item.document, item.extent))


def _row(evaluation: Evaluation, mistake: Mistake) -> dict[str, Any]:
    document = evaluation.results[mistake.document].document
    gold, found = (
        span and (context(document.text, span.start, span.end)[1], span.label)
        for span in (mistake.gold, mistake.found)
    )
    return {
        "kind": mistake.kind,
        "labels": [span.label for span in mistake.spans],
        "context": context(document.text, *mistake.extent),
        "gold": gold,
        "found": found,
        "score": mistake.found.score if mistake.found else None,
        "document": mistake.document + 1,
    }


def _charts(metrics: dict[str, Any]) -> Iterator[tuple[str, str, Markup]]:
    if curve := metrics.get("precision_recall"):
        points = [(100 * point["r"], 100 * point["p"]) for point in curve]
        notes = [
            f"threshold {point['threshold']:g}: precision {p:.1f}, recall {r:.1f}"
            for point, (r, p) in zip(curve, points, strict=True)
        ]
        caption = "Each point is a threshold; hover to see which."
        yield (
            "Precision and recall",
            caption,
            line_chart(points, "Recall", "Precision", notes=notes),
        )
    if calibration := metrics.get("calibration"):
        points = [(100 * row["score"], 100 * row["right"]) for row in calibration["bins"]]
        notes = [f"{row['count']:,} entities" for row in calibration["bins"]]
        caption = f"Expected error {calibration['expected_error']:.3f}. The diagonal is perfect."
        chart = line_chart(points, "Score (%)", "Right (%)", notes=notes, diagonal=True)
        yield "Calibration", caption, chart
    if history := metrics.get("history"):
        losses = [(row["step"], row["loss"]) for row in history]
        yield "Training loss", "Summed between evaluations.", line_chart(losses, "Step", "Loss")
        scores = [(row["step"], 100 * row["dev_f"]) for row in history]
        called = tables.score_name(metrics["history_basis"])
        yield f"{called} during training", "At each checkpoint.", line_chart(scores, "Step", called)
