"""Download what training needs into a folder, to carry to a machine with no network."""

import argparse
from pathlib import Path

from nersmith.cli import console


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", type=Path, required=True, metavar="FOLDER")
    parser.add_argument(
        "--table",
        action="append",
        help="a model on the Hugging Face hub; can be repeated (default: the config's)",
    )
    parser.add_argument("--encoder", help="a model on the Hugging Face hub (default: the config's)")
    parser.add_argument("--config", help="as for train (default: fast); for --texts, name accurate")
    parser.add_argument("--lang", default="en", help="a spaCy language code (default: en)")


def run(options: argparse.Namespace) -> None:
    from nersmith.steps.fetch import fetch

    settings = fetch(
        options.output,
        config=options.config,
        lang=options.lang,
        tables=options.table,
        encoder=options.encoder,
    )
    given = " ".join(f"--{setting} {options.output}" for setting in settings)
    console.good(f"Wrote {options.output}. Train with {given}")
