"""Users' regular expressions, with a bound on the time that they may take."""

from collections.abc import Iterator
from contextlib import contextmanager

import regex

from .errors import TaggingError

_SECONDS, _SECONDS_A_CHARACTER = 2.0, 2e-6


def compiled(expression: str) -> regex.Pattern:
    try:
        return regex.compile(expression)
    except (regex.error, RecursionError, OverflowError) as error:
        raise TaggingError(f"{expression!r} is not a regular expression ({error}).") from error


@contextmanager
def time_limit(pattern: object, size: int) -> Iterator[float]:
    """The `timeout` with which to search a text of `size` characters."""
    seconds = _SECONDS + _SECONDS_A_CHARACTER * size
    try:
        yield seconds
    except TimeoutError as error:
        raise TaggingError(
            f"The pattern {pattern} took over {seconds:.0f} seconds on one text. It can match the "
            "same characters in too many ways, as a repeat within a repeat does. Simplify it."
        ) from error
