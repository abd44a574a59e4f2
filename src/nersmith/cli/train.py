"""Train a model and write it to DIR/model-best.

Any setting of the config can be changed as in spaCy: --training.dropout 0.2
"""

import argparse
import sys
from pathlib import Path

from nersmith.cli import console
from nersmith.cli.arguments import add_data_options, seed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="annotations in any supported format")
    add("--dev", type=Path, help="data to choose the checkpoint on (default: a tenth of DATA)")
    add("--output", type=Path, required=True, metavar="DIR")
    add("--config", default="fast", help="fast (the default), stock, or a file")
    add("--lang", help="a spaCy language code (default: as converted, else the config's)")
    add("--seed", type=seed, help="of the split and of training (default: 0)")
    add("--gpu-id", type=int, default=-1, help="the GPU to train on (default: none)")
    add_data_options(parser)


def run(options: argparse.Namespace) -> None:
    from nersmith.cli.data import check_language, load_parts
    from nersmith.cli.finish import report_finished
    from nersmith.corpus.advice import advise
    from nersmith.corpus.split import split
    from nersmith.formats.sources import ACCOUNT_SUFFIX

    inputs = {"train": [options.data]} | ({"dev": [options.dev]} if options.dev else {})
    parts = load_parts(inputs, options, options.output / f"spans{ACCOUNT_SUFFIX}")
    lang = options.lang or next((item.lang for item in parts["train"] if item.lang), None)
    if not options.dev:
        result = split(parts["train"], {"dev": None}, options.seed or 0)
        parts = result.parts
        console.note(f"Set aside {len(parts['dev']):,} document(s) as dev data")
        console.warn(result.notes)
    console.warn(advise(parts))

    from nersmith.training.run import find_config, train

    settings = {} if options.seed is None else {"system.seed": options.seed}
    if lang:
        check_language(lang)
        settings["nlp.lang"] = lang
    scores = train(
        parts,
        options.output,
        config_file=find_config(options.config),
        overrides=settings | options.overrides,
        gpu_id=options.gpu_id,
        log=sys.stdout,
    )
    report_finished(scores, options.output)
