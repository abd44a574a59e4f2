"""Arguments that several commands share."""

import argparse
import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nersmith.steps.sources import RAW_WORDS

if TYPE_CHECKING:
    from nersmith.training.recipe import Recipe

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


def add_training_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--config", help="fast (the default), accurate, transformer, layout, stock, or a file")
    add("--lang", help="a spaCy language code (default: as converted, else the config's)")
    add("--seed", type=seed, help="of the split and of training (default: 0)")
    add("--gpu-id", type=int, default=-1, help="the GPU to train on (default: none)")


def add_source_options(parser: argparse.ArgumentParser) -> None:
    """An empty value is none, since project.yml cannot leave an option out."""
    add = parser.add_argument
    add("--terms", type=optional_path, action="append", default=[],
        help="a term list, with which DATA may be plain texts; can be repeated")  # fmt: skip
    add("--texts", type=optional_path, action="append", default=[], metavar="RAW",
        help="unlabelled texts, which a teacher labels for the model; can be repeated")  # fmt: skip
    add("--teacher", metavar="MODEL", help="any spaCy pipeline (default: train an accurate model)")
    add("--raw-words", type=count(1), default=RAW_WORDS, metavar="N",
        help=f"how many words of raw text to use (default: {RAW_WORDS})")  # fmt: skip


def sources_from(options: argparse.Namespace) -> dict[str, Any]:
    return {
        "terms": [path for path in options.terms if path],
        "texts": [path for path in options.texts if path],
        "teacher": options.teacher or None,
        "raw_words": options.raw_words,
    }


def optional_path(text: str) -> Path | None:
    return Path(text) if text else None


def add_display_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--threshold", type=probability, help="leave out entities with a lower score")
    add("--color", type=pair, action="append", default=[], metavar="LABEL=COLOR",
        help="such as DRUG=#ffd54f, on a page; can be repeated")  # fmt: skip


def recipe_from(options: argparse.Namespace) -> Recipe:
    from nersmith.training.recipe import make_recipe

    return make_recipe(
        options.config, options.lang, options.seed, options.gpu_id, options.overrides
    )


def probability(text: str) -> float:
    """80 and 80% stand for 0.8."""
    value = percent(text)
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


def pair(text: str) -> tuple[str, str]:
    old, _, new = (part.strip() for part in text.partition("="))
    if not (old and new):
        raise argparse.ArgumentTypeError(f"{text!r} is not two names with = between them")
    return old, new


def percent(text: str) -> float:
    if not re.fullmatch(r"\d*\.?\d+%?", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number")
    return float(text.removesuffix("%"))
