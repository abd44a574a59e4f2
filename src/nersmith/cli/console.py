"""Messages, tables and progress in the terminal."""

import sys
from collections.abc import Iterable
from typing import NoReturn, TypeVar

from wasabi import Printer, table

Item = TypeVar("Item")


def _printable(text: str) -> str:
    """Control characters in users' data must not drive the terminal."""
    return "".join(
        char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in text
    )


def _printer() -> Printer:
    return Printer(no_print=True, pretty=sys.stdout.isatty())


def good(message: str) -> None:
    print(_printer().good(_printable(message)))


def note(message: str) -> None:
    print(_printable(message))


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        print(_printer().warn(f"Warning: {_printable(message)}"))


def fail(message: str, status: int = 1) -> NoReturn:
    print(f"Error: {_printable(message)}", file=sys.stderr)
    sys.exit(status)


def show_table(rows: list[list[str]]) -> None:
    header, *body = ([_printable(cell) for cell in row] for row in rows)
    print(
        table(body, header=header, divider=True, aligns=["l", *"r" * (len(header) - 1)], max_col=60)
    )


def track(items: list[Item], doing: str) -> Iterable[Item]:
    """A bar with the time left, once the work has taken a few seconds."""
    from tqdm import tqdm

    interval = 0.2 if sys.stderr.isatty() else 15
    return tqdm(
        items, doing, unit=" texts", delay=3, mininterval=interval, maxinterval=60, leave=False
    )
