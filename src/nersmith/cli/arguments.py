"""Arguments that several commands share."""

import argparse
import json
import os
import re
from typing import Any

from nersmith.formats.options import FORMATS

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
    add("--format", choices=FORMATS, metavar="NAME", help=f"one of {', '.join(FORMATS)}")
    add("--encoding", default="utf-8", help="of text files (default: utf-8)")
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
    add("--page-size", type=float, nargs=2, metavar=("WIDTH", "HEIGHT"),
        help="scale boxes from pixels to 0-1000")  # fmt: skip


def seed(text: str) -> int:
    if not (text.isdecimal() and int(text) < 2**32):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to {2**32 - 1}")
    return int(text)


def _pair(text: str) -> tuple[str, str]:
    old, _, new = (part.strip() for part in text.partition("="))
    if not (old and new):
        raise argparse.ArgumentTypeError(f"{text!r} is not OLD=NEW")
    return old, new


def _percent(text: str) -> float:
    if not re.fullmatch(r"\d+(\.\d+)?%?", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a percentage")
    return float(text.removesuffix("%"))


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.strip(" '\"") for name in text.strip("[] ").split(","))
