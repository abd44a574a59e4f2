"""Find likely mistakes in annotations, and write suspects.jsonl and suspects.html into DIR."""

import argparse

from nersmith.cli import arguments, console, reading
from nersmith.cli.crossval import add_arguments

__all__ = ["add_arguments", "run"]


def run(options: argparse.Namespace) -> None:
    from nersmith.steps.studies import audit

    recipe, reader = arguments.recipe_from(options), reading.reader_from(options)
    suspects = audit(options.data, options.output, recipe, reader, options.folds)
    likely = sum(suspect["suspicion"] > 0.5 for suspect in suspects)
    reader.reporter.note(
        f"{len(suspects):,} suspects, {likely:,} of them with a suspicion above 0.5"
    )
    console.good(f"Wrote {options.output / 'suspects.html'} and suspects.jsonl")
