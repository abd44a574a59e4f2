"""Arguments that several commands share."""

import argparse
import json
import os
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from nersmith.cli.console import Console
from nersmith.formats.options import FORMATS, READING_OPTIONS

if TYPE_CHECKING:
    from nersmith.steps.data import Reader
    from nersmith.training.run import Recipe

_OVERRIDE = re.compile(r"--(\w+(?:\.[\w@-]+)+)(?:=(.*))?", re.DOTALL)


def unquoted(word: str) -> str:
    """On Windows, `spacy project run` leaves the quotes around an argument in place."""
    is_quoted = os.name == "nt" and len(word) > 1 and word[0] == word[-1] == '"'
    return word[1:-1] if is_quoted else word


def split_overrides(words: list[str]) -> tuple[list[str], dict[str, Any]]:
    """Take out spaCy's dotted overrides. As there, a value is JSON if it can be, else text."""
    rest, overrides, waiting = [], {}, words[::-1]
    while waiting:
        word = waiting.pop()
        if not (match := _OVERRIDE.fullmatch(word)):
            rest.append(word)
            continue
        name, value = match.groups()
        if value is None:
            value = waiting.pop() if waiting and not waiting[-1].startswith("--") else "true"
        try:
            overrides[name] = json.loads(value)
        except ValueError:
            overrides[name] = value
    return rest, overrides


def add_data_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading data (see docs/formats.md)").add_argument
    _add_reading_options(add)
    add("--rename", type=_pair, action="append", default=[], metavar="OLD=NEW",
        help="rename a label, or merge it into another; can be repeated")  # fmt: skip
    add("--drop", action="append", default=[], metavar="LABEL",
        help="treat a label's spans as ordinary words; can be repeated")  # fmt: skip
    add("--max-set-aside", type=_percent, default=5.0, metavar="PERCENT",
        help="fail if more of the spans cannot be used (default: 5)")  # fmt: skip
    add("--unopened", choices=("keep", "drop"), help="what to do with texts that look unannotated")
    add("--group", metavar="FIELD",
        help="a field or column, such as a patient id, that a split keeps together")  # fmt: skip
    add("--tag-names", type=_names, default=(), metavar="O,B-X,...", help="what integer tags mean")
    add("--tag-column", metavar="COLUMN", help="a table's header, or a CoNLL column from 1")


def add_text_options(parser: argparse.ArgumentParser, *, alone: bool) -> None:
    """`alone` is for commands that read no annotations."""
    add = parser.add_argument_group("reading plain texts").add_argument
    add("--column", help="the column or field that holds the text")
    add("--where", type=_pair, action="append", default=[], metavar="COLUMN=VALUE",
        help="use only such rows; repeat it to allow more values")  # fmt: skip
    if alone:
        _add_reading_options(add)


def _add_reading_options(add: Callable[..., object]) -> None:
    add("--format", choices=FORMATS, metavar="NAME", help=f"one of {', '.join(FORMATS)}")
    add("--encoding", default="utf-8", help="of text files (default: utf-8)")
    add("--page-size", type=float, nargs=2, metavar=("WIDTH", "HEIGHT"),
        help="scale boxes from pixels to 0-1000")  # fmt: skip


def add_training_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--config", help="fast (the default), transformer, layout, stock, or a file")
    add("--lang", help="a spaCy language code (default: as converted, else the config's)")
    add("--seed", type=seed, help="of the split and of training (default: 0)")
    add("--gpu-id", type=int, default=-1, help="the GPU to train on (default: none)")


def add_display_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--threshold", type=probability, help="leave out entities with a lower score")
    add("--color", type=_pair, action="append", default=[], metavar="LABEL=COLOR",
        help="such as DRUG=#ffd54f, on a page; can be repeated")  # fmt: skip


def reader_from(options: argparse.Namespace) -> Reader:
    from nersmith.steps.data import make_reader

    return make_reader(
        Console(),
        **{name: value for name, value in vars(options).items() if name in READING_OPTIONS},
    )


def recipe_from(options: argparse.Namespace) -> Recipe:
    from nersmith.training.run import make_recipe

    return make_recipe(
        options.config, options.lang, options.seed, options.gpu_id, options.overrides
    )


def probability(text: str) -> float:
    """80 and 80% stand for 0.8."""
    value = _percent(text)
    if value > 100:
        raise argparse.ArgumentTypeError(f"{text!r} is not from 0 to 1")
    return value / 100 if value > 1 or text.endswith("%") else value


def count(least: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not (text.isdecimal() and int(text) >= least):
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {least} up")
        return int(text)

    return number


def seed(text: str) -> int:
    if not (text.isdecimal() and int(text) < 2**32):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to {2**32 - 1}")
    return int(text)


def _pair(text: str) -> tuple[str, str]:
    old, _, new = (part.strip() for part in text.partition("="))
    if not (old and new):
        raise argparse.ArgumentTypeError(f"{text!r} is not two names with = between them")
    return old, new


def _percent(text: str) -> float:
    if not re.fullmatch(r"\d*\.?\d+%?", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number")
    return float(text.removesuffix("%"))


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.strip(" '\"") for name in text.strip("[] ").split(","))
