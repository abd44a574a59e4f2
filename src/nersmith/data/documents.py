"""A text whose annotations have passed the repair policy."""

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from nersmith.runtime.predictions import Page

if TYPE_CHECKING:
    import numpy as np

    from nersmith.data.places import Place

_SPACE = re.compile(r"\s+")


class Entity(NamedTuple):
    start: int
    end: int
    label: str


class PartialLabel(NamedTuple):
    """What the loss may assume about the words in a range of characters.

    `tags` are the tags allowed there, such as "O" and "B-DRUG"; None leaves them as annotated.
    `weight` runs from 0, nothing is known, to 1, certain. A later one overrides an earlier one,
    and an entity overrides both.
    """

    start: int
    end: int
    weight: float = 0.0
    tags: tuple[str, ...] | None = None


class Box(NamedTuple):
    """Where a word stands on its page, from 0 to 1000, counted from the top left."""

    start: int
    end: int
    x0: int
    y0: int
    x1: int
    y1: int


class SoftLabels(NamedTuple):
    """What a teacher said of a text, beyond its entities."""

    labels: list[str]
    offsets: np.ndarray  # the teacher's words x (start, end)
    probabilities: np.ndarray  # those words x the BIOES tags of `labels`


@dataclass(slots=True)
class Document:
    text: str
    entities: list[Entity] = field(default_factory=list)  # sorted, without overlap
    nested: list[Entity] = field(default_factory=list)  # those inside another; sorted
    partial_labels: list[PartialLabel] = field(default_factory=list)
    # True mentions that no flat tagging of tokens can give. They count as misses.
    inexpressible: list[Entity] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    group: str | None = None  # documents of one group stay in one part of a split
    lang: str | None = None
    weak: bool = False  # labelled by a term list, so any other word is only probably outside
    soft_labels: SoftLabels | None = field(default=None, compare=False)  # if a teacher labelled it
    place: Place | None = field(default=None, compare=False)  # where it was read; not stored
    position: int = field(default=0, compare=False)  # among the input's texts, from 0
    lines: dict[int, int] = field(default_factory=dict, compare=False)  # of spans, by their start

    @property
    def page(self) -> Page:
        """What a model is given."""
        return Page(self.text, self.boxes)


def digest(documents: Iterable[Document]) -> str:
    """SHA-256 of the texts and their annotations, whatever file they were read from."""
    hashed = hashlib.sha256()
    for item in documents:
        parts = (
            item.text,
            item.entities,
            item.nested,
            item.partial_labels,
            item.inexpressible,
            item.boxes,
        )
        hashed.update(json.dumps(parts).encode())
    return hashed.hexdigest()


def fingerprint(text: str) -> str:
    """Equal for texts that differ only in letter case and spacing."""
    return hashlib.blake2b("".join(text.casefold().split()).encode(), digest_size=8).hexdigest()


def context(text: str, start: int, end: int, width: int = 60) -> tuple[str, str, str]:
    """The words before, in and after a span, on one line."""
    before, after = text[max(0, start - width) : start], text[end : end + width]
    if start > width:
        before = "…" + before[before.find(" ") + 1 :]
    if end + width < len(text):
        after = (after.rpartition(" ")[0] or after) + "…"
    inside = text[start:end] if end - start <= 8 * width else text[start : start + 8 * width] + "…"
    return _SPACE.sub(" ", before), _SPACE.sub(" ", inside), _SPACE.sub(" ", after)
