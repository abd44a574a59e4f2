"""Annotations as a file gives them, before any check."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from nersmith.data.documents import Box, Entity, PartialLabel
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


class Fault(StrEnum):
    """What a reader can tell about a span that the offsets alone do not show."""

    DISCONTINUOUS = "it is made of separate pieces"
    NOT_FOUND = "its text does not occur as whole words"
    UNLABELLED = "it has no label"


@dataclass(slots=True)
class Span:
    start: int
    end: int
    label: str
    quote: str | None = None  # the text that the file says is selected
    line: int = 0  # where the span has a line of its own
    fault: Fault | None = None


@dataclass(slots=True)
class Record:
    text: str
    place: Place
    spans: list[Span] = field(default_factory=list)
    partial_labels: list[PartialLabel] = field(default_factory=list)
    inexpressible: list[Entity] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    fields: Mapping[str, Any] = field(default_factory=dict)  # what a group can be named by
    group: str | None = None
    lang: str | None = None
    tags: Sequence[str] = ()  # like `words`
    words: list[tuple[int, int]] = field(default_factory=list)  # only if `ReadOptions.by_sentence`
    weak: bool = False
    # The offsets are the file's own, as annotation tools write them, and not computed by us.
    exported: bool = False
    rejected: bool = False
    unopened: bool = False  # the file itself shows that nobody has annotated this text
    second_opinion: bool = False  # another annotator's version of the previous record


def shorten(value: object, limit: int = 60) -> str:
    """A value quoted for a message: on one line, with no control characters."""
    shown = repr(value[: limit + 1] if isinstance(value, str) else value)
    return shown if len(shown) <= limit + 2 else f"{shown[:limit]}..."
