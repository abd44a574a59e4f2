"""Score a small corpus by cross-validation, and show whether more annotation would help."""

import argparse
from pathlib import Path

from nersmith.cli import arguments, console, reading


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="annotations in any supported format")
    add("--output", type=Path, required=True, metavar="DIR")
    add(
        "--folds",
        type=arguments.count(2),
        default=5,
        help="how many parts the data is cut into (default: 5)",
    )
    arguments.add_training_options(parser)
    reading.add_data_options(parser)


def run(options: argparse.Namespace) -> None:
    from nersmith.report.tables import curve_rows, score_rows
    from nersmith.steps.studies import crossval

    recipe, reader = arguments.recipe_from(options), reading.reader_from(options)
    metrics = crossval(options.data, options.output, recipe, reader, options.folds)
    reader.reporter.table(score_rows(metrics, metrics["basis"]))
    reader.reporter.table(curve_rows(metrics["learning_curve"]))
    reader.reporter.note(metrics["advice"])
    console.good(f"Wrote {options.output / 'report.html'} and metrics.json")
