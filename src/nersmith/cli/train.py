"""Train a model and write it to DIR/model-best.

Any setting of the config can be changed as in spaCy: --training.dropout 0.2
"""

import argparse
from pathlib import Path

from nersmith.cli import arguments, reading
from nersmith.cli.finish import report_finished


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="annotations in any supported format")
    add("--dev", type=Path, help="data to choose the checkpoint on (default: a tenth of DATA)")
    add("--output", type=Path, required=True, metavar="DIR")
    add("--terms", type=Path, action="append", default=[],
        help="a term list, with which DATA may be plain texts; can be repeated")  # fmt: skip
    add("--rules-first", action="store_true", help="let a term cut a longer entity of the model's")
    add("--base", metavar="MODEL", help="a trained folder, or a spaCy pipeline, to build on")
    arguments.add_training_options(parser)
    reading.add_data_options(parser)
    reading.add_text_options(parser, alone=False)


def run(options: argparse.Namespace) -> None:
    from nersmith.steps.train import train

    meta = train(
        options.data,
        options.output,
        arguments.recipe_from(options),
        reading.reader_from(options),
        dev=options.dev,
        terms=options.terms,
        rules_first=options.rules_first,
        base=options.base,
    )
    report_finished(meta, options.output)
