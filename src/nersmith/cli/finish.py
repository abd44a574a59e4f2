"""Put the result of a plain `spacy train` in place, as `train` does by itself."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from nersmith.cli import arguments, console, reading

if TYPE_CHECKING:
    from nersmith.steps.train import Trained


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("staging", type=Path, metavar="STAGING", help="where `spacy train` wrote")
    parser.add_argument("--output", type=Path, required=True, metavar="DIR")
    parser.add_argument("--config", type=Path, required=True, help="the file it was trained with")
    parser.add_argument("--annotations", type=Path, help="the training data before `prepare`")
    parser.add_argument("--gpu-id", type=int, default=-1, help="for cross-validation")
    arguments.add_source_options(parser)
    reading.add_text_options(parser, alone=True)


def run(options: argparse.Namespace) -> None:
    from nersmith.steps.staged import finish_staged

    sources = arguments.sources_from(options)
    trained = finish_staged(
        options.staging,
        options.output,
        options.config,
        reading.reader_from(options),
        annotations=options.annotations,
        terms=sources["terms"],
        teacher=sources["teacher"],
        gpu_id=options.gpu_id,
    )
    report_finished(trained)


def report_finished(trained: Trained) -> None:
    from nersmith.steps.summary import summarise

    console.good(f"The model is in {trained.folder}")
    summarise(trained, console.Console())
