"""Read annotations in any supported format and write a DocBin."""

import argparse
from pathlib import Path

from nersmith.cli import console
from nersmith.cli.arguments import seed
from nersmith.cli.reading import add_data_options, reader_from
from nersmith.errors import NersmithError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", type=Path, metavar="INPUT", help="a file, folder or zip")
    add("--output", type=Path, required=True, help="X.spacy; with --split, a folder")
    add("--lang", help="the language that training will assume (default: the data's, else en)")
    add("--split", action="store_true", help="write train.spacy, dev.spacy and test.spacy")
    for part in ("dev", "test"):
        add(f"--{part}", type=Path, help=f"with --split: the {part} data, if not a tenth of INPUT")
    add("--seed", type=seed, default=0, help="of the split (default: 0)")
    add("--config", help="with --split: keep a small corpus whole, if this config cross-validates")
    add_data_options(parser)


def run(options: argparse.Namespace) -> None:
    from nersmith.steps.convert import convert, convert_and_split

    given, reader = {"dev": options.dev, "test": options.test}, reader_from(options)
    if options.split:
        settings = {"lang": options.lang, "seed": options.seed, "config": options.config}
        written = convert_and_split(options.inputs, options.output, reader, given=given, **settings)
    elif any(given.values()) or options.config:
        raise NersmithError(
            "--dev, --test and --config go with --split. Add it, or convert each alone."
        )
    else:
        written = {
            options.output: convert(options.inputs, options.output, reader, lang=options.lang)
        }
    for target, count in written.items():
        console.good(f"Wrote {count:,} document(s) to {target}")
