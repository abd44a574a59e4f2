"""Find the entities in any amount of text.

A row that cannot be read goes to a .rejects.jsonl file beside X, and the exit status is then 3.
"""

import argparse
import os
import re
import sys
from dataclasses import replace
from pathlib import Path

from nersmith.cli import arguments, console, reading
from nersmith.errors import NersmithError

REJECTS_STATUS = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="a trained folder, or an installed spaCy pipeline")
    add("input", metavar="INPUT",
        help="a file or folder, - for standard input, or without --output a sentence")  # fmt: skip
    add("--output", type=Path, metavar="X.jsonl",
        help="or .csv, .parquet, .spacy or .html (default: print JSON Lines)")  # fmt: skip
    add("--keep", action="append", default=[], metavar="COLUMN",
        help="copy a column to the output, as ids are; can be repeated")  # fmt: skip
    add(
        "--processes",
        type=arguments.count(1),
        default=1,
        help="how many to use on a large input (default: 1)",
    )
    add("--least-sure", type=arguments.count(1), metavar="N",
        help="write only the N most doubtful texts, for doccano to import")  # fmt: skip
    add("--gpu-id", type=int, default=-1, help="the GPU to run on (default: none)")
    arguments.add_display_options(parser)
    reading.add_text_options(parser, alone=True)


def run(options: argparse.Namespace) -> None:
    from nersmith.steps.predict import load_for_tagging, predict, rejects_file

    if options.gpu_id >= 0 and options.processes > 1:
        raise NersmithError("Processes cannot share a GPU. Leave out --processes or --gpu-id.")
    wants_docs = options.output is not None and options.output.suffix.lower() == ".spacy"
    tagger = load_for_tagging(
        options.model, options.threshold, options.gpu_id, with_spacy=wants_docs
    )
    tally = predict(
        tagger,
        [options.input]
        if not options.output and _is_sentence(options.input)
        else Path(options.input),
        options.output or (sys.stdout, sys.stderr),
        replace(
            reading.reader_from(options), reporter=console.Console(to_stderr=not options.output)
        ),
        processes=options.processes,
        least_sure=options.least_sure,
        colours=dict(options.color),
    )
    if options.output:
        console.good(f"Tagged {tally.tagged:,} text(s) and wrote {options.output}")
    if tally.rejected:
        where = f"in {rejects_file(options.output)}" if options.output else "above"
        problem = f"{tally.rejected:,} row(s) were not tagged and are listed {where}. The first:"
        console.fail(f"{problem} {tally.first_problem}", REJECTS_STATUS)


def _is_sentence(argument: str) -> bool:
    """Several words that are not, and do not look like, a path."""
    like_a_path = re.search(r"\.[A-Za-z]{2,8}$|[/\\]$|^(\.{0,2}/|[A-Za-z]:\\)", argument)
    return " " in argument and not like_a_path and not os.path.exists(argument)  # noqa: PTH110
