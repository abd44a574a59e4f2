"""Messages name the commands' options. For callers from Python, they name its keywords instead."""

import re
from collections.abc import Callable
from functools import wraps

from nersmith.errors import NersmithError
from nersmith.formats.options import READING_OPTIONS
from nersmith.runtime.errors import TaggingError

_KEYWORDS = {name.replace("_", "-"): name for name in READING_OPTIONS}
_KEYWORDS |= {
    name.replace("_", "-"): name
    for name in (
        "base", "compare", "config", "dev", "gpu_id", "lang", "output", "processes", "raw_words",
        "recall", "labels", "seed", "teacher", "terms", "test", "texts", "train",
    )
}  # fmt: skip
_KEYWORDS |= {"color": "colors"}
_SWITCHES = {"rules-first": "rules_first=True", "public-text": "public_text=True"}
# The words that messages give as values; any other word after an option is prose.
_VALUE = r"""\S+=[^\s,]*[^\s,.]|\d+|keep|drop|fast|accurate|transformer|layout|stock|utf-16|null"""
_OPTION = re.compile(rf"(?<![\w-])--([a-z][\w.-]*\w)(?: ({_VALUE}|'[^']*')(?![\w-]))?")
_COMMAND = re.compile(r"`nersmith [^`]*`")


def with_keywords(message: str) -> str:
    """A quoted command stays as it is."""
    commands = [found.span() for found in _COMMAND.finditer(message)]

    def keyword(option: re.Match[str]) -> str:
        name, value = option.groups()
        if any(start <= option.start() < end for start, end in commands):
            return option[0]
        if "." in name:
            return f'overrides={{"{name}": {_literal(value) if value else "..."}}}'
        if name in _SWITCHES:
            return _SWITCHES[name] + (f" {value}" if value else "")
        if name not in _KEYWORDS:
            return option[0]
        return f"{_KEYWORDS[name]}={_literal(value) if value else ''}"

    return _OPTION.sub(keyword, message)


def _literal(value: str) -> str:
    if value.isdecimal() or value.startswith("'"):
        return value
    if "=" in value:
        return '{{"{}": "{}"}}'.format(*value.split("=", 1))
    return "None" if value == "null" else f'"{value}"'


def naming_keywords[**Arguments, Result](
    function: Callable[Arguments, Result],
) -> Callable[Arguments, Result]:
    @wraps(function)
    def called(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        try:
            return function(*arguments, **keywords)
        except TaggingError as error:
            raise NersmithError(str(error)) from error
        except NersmithError as error:
            error.args = (with_keywords(str(error)),)
            raise

    return called
