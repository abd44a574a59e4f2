"""Messages, tables and progress in the terminal."""

import sys
from collections.abc import Iterable
from typing import IO, Any

from wasabi import Printer, table

from nersmith.steps.reporter import Reporter


def printable(text: str) -> str:
    """Control characters in users' data must not drive the terminal."""
    return "".join(
        char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in text
    )


def printer() -> Printer:
    return Printer(no_print=True, pretty=sys.stdout.isatty())


class Console(Reporter):
    def __init__(self, *, to_stderr: bool = False) -> None:
        """`to_stderr` is for a command whose results go to standard output."""
        super().__init__()
        self._to_stderr = to_stderr

    @property
    def log(self) -> IO[str]:
        return sys.stderr if self._to_stderr else sys.stdout

    def note(self, message: str) -> None:
        print(printable(message), file=self.log)

    def warn(self, messages: Iterable[str]) -> None:
        for message in messages:
            super().warn([message])
            print(printer().warn(f"Warning: {printable(message)}"), file=self.log)

    def table(self, rows: list[list[str]]) -> None:
        header, *body = ([printable(cell) for cell in row] for row in rows)
        aligns: Any = ["l", *"r" * (len(header) - 1)]
        print(table(body, header=header, divider=True, aligns=aligns, max_col=60), file=self.log)

    def track[Item](self, items: Iterable[Item], doing: str) -> Iterable[Item]:
        """A bar with the time left, once the work has taken a few seconds."""
        from tqdm import tqdm

        interval = 0.2 if sys.stderr.isatty() else 15
        return tqdm(items, doing, unit="", delay=3, mininterval=interval, miniters=1, leave=False)
