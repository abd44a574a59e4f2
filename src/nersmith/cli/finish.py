"""Put the result of a plain `spacy train` in place, as `train` does by itself."""

import argparse
from pathlib import Path
from typing import Any

from nersmith.cli import console
from nersmith.model.folder import BEST, META_KEY


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("staging", type=Path, metavar="STAGING", help="where `spacy train` wrote")
    parser.add_argument("--output", type=Path, required=True, metavar="DIR")
    parser.add_argument("--config", type=Path, required=True, help="the file it was trained with")


def run(options: argparse.Namespace) -> None:
    from nersmith.training.finish import finish

    report_finished(finish(options.staging, options.output, options.config), options.output)


def report_finished(meta: dict[str, Any], output: Path) -> None:
    from nersmith.report.remarks import AGREEMENT, about_held_out_terms
    from nersmith.report.tables import score_rows

    reporter, made = console.Console(), meta[META_KEY]
    reporter.note(AGREEMENT if made["basis"] == "agreement" else "Scores on the dev data:")
    reporter.table(score_rows(meta["performance"]))
    if "held_out_terms" in made:
        reporter.note(about_held_out_terms(made["held_out_terms"]))
    console.good(f"The model is in {output / BEST}")
