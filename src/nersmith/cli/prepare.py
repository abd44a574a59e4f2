"""Add term matches and a teacher's labels to a corpus, for a plain `spacy train`."""

import argparse
from pathlib import Path

from nersmith.cli import arguments, reading
from nersmith.steps.sources import Sources


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("corpus", type=Path, metavar="CORPUS", help="the folder that `convert --split` wrote")
    add("--output", type=Path, required=True, metavar="DIR")
    add("--models", type=Path, required=True, metavar="DIR", help="where the teacher goes")
    arguments.add_source_options(parser)
    arguments.add_training_options(parser)
    reading.add_text_options(parser, alone=True)


def run(options: argparse.Namespace) -> None:
    from nersmith.steps.staged import copy_corpus, prepare

    extras = Sources(**arguments.sources_from(options))
    if not (extras.texts or extras.terms or extras.teacher):
        copy_corpus(options.corpus, options.output)
        return
    recipe, reader = arguments.recipe_from(options), reading.reader_from(options)
    prepare(options.corpus, options.output, extras, options.models, recipe, reader)
