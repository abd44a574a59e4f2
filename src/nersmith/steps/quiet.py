"""Read data without any message that quotes it."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from nersmith.errors import NersmithError
from nersmith.steps.data import Reader
from nersmith.steps.reporter import Reporter

_PLACE = re.compile(r".*?, (?:line|row|record|item|document) \d+(?=: )")


def place_in(message: str) -> str | None:
    """The file and line with which a message about data begins. The rest may quote the data."""
    return (found := _PLACE.match(message)) and found[0]


class _Counting(Reporter):
    """Passes on tables and progress. Notes and warnings about spans quote them."""

    def __init__(self, told: Reporter) -> None:
        super().__init__()
        self.table, self.track = told.table, told.track  # type: ignore[method-assign]

    def warn(self, messages: Iterable[str]) -> None:
        self.warnings += messages


@contextmanager
def without_quotes(reader: Reader, *, unless: bool = False) -> Iterator[Reader]:
    if unless:
        yield reader
        return
    counting = _Counting(reader.reporter)
    try:
        yield replace(reader, reporter=counting)
    except NersmithError as error:
        message = str(error)
        if not re.search("""['"]""", message):
            raise
        raise NersmithError(
            f"{place_in(message) or 'The data'}: cannot be read as it is. The cause would quote "
            "it; `nersmith convert` or `predict` on the same input shows that."
        ) from None
    if counting.warnings:
        reader.reporter.warn(
            [f"{len(counting.warnings):,} remark(s) that quote the data are not shown."]
        )
