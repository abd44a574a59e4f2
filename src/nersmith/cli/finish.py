"""Put the result of a plain `spacy train` in place, as `train` does by itself."""

import argparse
from pathlib import Path
from typing import Any

from nersmith.cli import console
from nersmith.model_folder import BEST


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("staging", type=Path, metavar="STAGING", help="where `spacy train` wrote")
    parser.add_argument("--output", type=Path, required=True, metavar="DIR")
    parser.add_argument("--config", type=Path, required=True, help="the file it was trained with")


def run(options: argparse.Namespace) -> None:
    from nersmith.training.finish import finish

    report_finished(finish(options.staging, options.output, options.config), options.output)


def report_finished(scores: dict[str, Any], output: Path) -> None:
    from nersmith.report.tables import score_rows

    console.note("Scores on the dev data:")
    console.show_table(score_rows(scores))
    console.good(f"The model is in {output / BEST}")
