"""Where in an input something stands."""

from typing import NamedTuple

from nersmith.errors import NersmithError


class Place(NamedTuple):
    file: str
    number: int = 0  # from 1; 0 stands for the whole file
    unit: str = "line"

    def __str__(self) -> str:
        return f"{self.file}, {self.unit} {self.number}" if self.number else self.file

    def at(self, number: int) -> Place:
        return Place(self.file, number, self.unit)

    def error(self, message: str, kind: type[NersmithError] = NersmithError) -> NersmithError:
        return kind(f"{self}: {message}")
