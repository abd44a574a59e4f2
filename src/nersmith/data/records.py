"""Annotations as a file gives them, before any check."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from nersmith.data.documents import Box, Entity, PartialLabel
from nersmith.data.places import Place


class Fault(StrEnum):
    """What a reader can tell about a span that the offsets alone do not show."""

    DISCONTINUOUS = "it is made of separate pieces"
    NOT_FOUND = "its text does not occur as whole words"
    NO_SUCH_WORDS = "it counts words that the text does not have"
    UNLABELLED = "it has no label"
    REJECTED = "it was rejected in the annotation tool"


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
    fields: Mapping[str, Any] = field(default_factory=dict)  # under their names as written
    group: str | None = None
    lang: str | None = None
    # Each word's range and tag, only if `ReadOptions.by_sentence`.
    words: list[tuple[int, int]] = field(default_factory=list)
    tags: Sequence[str] = ()
    weak: bool = False
    # The offsets are the file's own, as annotation tools write them, and not computed by us.
    exported: bool = False
    counting_stated: bool = False  # the user has said where the offsets start and end
    tokenized: bool = False  # the spans lie on their author's token edges, so none is a slip
    nests: bool = False  # its inner spans are meant, however few they are
    rejected: bool = False
    submitted: bool = False  # the file shows that somebody has finished annotating this text
    unopened: bool = False  # the file shows that nobody has annotated this text
    second_opinion: bool = False  # another annotator's version of a text that is read anyway


def shorten(value: object, limit: int = 60) -> str:
    """A value quoted for a message: on one line, with no control characters."""
    shown = repr(value[: limit + 1] if isinstance(value, str) else value)
    return shown if len(shown) <= limit + 2 else f"{shown[:limit]}..."


def listed(names: Iterable[str], most: int = 12) -> str:
    """Names for a message, of which only the first are given if they are many."""
    shown = [name if name.isprintable() else shorten(name) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" * (len(shown) > most))
