"""Label plain texts from term lists and write a DocBin."""

import argparse
from pathlib import Path

from nersmith.cli import console, reading


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("texts", type=Path, metavar="TEXTS", help="a table, JSON Lines, a text a line, or a folder")
    add("--terms", type=Path, action="append", required=True, help="can be repeated")
    add("--output", type=Path, required=True, metavar="X.spacy")
    add("--lang", default="en", help="a spaCy language code (default: en)")
    reading.add_text_options(parser, alone=True)


def run(options: argparse.Namespace) -> None:
    from nersmith.steps.annotate import annotate_file

    reader = reading.reader_from(options)
    count = annotate_file(options.texts, options.terms, options.output, options.lang, reader)
    console.good(f"Wrote {count:,} document(s) to {options.output}")
