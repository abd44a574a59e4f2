"""The options that say how to read a file."""

import argparse
from collections.abc import Callable
from typing import TYPE_CHECKING

from nersmith.cli.arguments import pair, percent
from nersmith.cli.console import Console
from nersmith.formats.options import FORMATS, OFFSETS, READING_OPTIONS

if TYPE_CHECKING:
    from nersmith.steps.data import Reader


def add_data_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading data (see docs/formats.md)").add_argument
    _add_reading_options(add)
    add("--rename", type=pair, action="append", default=[], metavar="OLD=NEW",
        help="rename a label, or merge it into another; can be repeated")  # fmt: skip
    add("--drop", action="append", default=[], metavar="LABEL",
        help="treat a label's spans as ordinary words; can be repeated")  # fmt: skip
    add("--max-set-aside", type=percent, default=5.0, metavar="PERCENT",
        help="fail if more of the spans cannot be used (default: 5)")  # fmt: skip
    add("--unopened", choices=("keep", "drop"), help="what to do with texts that look unannotated")
    add("--group", metavar="FIELD",
        help="a field or column, such as a patient id, that a split keeps together")  # fmt: skip
    add("--tag-names", type=_names, default=(), metavar="O,B-X,...", help="what integer tags mean")
    add("--tag-column", action="append", metavar="COLUMN",
        help="the header, key, layer or column from 1 that holds the entities; repeat it to read "
        "several as layers")  # fmt: skip
    add("--select", metavar="EXPRESSION",
        help="JMESPath that turns each JSON record into {text, entities}")  # fmt: skip
    add("--offsets", choices=OFFSETS, help="what offsets count, where the data does not show it")


def add_text_options(parser: argparse.ArgumentParser, *, alone: bool) -> None:
    """`alone` is for commands that read no annotations."""
    add = parser.add_argument_group("reading plain texts").add_argument
    add("--column", help="the column or field that holds the text")
    add("--where", type=pair, action="append", default=[], metavar="COLUMN=VALUE",
        help="use only such rows; repeat it to allow more values")  # fmt: skip
    if alone:
        _add_reading_options(add)


def _add_reading_options(add: Callable[..., object]) -> None:
    add("--format", choices=FORMATS, metavar="NAME", help=f"one of {', '.join(FORMATS)}")
    add("--encoding", default="utf-8", help="of text files (default: utf-8)")
    add("--page-size", type=float, nargs=2, metavar=("WIDTH", "HEIGHT"),
        help="scale boxes from pixels to 0-1000")  # fmt: skip


def reader_from(options: argparse.Namespace) -> Reader:
    from nersmith.steps.data import make_reader

    return make_reader(
        Console(),
        **{name: value for name, value in vars(options).items() if name in READING_OPTIONS},
    )


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.strip(" '\"") for name in text.strip("[] ").split(","))
