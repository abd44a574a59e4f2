"""Train a model and write it to DIR/model-best.

Any setting of the config can be changed as in spaCy: --training.dropout 0.2
"""

import argparse
from pathlib import Path

from nersmith.cli import arguments, reading
from nersmith.cli.finish import report_finished
from nersmith.steps.sources import Sources


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", nargs="*", type=Path, metavar="DATA", help="annotations in any supported format")
    add("--dev", type=Path, help="data to tune on (default: a tenth of DATA, or cross-validation)")
    add("--test", type=Path, help="data whose texts must not be learnt from as raw text")
    add("--output", type=Path, required=True, metavar="DIR")
    arguments.add_source_options(parser)
    add("--rules-first", action="store_true", help="let a term cut a longer entity of the model's")
    add("--base", metavar="MODEL", help="a trained folder, or a spaCy pipeline, to build on")
    arguments.add_training_options(parser)
    reading.add_data_options(parser)
    reading.add_text_options(parser, alone=False)


def run(options: argparse.Namespace) -> None:
    from nersmith.steps.train import train

    sources = Sources(
        data=options.data,
        dev=options.dev,
        test=options.test,
        rules_first=options.rules_first,
        base=options.base,
        **arguments.sources_from(options),
    )
    recipe, reader = arguments.recipe_from(options), reading.reader_from(options)
    report_finished(train(sources, options.output, recipe, reader))
