"""Hide the identifiers in any amount of text, at a measured recall.

A row that cannot be read is left out, and the exit status is then 3.
"""

import argparse
from pathlib import Path

from nersmith.cli import arguments, console, reading
from nersmith.cli.predict import REJECTS_STATUS

_NUMBERS_SHOWN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="a trained folder, or an installed model")
    add(
        "input",
        type=Path,
        metavar="INPUT",
        help="a file or folder of texts, or - for standard input",
    )
    add(
        "--output", type=Path, required=True, metavar="X", help="a folder, .jsonl, .csv or .parquet"
    )
    add("--recall", type=arguments.probability, default=0.99,
        help="the share of identifiers to hide wholly (default: 0.99)")  # fmt: skip
    add("--mask", action="store_true", help="write a block for each character, not [LABEL]")
    add("--labels", nargs="+", default=[], metavar="LABEL", help="hide only these")
    add("--keep", action="append", default=[], metavar="COLUMN",
        help="copy a column to the output as it is; can be repeated")  # fmt: skip
    add("--keep-names", action="store_true", help="name the files as they were, not by number")
    add("--key", type=Path, metavar="KEY.csv", help="write where each number came from")
    add("--dev", type=Path, help="annotations to measure the recall on (default: as in training)")
    add(
        "--processes",
        type=arguments.count(1),
        default=1,
        help="how many to use on a large input (default: 1)",
    )
    reading.add_text_options(parser, alone=True)


def run(options: argparse.Namespace) -> None:
    from nersmith.files import protecting
    from nersmith.model.folder import load_tagger
    from nersmith.steps.redact import make_redactor, redact

    tagger, reader = load_tagger(options.model), reading.reader_from(options)
    labels = [label.strip() for listed in options.labels for label in listed.split(",")]
    with protecting([options.dev, Path(options.model)]):
        redactor = make_redactor(
            tagger, reader, recall=options.recall, mask=options.mask, labels=labels, dev=options.dev
        )
        settings = {name: getattr(options, name) for name in ("processes", "keep_names", "key")}
        outcome = redact(redactor, tagger, options.input, options.output, reader, **settings)
    console.good(f"Redacted {outcome.written:,} text(s) and wrote {options.output}")
    if unread := outcome.unread:
        shown = ", ".join(map(str, unread[:_NUMBERS_SHOWN])) + ", ..." * (
            len(unread) > _NUMBERS_SHOWN
        )
        console.fail(
            f"{len(unread):,} text(s) could not be read, and are left out: number {shown}. "
            "`nersmith predict` on the same input says why, and quotes them.",
            REJECTS_STATUS,
        )
