"""How a step tells what it is doing."""

from collections.abc import Iterable
from io import StringIO
from typing import IO


class Reporter:
    """This one says nothing, and keeps the warnings."""

    def __init__(self) -> None:
        self.warnings: list[str] = []

    @property
    def log(self) -> IO[str]:
        """For spaCy's training loop."""
        return StringIO()

    def note(self, message: str) -> None:
        pass

    def warn(self, messages: Iterable[str]) -> None:
        self.warnings += messages

    def table(self, rows: list[list[str]]) -> None:
        pass

    def track[Item](self, items: Iterable[Item], doing: str) -> Iterable[Item]:
        return items
