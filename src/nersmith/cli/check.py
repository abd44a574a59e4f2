"""Fail if a model does not come from the current data and config, or is below the gate."""

import argparse
from pathlib import Path

from nersmith.cli.arguments import optional_path, probability


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL")
    add("--data", type=optional_path, nargs="*", default=[], help="files that it must come from")
    add("--corpus", type=Path, help="the folder of test.spacy")
    add("--config", type=Path)
    add("--seed", type=int)
    add("--staging", type=Path, help="which exists only until training finishes")
    add("--min-f1", type=probability, default=0, help="also fail if `evaluate` found less there")


def run(options: argparse.Namespace) -> None:
    from nersmith.steps.check import check

    check(
        options.model,
        data=[path for path in options.data if path],
        config=options.config,
        seed=options.seed,
        staging=options.staging,
        test=options.corpus and options.corpus / "test.spacy",
        least_f1=options.min_f1,
    )
