"""Label plain texts from term lists and write a DocBin."""

import argparse
from pathlib import Path

from nersmith.cli import console, reading
from nersmith.errors import NersmithError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("texts", type=Path, metavar="TEXTS", help="a table, JSON Lines, a text a line, or a folder")
    add("--terms", type=Path, action="append", required=True, help="can be repeated")
    add("--output", type=Path, required=True, metavar="X.spacy")
    add("--lang", default="en", help="a spaCy language code (default: en)")
    reading.add_text_options(parser, alone=True)


def run(options: argparse.Namespace) -> None:
    from dataclasses import replace

    from nersmith.data.docbin import write_docbin
    from nersmith.steps.annotate import TERMS_REPORT, annotate, read_glossary
    from nersmith.steps.data import protect_inputs
    from nersmith.terms.labelling import Labeller, blank

    if options.output.suffix != ".spacy":
        raise NersmithError(f"--output must name a .spacy file, not {options.output}.")
    protect_inputs([options.texts, *options.terms], [options.output])
    reader = reading.reader_from(options)
    labeller = Labeller(read_glossary(options.terms, options.lang, reader), blank(options.lang))
    texts = reader.texts(options.texts)
    report = options.output.with_suffix(f".{TERMS_REPORT}")
    documents = annotate(texts, labeller, report, reader.reporter)
    write_docbin((replace(item, lang=options.lang) for item in documents), options.output)
    console.good(f"Wrote {len(texts):,} document(s) to {options.output}")
